-- The masked copies in the `old` versions of a file stand beside their originals in the new `$origins`.
CREATE OR REPLACE TEMP TABLE masked_line AS
SELECT DISTINCT p.origin_id, p.position, p.line, p.document, p.note, m.sentence_id
FROM private.masked_copy m JOIN private.pool_line p ON p.sentence_id = m.original_id
WHERE m.origin_id IN (FROM old) AND list_contains($origins, p.origin_id);

INSERT INTO private.pool_line BY NAME FROM masked_line;

INSERT INTO private.personal_sentence
SELECT origin_id, sentence_id FROM masked_line EXCEPT FROM private.personal_sentence;
