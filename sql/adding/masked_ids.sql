-- Ids for those texts of `copies` that the project does not have.
CREATE OR REPLACE TEMP TABLE numbered AS
SELECT (next_sentence_id - 1 + row_number() OVER (ORDER BY first_id))::INTEGER AS sentence_id,
    new.source, new.context
FROM (
    SELECT source, context, min(original_id) AS first_id
    FROM copies c
    ANTI JOIN private.sentence s ON s.source = c.source AND s.context IS NOT DISTINCT FROM c.context
    GROUP BY ALL
) new, private.project;

UPDATE private.project SET next_sentence_id = next_sentence_id + (SELECT count(*) FROM numbered);

FROM numbered ORDER BY sentence_id;
