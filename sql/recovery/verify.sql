-- Each rule of the ledger, with how many rows break it and the first of them.
WITH
    line AS (FROM private.ledger WHERE experiment_id = 0),
    accepted AS (FROM private.returned_row WHERE status = 'accepted'),
    paid AS (FROM private.translation WHERE copies = 0),
    broken (rule, example) AS (
        SELECT 'Billed lines with no accepted row', 'sentence ' || sentence_id
        FROM line ANTI JOIN accepted USING (order_id, rank)
        WHERE returned AND NOT is_erased
        UNION ALL
        SELECT 'Accepted rows that are not billed', 'sentence ' || sentence_id
        FROM accepted ANTI JOIN (FROM line WHERE returned) USING (order_id, rank, sentence_id)
        WHERE order_id IS NOT NULL
        UNION ALL
        SELECT 'Accepted rows without their one translation', 'sentence ' || r.sentence_id
        FROM accepted r
        LEFT JOIN paid t ON t.row_id = r.id AND t.sentence_id = r.sentence_id AND t.target = r.target
        GROUP BY r.id, r.sentence_id
        HAVING count(t.row_id) <> 1
        UNION ALL
        SELECT 'Paid translations with no accepted row', 'sentence ' || t.sentence_id
        FROM paid t ANTI JOIN accepted r ON r.id = t.row_id
        UNION ALL
        SELECT 'Lines that are in no order of their batch', 'sentence ' || l.sentence_id
        FROM line l ANTI JOIN private.purchase_order o ON o.id = l.order_id AND o.batch = l.batch
        UNION ALL
        SELECT 'Lines that stand twice in a batch', 'sentence ' || min(sentence_id)
        FROM line GROUP BY batch, rank HAVING count(*) > 1
        UNION ALL
        -- A line that has gone out keeps the words that it was agreed at, however they are counted now.
        SELECT 'Unsent lines whose words are not those of their sentence', 'sentence ' || s.id
        FROM line l JOIN private.sentence s ON s.id = l.sentence_id
        WHERE l.words <> s.words AND l.sent_at IS NULL AND l.state = 'pending'
        UNION ALL
        SELECT 'Orders with no batch', o.reference
        FROM private.purchase_order o
        ANTI JOIN private.batch b ON b.experiment_id = 0 AND b.number = o.batch
        UNION ALL
        SELECT 'Returned rows with no order', 'sentence ' || r.sentence_id
        FROM private.returned_row r ANTI JOIN private.purchase_order o ON o.id = r.order_id
        WHERE r.order_id IS NOT NULL
        UNION ALL
        SELECT 'Lines and translations whose sentence or file is missing', 'sentence ' || sentence_id
        FROM (
            SELECT sentence_id, origin_id FROM private.pool_line
            UNION ALL SELECT sentence_id, origin_id FROM private.translation
            UNION ALL SELECT sentence_id, origin_id FROM private.held_out_line
            UNION ALL SELECT sentence_id, origin_id FROM private.returned_row
        )
        WHERE sentence_id NOT IN (SELECT id FROM private.sentence)
            OR origin_id NOT IN (SELECT id FROM private.origin)
        UNION ALL
        SELECT 'Sentences with no n-grams', 'sentence ' || id
        FROM private.sentence s ANTI JOIN private.sentence_ngrams g ON g.sentence_id = s.id
    )
SELECT rule, count(*), min(example) FROM broken GROUP BY rule ORDER BY rule;
