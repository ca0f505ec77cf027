-- In the order of picking. Only an arm's export shows references: they are what it bought.
SELECT
    l.sentence_id AS id, s.source, s.context,
    CASE WHEN l.experiment_id <> 0 THEN r.reference WHEN l.returned THEN own.target END AS target,
    l.reference AS "order", l.order_id, t.target IS NOT NULL AS is_translated,
    l.batch, l.rank, l.score, b.strategy, l.words, l.state, l.vendor, l.sent_at IS NOT NULL AS is_sent,
    CASE WHEN l.is_post_editing AND NOT l.returned THEN l.draft END AS draft,
    s.id IN (SELECT id FROM private.test_text) AS is_test_text,
    s.state AS sentence_state, private.is_withheld(s.private_kinds, s.public_kinds) AS is_private
FROM private.ledger l
JOIN private.batch b ON b.experiment_id = l.experiment_id AND b.number = l.batch
JOIN private.sentence s ON s.id = l.sentence_id
LEFT JOIN private.latest_translation t USING (sentence_id)
LEFT JOIN (  -- not another vendor's translation of the same sentence
    SELECT r.order_id, r.rank, arg_max(v.target, v.version) AS target
    FROM private.translation v JOIN private.returned_row r ON r.id = v.row_id
    GROUP BY ALL
) own ON own.order_id = l.order_id AND own.rank = l.rank
LEFT JOIN (FROM private.hidden_reference WHERE $experiment <> 0) r USING (sentence_id)
WHERE l.experiment_id = $experiment AND l.bought AND NOT l.is_erased
    AND l.batch IN (SELECT unnest($batches::INTEGER[]))
    AND ($vendor::VARCHAR IS NULL OR lower(l.vendor) = lower($vendor))
    AND ($order::VARCHAR IS NULL OR l.reference = $order)
ORDER BY l.batch, l.rank;
