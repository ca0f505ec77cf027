SELECT
    s.id AS sentence_id, s.words, s.near_key,
    s.near_key IN (
        SELECT o.near_key
        FROM private.standing w JOIN private.sentence o ON o.id = w.sentence_id
        WHERE w.experiment_id = $experiment AND w.in_owned > 0
        UNION ALL
        SELECT near_key FROM private.sentence WHERE $experiment = 0 AND banned = 'rejected'
        UNION ALL
        SELECT near_key FROM private.sentence
        WHERE id IN (SELECT sentence_id FROM private.held_sentence WHERE kind = 'test')
    ) AS near_copy,
    w.in_pool AS copies
FROM private.standing w
JOIN private.sentence s ON s.id = w.sentence_id
WHERE w.experiment_id = $experiment AND w.in_pool > 0
ORDER BY s.id;
