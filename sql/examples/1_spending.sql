-- Spending by batch
SELECT batch, strategy, state, sentences, words, cost,
    sum(cost) OVER (ORDER BY batch) AS running_cost
FROM batches
WHERE experiment = 'live'
ORDER BY batch
