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
