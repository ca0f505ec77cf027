-- Returns for the sentences that only the origins in `dropped` supplied.
CREATE OR REPLACE TEMP TABLE unsupplied AS
SELECT sentence_id
FROM (
    SELECT sentence_id, origin_id FROM private.pool_line
    UNION ALL
    SELECT sentence_id, origin_id FROM private.translation WHERE copies > 0
)
GROUP BY ALL
HAVING bool_and(origin_id IN (FROM dropped));

DELETE FROM private.translation WHERE copies = 0 AND sentence_id IN (FROM unsupplied);
DELETE FROM private.returned_row WHERE sentence_id IN (FROM unsupplied);
