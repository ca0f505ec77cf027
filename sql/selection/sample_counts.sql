-- The n-grams of a sample, given as tokens in `sample`, that the project knows.
SELECT g.id, sum(sample.count)::BIGINT AS count
FROM sample
JOIN private.token a ON a.text = sample.first
LEFT JOIN private.token b ON b.text = sample.second
LEFT JOIN private.token c ON c.text = sample.third
JOIN private.ngram g
    ON g.first = a.id
    AND g.second = CASE WHEN sample.second IS NULL THEN -1 ELSE b.id END
    AND g.third = CASE WHEN sample.third IS NULL THEN -1 ELSE c.id END
GROUP BY ALL
ORDER BY ALL;
