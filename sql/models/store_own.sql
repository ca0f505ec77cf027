-- The scores by a metric of the user's join those of the same translations, if there are any.
DELETE FROM private.quality
WHERE model_id = $model AND test_set = $test_set
    AND (metric IN (SELECT metric FROM measured) OR set_digest <> $set_digest);

INSERT INTO private.quality BY NAME
SELECT
    $model AS model_id, $test_set AS test_set, $set_digest AS set_digest,
    coalesce(
        (SELECT any_value(decoding) FROM private.quality WHERE model_id = $model AND test_set = $test_set),
        $decoding
    ) AS decoding,
    private.lines_trained_on($model, $test_set) AS trained_on, *
FROM measured;

-- What was said last of which way is better goes for all of the metric's files.
UPDATE private.quality q SET signature = m.signature
FROM measured m
WHERE q.metric = m.metric AND q.signature LIKE 'own:file%' AND m.signature LIKE 'own:file%';
