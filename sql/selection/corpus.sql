-- The text that an experiment has. Buying, rejecting and excluding do not change it.
-- Live's is the same in all target languages, so that they share what is worked out from it.
SELECT id, id IN (SELECT sentence_id FROM private.pool_line) AS is_pooled
FROM "private".sentence
WHERE $experiment = 0 AND id IN (
    SELECT id FROM every.sentence
    WHERE state IN ('pool', 'pending', 'labeled') OR (flag_kind IN ('excluded', 'rejected') AND junk IS NULL)
)
UNION ALL
SELECT s.sentence_id, s.in_pool > 0
FROM private.experiment e JOIN private.start_sentence s USING (start_id)
WHERE e.id = $experiment
ORDER BY id;
