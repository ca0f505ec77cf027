-- The lines of `staged` and `placed` that may not be a new sentence: each with the first row of the
-- same text and context, and the sentence that has them already. Hashes spare sorting the text of
-- all the others.
CREATE OR REPLACE TEMP TABLE hashed AS
SELECT hash(source) AS hash FROM staged SEMI JOIN placed USING (row);

WITH
    known AS MATERIALIZED (
        SELECT id, source, coalesce(context, '') AS context
        FROM private.sentence WHERE hash(source) IN (FROM hashed)
    ),
    shared AS (
        SELECT hash FROM hashed GROUP BY hash HAVING count(*) > 1
        UNION SELECT hash(source) FROM known
        UNION SELECT hash('')
    ),
    twins AS MATERIALIZED (
        SELECT row, source, coalesce(context, '') AS context FROM staged SEMI JOIN placed USING (row)
        WHERE hash(source) IN (FROM shared)
    )
SELECT row, first_row, id, source = '' AS is_blank
FROM twins
JOIN (SELECT source, context, min(row) AS first_row FROM twins GROUP BY ALL) USING (source, context)
LEFT JOIN known USING (source, context);
