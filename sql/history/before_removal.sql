-- What the origins in `dropped` supplied, for finding afterwards who else has it.
CREATE OR REPLACE TEMP TABLE supplied AS
SELECT id, loose_key, id IN (SELECT sentence_id FROM every.translation) AS is_translated
FROM private.sentence
WHERE id IN (
    SELECT sentence_id FROM private.pool_line WHERE origin_id IN (FROM dropped)
    UNION ALL SELECT sentence_id FROM every.translation WHERE origin_id IN (FROM dropped)
    UNION ALL SELECT sentence_id FROM every.held_out_line WHERE origin_id IN (FROM dropped)
);

CREATE OR REPLACE TEMP TABLE dropped_translation AS
SELECT sentence_id FROM every.translation WHERE origin_id IN (FROM dropped);

CREATE OR REPLACE TEMP TABLE removed_text AS
SELECT lower(source) AS text FROM private.sentence WHERE id IN (SELECT id FROM supplied)
UNION ALL SELECT lower(target) FROM every.translation WHERE sentence_id IN (SELECT id FROM supplied)
UNION ALL SELECT lower(reference) FROM every.held_out_line WHERE origin_id IN (FROM dropped);

-- For history/drop_terms.sql.
CREATE OR REPLACE TEMP TABLE sent_with_terms (sentence_id INTEGER);
