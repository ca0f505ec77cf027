-- Quality by words
SELECT experiment, test_set, metric, iteration, words_bought, value, low, high
FROM metrics
ORDER BY ALL
