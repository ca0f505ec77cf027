-- Ids for those texts of `copies` that the project does not have.
CREATE OR REPLACE TEMP TABLE numbered AS
SELECT (next_sentence_id - 1 + row_number() OVER (ORDER BY first_id))::INTEGER AS sentence_id, new.source
FROM (
    SELECT source, min(original_id) AS first_id FROM copies ANTI JOIN private.sentence USING (source)
    GROUP BY source
) new, private.project;

UPDATE private.project SET next_sentence_id = next_sentence_id + (SELECT count(*) FROM numbered);

FROM numbered ORDER BY sentence_id;
