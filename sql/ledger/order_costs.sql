-- Each order's words and money. Words at no rate have no cost.
SELECT
    o.batch, o.vendor, w.accepted_sentences AS sentences, w.accepted_words AS words, w.accepted_cost AS cost,
    w.bought_words - w.accepted_words AS words_out, w.bought_cost AS committed
FROM private.order_words w
JOIN private.purchase_order o ON o.id = w.order_id
WHERE w.bought_words > 0
ORDER BY o.batch, o.id;
