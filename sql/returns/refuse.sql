-- Refuse the returned rows whose ids are in `refused`. A line stays billed while any row for it stands.
UPDATE private.returned_row SET status = 'refused', decided_at = make_timestamp(epoch_us(now()))
WHERE id IN (FROM refused);

DELETE FROM private.translation WHERE row_id IN (FROM refused);

UPDATE private.selection l SET returned = false
FROM (
    SELECT order_id, rank FROM private.returned_row
    GROUP BY ALL
    HAVING bool_or(id IN (FROM refused)) AND NOT bool_or(status = 'accepted')
) r
WHERE l.order_id = r.order_id AND l.rank = r.rank AND NOT l.is_erased;

-- It is out again, unless another order has the sentence by now.
UPDATE private.selection l SET struck = 'cancelled'
FROM private.returned_row r, private.ledger other
WHERE r.id IN (FROM refused) AND l.order_id = r.order_id AND l.rank = r.rank
    AND NOT l.returned AND l.struck IS NULL
    AND other.sentence_id = l.sentence_id AND other.order_id <> l.order_id
    AND other.bought AND NOT other.is_erased;
