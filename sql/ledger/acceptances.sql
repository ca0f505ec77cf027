-- What each order's accepted words cost, at the times when they were accepted. A vendor's minimum
-- falls on the first of them, so an order's rows add up to its accepted cost.
WITH
    accepted_at AS (
        SELECT r.order_id, r.rank, min(coalesce(r.decided_at, a.created_at)) AS at
        FROM private.translation t
        JOIN private.returned_row r ON r.id = t.row_id
        JOIN private.origin f ON f.id = t.origin_id
        JOIN private.action a ON a.id = f.action_id
        GROUP BY ALL
    ),
    delivery AS (
        -- A line whose text was removed has no translation left to date it by.
        SELECT
            l.order_id, l.batch, b.test_set IS NOT NULL AS is_test,
            coalesce(a.at, l.sent_at, b.created_at) AS at,
            count(*) AS sentences, sum(l.words)::BIGINT AS words,
            sum(private.amount(l.words, l.share, l.rate)) AS amount
        FROM private.ledger l
        JOIN private.batch b ON b.experiment_id = 0 AND b.number = l.batch
        LEFT JOIN accepted_at a USING (order_id, rank)
        WHERE l.experiment_id = 0 AND l.returned
        GROUP BY ALL
    ),
    running AS (
        SELECT *, sum(words) OVER so_far AS all_words, sum(amount) OVER so_far AS all_amount
        FROM delivery
        WINDOW so_far AS (PARTITION BY order_id ORDER BY "at")
    )
SELECT
    r."at", r.is_test, r.sentences, r.words,
    private.charge(all_words, all_amount, o.rate, o.minimum)
        - private.charge(all_words - words, all_amount - amount, o.rate, o.minimum) AS cost
FROM running r JOIN private.purchase_order o ON o.id = r.order_id
ORDER BY r."at", r.order_id;
