-- Length by strategy
SELECT strategy, count(*) AS picks,
    round(avg(words), 1) AS mean_words, max(words) AS longest
FROM selections
WHERE state IN ('pending', 'returned')
GROUP BY strategy
ORDER BY mean_words DESC
