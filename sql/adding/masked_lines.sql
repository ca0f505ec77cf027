-- A masked copy stands on each line of its original, so it has its origin, count and neighbours,
-- and leaves with that file. It has no hidden reference, which would hold the values.
CREATE OR REPLACE TEMP TABLE masked_line AS
SELECT p.origin_id, p.position, p.line, p.document, p.note, s.id AS sentence_id, c.original_id
FROM copies c
JOIN private.pool_line p ON p.sentence_id = c.original_id
JOIN private.sentence s ON s.source = c.source AND s.context IS NOT DISTINCT FROM c.context
ANTI JOIN private.pool_line had
    ON had.origin_id = p.origin_id AND had.position = p.position AND had.sentence_id = s.id;

INSERT INTO private.pool_line BY NAME SELECT DISTINCT * EXCLUDE (original_id) FROM masked_line;

-- So its note is screened by the strict rule, and the file's name stays behind.
INSERT INTO private.personal_sentence
SELECT origin_id, sentence_id FROM masked_line EXCEPT FROM private.personal_sentence;

SELECT original_id FROM masked_line;
