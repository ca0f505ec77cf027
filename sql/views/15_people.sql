-- Where a sentence stands in text about people. What the user said of a file outranks what was found.
CREATE OR REPLACE VIEW private.about_people AS
WITH whole AS (SELECT id FROM private.origin WHERE coalesce(is_personal, personal_reason IS NOT NULL))
SELECT origin_id, sentence_id FROM private.pool_line WHERE origin_id IN (FROM whole)
UNION
SELECT origin_id, sentence_id FROM every.translation WHERE origin_id IN (FROM whole)
UNION
SELECT origin_id, sentence_id FROM every.held_out_line WHERE origin_id IN (FROM whole) AND sentence_id IS NOT NULL
UNION
SELECT origin_id, sentence_id FROM private.personal_sentence
WHERE origin_id IN (SELECT id FROM private.origin WHERE is_personal IS NOT false);

CREATE OR REPLACE VIEW personal_files AS
SELECT
    o.name AS origin,
    bool_or(coalesce(o.is_personal, o.personal_reason IS NOT NULL)) AS whole,
    any_value(if(o.is_personal, 'you said so', o.personal_reason)) AS reason,
    count(DISTINCT p.sentence_id) AS sentences
FROM private.about_people p JOIN private.origin o ON o.id = p.origin_id
GROUP BY ALL;

-- A masked copy shares its position with its original, and has nothing private left.
CREATE OR REPLACE VIEW private.masked_copy AS
SELECT DISTINCT copy.origin_id, copy.sentence_id, original.sentence_id AS original_id
FROM private.pool_line copy
SEMI JOIN private.personal_sentence USING (origin_id, sentence_id)
JOIN private.pool_line original USING (origin_id, position)
JOIN private.sentence c ON c.id = copy.sentence_id AND c.private_kinds IS NULL
JOIN private.sentence o ON o.id = original.sentence_id AND o.private_kinds IS NOT NULL;
