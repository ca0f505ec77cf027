-- Each order's words and money, as `status` counts them: words at no stated rate cost today's.
SELECT
    o.batch, o.vendor, w.accepted_sentences AS sentences, w.accepted_words AS words,
    private.charge(accepted_words, accepted_weighted, price, minimum) AS cost,
    w.bought_words - w.accepted_words AS words_out,
    private.charge(bought_words, bought_weighted, price, minimum) AS committed
FROM (SELECT *, coalesce(rate, $rate::DECIMAL(18, 6)) AS price FROM private.order_words) w
JOIN private.purchase_order o ON o.id = w.order_id
WHERE w.bought_words > 0
ORDER BY o.batch, o.id;
