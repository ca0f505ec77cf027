-- The sentences that were picked for a live batch, came back, are held out or were excluded by hand,
-- less what can be derived.
SELECT
    s.id, s.source, s.words, s.loose_key, s.near_key, s.junk, s.banned, s.is_rejected, s.public_kinds,
    s.context, s.origin_id, wanted.chunk
FROM (
    SELECT sentence_id, min(chunk) AS chunk
    FROM (
        SELECT sentence_id, batch * 10000 + rank // 2000 AS chunk
        FROM every.selection WHERE experiment_id = 0
        UNION ALL
        SELECT sentence_id, -1 - id // 2000 FROM every.returned_row WHERE order_id IS NULL
        UNION ALL
        SELECT sentence_id, 1000000000 + sentence_id // 50000 FROM every.held_out_line
        UNION ALL
        SELECT id, 1000000000 + id // 50000 FROM "private".sentence WHERE banned IS NOT NULL
    )
    GROUP BY sentence_id
) wanted
JOIN "private".sentence s ON s.id = wanted.sentence_id
