-- The sentences that were picked for a live batch or came back, less what can be derived.
SELECT
    s.id, s.source, s.words, s.loose_key, s.near_key, s.junk, s.banned, s.public_kinds, s.origin_id,
    ledger.chunk
FROM (
    SELECT sentence_id, min(chunk) AS chunk
    FROM (
        SELECT sentence_id, batch * 10000 + rank // 2000 AS chunk
        FROM private.selection WHERE experiment_id = 0
        UNION ALL
        SELECT sentence_id, -1 - id // 2000 FROM private.returned_row WHERE order_id IS NULL
    )
    GROUP BY sentence_id
) ledger
JOIN private.sentence s ON s.id = ledger.sentence_id
