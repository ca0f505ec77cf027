-- Top picks by batch
SELECT batch, rank, strategy, score, state, source
FROM selections
WHERE experiment = 'live' AND rank <= 5
ORDER BY batch, rank
