SELECT
    batch, iteration, strategy, state, sentences, words, cost::DECIMAL(28, 6) AS cost, pending,
    test_set, signature, created_at, experiment
FROM batches
WHERE experiment = $experiment
ORDER BY batch;
