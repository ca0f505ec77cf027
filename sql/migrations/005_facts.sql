-- Facts that were parsed out of other columns, and what each model was trained on.

ALTER TABLE private.batch ADD COLUMN model_id INTEGER;  -- that chose it, if one did
ALTER TABLE private.batch ADD COLUMN embedder VARCHAR;  -- likewise, by key
UPDATE private.batch SET
    model_id = try_cast(regexp_extract(signature, '\|model:(\d+),', 1) AS INTEGER),
    embedder = nullif(regexp_extract(signature, '\|embedder:([^|]+)', 1), '');

-- Scores of a model were not marked when it was trained anew, so none of those is used again.
CREATE OR REPLACE TABLE private.score_run AS
SELECT
    id, experiment_id, iteration, strategy, signature,
    greatest(coalesce(revision, 0), 0) AS revision,
    revision IS NULL AS is_outside,
    revision IS DISTINCT FROM -1 AND NOT contains(signature, '|model:') AS is_reusable
FROM private.score_run;

CREATE TABLE private.trained_sentence (model_id INTEGER NOT NULL, sentence_id INTEGER NOT NULL);

-- The key of a trained sentence whose text has been taken out of the project.
CREATE TABLE private.forgotten_sentence (id INTEGER NOT NULL, loose_key UBIGINT NOT NULL);

-- An arm's model had the arm's start and purchases. Live's had the translations of its time, less
-- those that a dev or test set then kept out.
INSERT INTO private.trained_sentence
WITH
    model AS (
        SELECT m.id, m.created_at, l.experiment_id, l.iteration, e.start_id, e.strategy
        FROM private.model m
        JOIN private.experiment_model l ON l.model_id = m.id
        JOIN private.experiment e ON e.id = l.experiment_id
        WHERE m.folder IS NOT NULL AND m.pairs > 0
    ),
    added AS (
        SELECT o.id, a.created_at FROM private.origin o JOIN private.action a ON a.id = o.action_id
    ),
    guarded AS (
        SELECT s.loose_key, min(since) AS since
        FROM (
            SELECT sentence_id, added.created_at AS since
            FROM private.held_out_line JOIN added ON added.id = origin_id
            UNION ALL
            SELECT l.sentence_id, b.created_at
            FROM private.batch b
            JOIN private.selection l ON l.experiment_id = b.experiment_id AND l.batch = b.number
            WHERE b.test_set IS NOT NULL AND l.returned
        )
        JOIN private.sentence s ON s.id = sentence_id
        GROUP BY ALL
    )
SELECT model.id, s.id
FROM model
JOIN added ON added.created_at < model.created_at
JOIN private.translation t ON t.origin_id = added.id
JOIN private.sentence s ON s.id = t.sentence_id
LEFT JOIN guarded USING (loose_key)
WHERE model.experiment_id = 0 AND coalesce(guarded.since >= model.created_at, true)
UNION
SELECT model.id, s.sentence_id
FROM model JOIN private.start_sentence s USING (start_id)
WHERE s.in_owned > 0 OR model.strategy = 'ceiling'
UNION
SELECT model.id, l.sentence_id
FROM model JOIN private.selection l ON l.experiment_id = model.experiment_id AND l.batch <= model.iteration
WHERE model.experiment_id <> 0
ORDER BY ALL;

-- How many of the test set's lines the model was trained on. Filled in by corpus/upgrading.py.
ALTER TABLE private.quality ADD COLUMN trained_on INTEGER DEFAULT 0;
