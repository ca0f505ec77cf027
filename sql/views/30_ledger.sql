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
    coalesce(l.cost, 0 * b.rate)::DOUBLE AS cost,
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
        sum(words * rate::DECIMAL(28, 6)) AS cost,
        count(*) FILTER (NOT returned) AS pending,
        bool_or(sent_at IS NOT NULL) AS sent,
        sum(words * on_aim::INTEGER) / sum(words) AS on_aim
    FROM private.ledger
    WHERE bought
    GROUP BY ALL
) l ON l.experiment_id = b.experiment_id AND l.batch = b.number;

CREATE OR REPLACE VIEW selections AS
SELECT
    e.name AS experiment, l.batch, l.rank, l.sentence_id, s.source,
    CASE WHEN l.returned AND l.experiment_id = 0 THEN t.target END AS target,
    l.score, b.strategy, l.words, l.state, l.vendor,
    (l.bought::INTEGER * l.words * l.rate::DECIMAL(28, 6))::DOUBLE AS cost,
    l.new_ngrams, o.name AS origin, l.on_aim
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
