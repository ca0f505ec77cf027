-- Make the ledger agree with its returned rows. No translation is deleted for the sake of a sum.
INSERT INTO private.returned_row (id, origin_id, sentence_id, order_id, rank, vendor, target, status)
SELECT t.row_id, t.origin_id, t.sentence_id, l.order_id, l.rank, t.vendor, t.target, 'accepted'
FROM private.translation t
LEFT JOIN private.selection l ON l.experiment_id = 0 AND l.batch = t.batch AND l.sentence_id = t.sentence_id
WHERE t.row_id NOT IN (SELECT id FROM private.returned_row)
QUALIFY row_number() OVER (PARTITION BY t.row_id ORDER BY l.returned DESC, l.rank DESC) = 1;

-- Without a second copy, a batch or an order may be lost while its lines are not.
INSERT INTO private.batch (experiment_id, number, strategy, signature, request)
SELECT DISTINCT 0, batch, 'unknown', 'recovered', '{}'
FROM (SELECT batch FROM private.selection WHERE experiment_id = 0 UNION ALL SELECT batch FROM private.purchase_order)
WHERE batch NOT IN (SELECT number FROM private.batch WHERE experiment_id = 0);

INSERT INTO private.purchase_order (id, reference, batch)
SELECT order_id, 'ORD' || order_id || '-0000', min(batch) FROM private.selection
WHERE order_id NOT IN (SELECT id FROM private.purchase_order) AND order_id IS NOT NULL
GROUP BY order_id;

UPDATE private.returned_row r SET order_id = NULL, rank = NULL
WHERE order_id IS NOT NULL AND status = 'accepted'
    AND NOT EXISTS (FROM private.selection l WHERE l.order_id = r.order_id AND l.rank = r.rank);

-- A line whose delivery is lost is out again. If its sentence is lost too, it can only stay billed.
UPDATE private.selection l SET
    returned = sentence_id NOT IN (SELECT sentence_id FROM private.pool_line),
    is_erased = sentence_id NOT IN (SELECT sentence_id FROM private.pool_line)
WHERE experiment_id = 0 AND returned AND NOT is_erased
    AND NOT EXISTS (
        FROM private.returned_row r WHERE r.order_id = l.order_id AND r.rank = l.rank AND r.status = 'accepted'
    );
UPDATE private.selection l SET returned = true
WHERE NOT returned AND EXISTS (
    FROM private.returned_row r WHERE r.order_id = l.order_id AND r.rank = l.rank AND r.status = 'accepted'
);

INSERT INTO private.action (id, kind, summary)
SELECT DISTINCT action_id, 'unknown', 'its record was lost' FROM private.origin
WHERE action_id NOT IN (SELECT id FROM private.action);

UPDATE private.batch SET aim_id = NULL WHERE aim_id NOT IN (SELECT id FROM private.aim);
UPDATE private.project SET
    aim_id = (SELECT id FROM private.aim WHERE id = aim_id),
    next_sentence_id = greatest(
        next_sentence_id,
        (SELECT max(id) + 1 FROM private.sentence),
        (SELECT max(sentence_id) + 1 FROM every.selection)
    );
-- No stored score may pass for a current one.
UPDATE private.experiment
SET revision = greatest(revision, (SELECT max(revision) FROM private.score_run)) + 1
WHERE id = 0;

-- For states/forget.sql.
CREATE OR REPLACE TEMP TABLE gone AS
SELECT id, NULL::UBIGINT AS loose_key
FROM (SELECT unnest(range(1, next_sentence_id)) AS id FROM private.project)
ANTI JOIN private.sentence USING (id);
