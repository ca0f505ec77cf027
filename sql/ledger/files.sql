-- Each file of the pool. A sentence counts once in each file that has it; excluded ones not at all.
WITH
    line AS (
        SELECT DISTINCT o.name, p.sentence_id
        FROM private.pool_line p JOIN private.origin o ON o.id = p.origin_id
    ),
    picked AS (
        SELECT sentence_id, words FROM private.ledger WHERE experiment_id = 0 AND batch = $batch AND bought
    )
SELECT
    l.name,
    sum(s.words)::BIGINT AS words,
    coalesce(sum(s.words) FILTER (s.state = 'labeled'), 0) / sum(s.words) AS translated,
    coalesce(sum(s.words) FILTER (s.state = 'pool'), 0)::BIGINT AS words_left,
    coalesce(sum(picked.words), 0) / (SELECT sum(words) FROM picked) AS batch
FROM line l
JOIN private.sentence s ON s.id = l.sentence_id
LEFT JOIN picked USING (sentence_id)
WHERE s.state IN ('pool', 'pending', 'labeled')
GROUP BY l.name
ORDER BY words DESC, l.name;
