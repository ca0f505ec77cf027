-- The document and the file where each sentence in `chosen` first stood.
SELECT p.sentence_id AS id, p.document, o.name AS origin
FROM private.pool_line p
JOIN private.origin o ON o.id = p.origin_id
WHERE p.sentence_id IN (FROM chosen)
QUALIFY row_number() OVER (PARTITION BY p.sentence_id ORDER BY p.origin_id, p.position) = 1;
