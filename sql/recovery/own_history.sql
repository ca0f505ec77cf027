-- What a saved database has and the second copy, in the tables `copied_…`, has not or has otherwise.
CREATE OR REPLACE TEMP TABLE own_action AS
SELECT id, kind, summary FROM private.action ANTI JOIN copied_action USING (id, created_at);

CREATE OR REPLACE TEMP TABLE own_origin AS
SELECT id FROM private.origin ANTI JOIN copied_origin USING (id, action_id)
UNION SELECT id FROM private.origin WHERE action_id IN (SELECT id FROM own_action);

CREATE OR REPLACE TEMP TABLE own_file AS
SELECT o.*, a.kind FROM private.origin o JOIN own_action a ON a.id = o.action_id
WHERE o.path IS NOT NULL AND o.role <> 'return'
    AND NOT EXISTS (FROM copied_origin c WHERE c.source_digest = o.source_digest AND c.role = o.role);

CREATE OR REPLACE TEMP TABLE own_sentence AS
WITH  -- an older format has no contexts
    no_context AS (SELECT NULL::VARCHAR AS context LIMIT 0),
    saved AS (SELECT id, source, context FROM (FROM private.sentence UNION ALL BY NAME FROM no_context)),
    copied AS (SELECT id, source, context FROM (FROM copied_sentence UNION ALL BY NAME FROM no_context))
SELECT s.id FROM saved s JOIN copied c USING (id)
WHERE c.source <> s.source OR c.context IS DISTINCT FROM s.context
UNION
SELECT s.id FROM saved s JOIN copied c ON c.source = s.source AND c.context IS NOT DISTINCT FROM s.context
WHERE c.id <> s.id;

CREATE OR REPLACE TEMP TABLE own_model AS
SELECT id FROM every.model ANTI JOIN every_copied_model USING (id, created_at) WHERE $has_models;

CREATE OR REPLACE TEMP TABLE own_order AS
SELECT concat_ws(' of ', o.reference, o.vendor)
FROM every.purchase_order o ANTI JOIN every_copied_purchase_order USING (reference)
WHERE o.id IN (SELECT order_id FROM every.selection WHERE sent_at IS NOT NULL OR returned)
ORDER BY o.id;

CREATE OR REPLACE TEMP TABLE own_row AS
SELECT s.source, r.target, o.reference AS "order", r.vendor
FROM every.returned_row r
JOIN private.origin f ON f.id = r.origin_id
JOIN private.sentence s ON s.id = r.sentence_id
LEFT JOIN every.purchase_order o ON o.id = r.order_id
WHERE f.action_id IN (SELECT id FROM own_action) AND r.status = 'accepted'
ORDER BY r.id;
