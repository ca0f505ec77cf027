-- Rejected sentences
SELECT batch, rank, strategy, score, source
FROM selections
WHERE state = 'rejected'
ORDER BY batch, rank
