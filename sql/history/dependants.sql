-- The batches, corrections, holdouts and simulations that depend on the origins in `dropped`.
WITH
    unpooled AS (
        SELECT sentence_id FROM private.pool_line GROUP BY ALL
        HAVING bool_and(origin_id IN (FROM dropped))
    ),
    unlabeled AS (
        SELECT sentence_id FROM private.translation WHERE copies > 0 GROUP BY ALL
        HAVING bool_and(origin_id IN (FROM dropped))
    ),
    untranslated AS (
        SELECT sentence_id FROM private.translation GROUP BY ALL
        HAVING bool_and(origin_id IN (FROM dropped))
    )
SELECT DISTINCT 'batch' AS kind, batch::VARCHAR AS name, state
FROM private.ledger
WHERE experiment_id = 0 AND bought AND NOT is_erased AND sentence_id IN (FROM unpooled)
UNION ALL
SELECT DISTINCT 'correction', o.action_id::VARCHAR, NULL
FROM private.translation t
JOIN private.origin o ON o.id = t.origin_id
WHERE t.copies = 0 AND t.batch IS NULL AND t.sentence_id IN (FROM unlabeled)
UNION ALL
SELECT DISTINCT 'correction', o.action_id::VARCHAR, NULL  -- late work that is still held
FROM private.returned r
JOIN private.origin o ON o.id = r.origin_id
WHERE r.status = 'held' AND r.sentence_id IN (FROM unpooled)
UNION ALL
SELECT DISTINCT 'holdout', o.action_id::VARCHAR, NULL
FROM private.held_out_line h
JOIN private.origin o ON o.id = h.origin_id AND o.path IS NULL AND o.id NOT IN (FROM dropped)
WHERE h.sentence_id IN (FROM untranslated)
UNION ALL
SELECT 'experiment', e.name, NULL
FROM private.experiment e
JOIN private.start s ON s.id = e.start_id
WHERE s.action_id >= (
    SELECT min(action_id) FROM private.origin
    WHERE id IN (FROM dropped) AND role <> 'glossary' AND (role = 'pool' OR id NOT IN (FROM private.foreign_origin))
)
ORDER BY ALL;
