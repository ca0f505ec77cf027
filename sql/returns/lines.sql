-- Where each sentence in `wanted` stands in each order. One that was rejected, restored and picked
-- again stands there twice.
SELECT
    l.sentence_id, l.order_id, l.reference, l.batch, l.rank, l.vendor, l.state,
    bool_or(l.sent_at IS NOT NULL) OVER (PARTITION BY l.order_id, l.sentence_id) AS is_sent,
    CASE WHEN NOT l.is_post_editing THEN l.draft END AS draft
FROM private.ledger l
WHERE l.experiment_id = 0 AND l.sentence_id IN (FROM wanted)
QUALIFY row_number() OVER (
    PARTITION BY l.order_id, l.sentence_id ORDER BY l.returned DESC, l.bought DESC, l.rank DESC
) = 1
ORDER BY l.order_id;
