CREATE OR REPLACE VIEW experiments AS
SELECT name AS experiment, strategy, seed, created_at FROM private.experiment;

CREATE OR REPLACE VIEW batches AS
SELECT
    e.name AS experiment,
    b.number AS batch,
    b.number - 1 AS iteration,
    b.strategy,
    CASE
        WHEN b.cancelled_at IS NOT NULL THEN 'cancelled'
        WHEN coalesce(l.pending, 0) = 0 THEN 'closed'
        WHEN l.sentences > l.pending THEN 'partly returned'
        WHEN l.sent THEN 'sent'
        ELSE 'draft'
    END AS state,
    coalesce(l.sentences, 0) AS sentences,
    coalesce(l.words, 0) AS words,
    (CASE WHEN b.experiment_id = 0 THEN c.cost ELSE coalesce(l.words, 0) * b.rate END)::DOUBLE AS cost,
    coalesce(l.pending, 0) AS pending,
    b.test_set,
    b.signature,
    b.created_at,
    a.description AS aim,
    l.on_aim
FROM private.batch b
JOIN private.experiment e ON e.id = b.experiment_id
LEFT JOIN private.aim a ON a.id = b.aim_id
LEFT JOIN (
    SELECT
        experiment_id, batch,
        count(*) AS sentences,
        sum(words)::BIGINT AS words,
        count(*) FILTER (NOT returned) AS pending,
        bool_or(sent_at IS NOT NULL) AS sent,
        sum(words * coalesce(aim_chance::DOUBLE, on_aim::INTEGER)) / sum(words) AS on_aim
    FROM private.ledger
    WHERE bought
    GROUP BY ALL
) l ON l.experiment_id = b.experiment_id AND l.batch = b.number
LEFT JOIN (
    SELECT o.batch, sum(w.bought_cost) AS cost
    FROM private.purchase_order o JOIN private.order_words w ON w.order_id = o.id
    GROUP BY ALL
) c ON b.experiment_id = 0 AND c.batch = b.number;

-- An order that a split emptied before it went out is not shown.
CREATE OR REPLACE VIEW orders AS
SELECT
    o.reference, o.batch, o.vendor,
    CASE
        WHEN w.pending > 0 AND w.accepted_sentences > 0 THEN 'partly returned'
        WHEN w.pending > 0 AND w.sent_at IS NOT NULL THEN 'sent'
        WHEN w.pending > 0 THEN 'draft'
        WHEN o.cancelled_at IS NOT NULL THEN 'cancelled'
        ELSE 'closed'
    END AS state,
    w.rate, o.minimum, w.has_post_editing AS post_editing,
    w.quoted_sentences, w.quoted_words, w.quoted_cost,
    w.accepted_sentences, w.accepted_words, w.accepted_cost,
    w.bought_words - w.accepted_words AS pending_words,
    coalesce(h.held, 0) AS held,
    w.sent_at, o.due,
    coalesce(w.pending > coalesce(h.pending, 0) AND o.due < current_date, false) AS overdue,
    o.vendor_reference, o.invoiced, o.instructions, o.currency
FROM private.purchase_order o
JOIN private.order_words w ON w.order_id = o.id
LEFT JOIN (
    SELECT order_id, count(*) AS held, count(DISTINCT rank) FILTER (NOT l.returned AND l.struck IS NULL) AS pending
    FROM private.returned r JOIN private.selection l USING (order_id, rank)
    WHERE r.status = 'held'
    GROUP BY ALL
) h ON h.order_id = o.id
WHERE w.quoted_sentences > 0 OR w.sent_at IS NOT NULL OR o.cancelled_at IS NOT NULL;

CREATE OR REPLACE VIEW returns AS
SELECT
    r.id AS row_id, o.reference AS order_reference, o.batch, r.vendor, r.sentence_id,
    s.source, r.target, s.words, r.status, r.problem, r.comment,
    f.name AS origin, r.line, a.created_at AS imported_at, r.run
FROM private.returned r
JOIN private.origin f ON f.id = r.origin_id
JOIN private.action a ON a.id = f.action_id
LEFT JOIN private.purchase_order o ON o.id = r.order_id
LEFT JOIN private.sentence s ON s.id = r.sentence_id;

-- A run of shifted rows is one query, with the first row's sentence.
CREATE OR REPLACE VIEW queries AS
SELECT
    any_value(v.order_reference) AS order_reference, any_value(v.batch) AS batch,
    any_value(v.vendor) AS vendor, arg_min(v.sentence_id, v.row_id) AS sentence_id,
    any_value(v.problem) AS problem, count(*) AS sentences, count(*) FILTER (v.status = 'held') AS held,
    mode(v.status ORDER BY v.row_id) AS status, any_value(v.origin) AS origin,
    min(v.line) AS line, max(v.line) AS last_line, any_value(v.imported_at) AS imported_at
FROM returns v JOIN private.returned_row r ON r.id = v.row_id
WHERE v.problem IS NOT NULL
GROUP BY r.origin_id, r.order_id, coalesce(-r.run, r.id);

CREATE OR REPLACE VIEW selections AS
SELECT
    e.name AS experiment, l.batch, l.rank, l.sentence_id, s.source,
    CASE WHEN l.returned AND l.experiment_id = 0 THEN t.target END AS target,
    l.score, b.strategy, l.words, l.state, l.vendor,
    private.amount(l.bought::INTEGER * l.words, l.share, if(l.experiment_id = 0, l.rate, b.rate))::DOUBLE AS cost,
    l.new_ngrams, o.name AS origin, l.on_aim, l.reference AS order_reference, l.match,
    (l.rate::DECIMAL(20, 6) * l.share) AS rate
FROM private.ledger l
JOIN private.batch b ON b.experiment_id = l.experiment_id AND b.number = l.batch
JOIN private.experiment e ON e.id = l.experiment_id
LEFT JOIN private.sentence s ON s.id = l.sentence_id
LEFT JOIN private.origin o ON o.id = s.origin_id
LEFT JOIN private.latest_translation t ON t.sentence_id = l.sentence_id;

CREATE OR REPLACE VIEW scores AS
SELECT e.name AS experiment, r.iteration, r.strategy, s.sentence_id, s.score
FROM private.score s
JOIN private.score_run r ON r.id = s.run_id
JOIN private.experiment e ON e.id = r.experiment_id;
