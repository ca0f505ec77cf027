-- Every added line with its sentence's weight, file by file. Labeled text keeps no positions, but
-- its ids were given in order.
SELECT origin_id, sentence_id, coalesce(w.weight, 0)::TINYINT AS weight
FROM (
    SELECT origin_id, position, sentence_id FROM private.pool_line
    UNION ALL
    SELECT origin_id, sentence_id, sentence_id FROM every.translation WHERE copies > 0
    UNION ALL
    SELECT origin_id, position, sentence_id FROM every.held_out_line WHERE sentence_id IS NOT NULL
)
LEFT JOIN weights w ON w.id = sentence_id
ORDER BY origin_id, position, sentence_id;
