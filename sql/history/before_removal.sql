-- What the origins in `dropped` supplied, for finding afterwards who else has it.
CREATE OR REPLACE TEMP TABLE supplied AS
SELECT id, loose_key, id IN (SELECT sentence_id FROM private.translation) AS is_translated
FROM private.sentence
WHERE id IN (
    SELECT sentence_id FROM private.pool_line WHERE origin_id IN (FROM dropped)
    UNION ALL SELECT sentence_id FROM private.translation WHERE origin_id IN (FROM dropped)
    UNION ALL SELECT sentence_id FROM private.held_out_line WHERE origin_id IN (FROM dropped)
);

CREATE OR REPLACE TEMP TABLE dropped_translation AS
SELECT sentence_id FROM private.translation WHERE origin_id IN (FROM dropped);

CREATE OR REPLACE TEMP TABLE removed_text AS
SELECT lower(source) AS text FROM private.sentence WHERE id IN (SELECT id FROM supplied)
UNION ALL SELECT lower(target) FROM private.translation WHERE sentence_id IN (SELECT id FROM supplied)
UNION ALL SELECT lower(reference) FROM private.held_out_line WHERE origin_id IN (FROM dropped);

-- A query that names one of a glossary's terms loses the names.
UPDATE private.returned_row SET missing_terms = ''
WHERE missing_terms <> '' AND EXISTS (
    FROM private.term WHERE origin_id IN (FROM dropped) AND contains(missing_terms, target)
);

-- Any sentence that has gone out may have taken some of its terms along.
CREATE OR REPLACE TEMP TABLE sent_with_terms AS
SELECT DISTINCT sentence_id FROM private.selection
WHERE sent_at IS NOT NULL AND EXISTS (FROM private.term WHERE origin_id IN (FROM dropped));
