-- Unlabeled n-grams
SELECT ngram, n, pool
FROM ngram_counts
WHERE labeled = 0
ORDER BY pool DESC, ngram
LIMIT 100
