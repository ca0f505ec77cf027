-- Picks in common
WITH picks AS (SELECT DISTINCT strategy, sentence_id FROM selections)
SELECT a.strategy, b.strategy AS other, count(*) AS both_picked
FROM picks a JOIN picks b USING (sentence_id)
WHERE a.strategy < b.strategy
GROUP BY ALL
ORDER BY both_picked DESC
