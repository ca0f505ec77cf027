-- The first pending sentence that has not gone out, if there is one.
SELECT batch, vendor
FROM private.ledger
WHERE experiment_id = 0 AND state = 'pending' AND sent_at IS NULL
ORDER BY batch, rank
LIMIT 1;
