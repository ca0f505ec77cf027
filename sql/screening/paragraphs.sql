-- The lines that hold several sentences, because they were split or masked, put together again.
-- The sheets of a workbook repeat line numbers, but not on neighbouring positions.
WITH placed AS (
    SELECT
        origin_id, line, position, sentence_id,
        position - dense_rank() OVER (PARTITION BY origin_id, line ORDER BY position) AS run
    FROM private.pool_line
    SEMI JOIN (
        SELECT origin_id, line FROM private.pool_line WHERE line > 0 GROUP BY ALL HAVING count(*) > 1
    ) USING (origin_id, line)
)
SELECT placed.origin_id, list(s.id) AS sentence_id, string_agg(s.source, ' ' ORDER BY position, s.id) AS text
FROM placed JOIN private.sentence s ON s.id = sentence_id
GROUP BY placed.origin_id, line, run
HAVING count(*) > 1;
