-- An arm's L after `rounds` batches. The ceiling owns everything from the outset.
CREATE OR REPLACE MACRO private.arm_labeled(arm, rounds) AS TABLE
SELECT s.sentence_id, s.in_owned = 0 AS bought
FROM private.experiment e
JOIN private.start_sentence s USING (start_id)
WHERE e.id = arm AND (
    s.in_owned > 0
    OR e.strategy = 'ceiling'
    OR s.sentence_id IN (
        SELECT sentence_id FROM private.selection WHERE experiment_id = arm AND batch <= rounds
    )
);

-- How many lines of a dev or test set a model was trained on.
CREATE OR REPLACE MACRO private.lines_trained_on(model, set_name) AS (
    WITH trained AS (
        SELECT id, loose_key
        FROM (SELECT id, loose_key FROM private.sentence UNION ALL FROM private.forgotten_sentence)
        WHERE id IN (SELECT sentence_id FROM private.trained_sentence WHERE model_id = model)
    )
    SELECT count(*)
    FROM private.held_out h JOIN private.sentence s ON s.id = h.sentence_id
    WHERE h.name = set_name AND (
        s.loose_key IN (SELECT loose_key FROM trained)
        OR s.id IN (SELECT guarded_id FROM private.giveaway q JOIN trained ON trained.id = q.sentence_id)
    )
);

-- What curves, reports and the view `metrics` show: no score on text that the model had seen.
CREATE OR REPLACE VIEW private.measurement AS
SELECT
    l.experiment_id, l.model_id, l.iteration, m.pairs, l.sentences_bought, l.words_bought,
    q.test_set, q.set_digest, q.metric, q.value, q.low, q.high, q.signature, q.resampled, q.created_at
FROM private.quality q
JOIN private.experiment_model l USING (model_id)
JOIN private.model m ON m.id = q.model_id
WHERE q.trained_on = 0
UNION ALL BY NAME
FROM private.coverage;

CREATE OR REPLACE VIEW models AS
SELECT
    e.name AS experiment, m.id AS model, l.iteration, m.engine, l.in_use,
    m.pairs, l.sentences_bought, l.words_bought, m.seed,
    m.settings::JSON AS settings, m.figures::JSON AS figures,
    m.folder, r.folder AS reverse_folder, m.created_at
FROM private.experiment_model l
JOIN private.experiment e ON e.id = l.experiment_id
JOIN private.model m ON m.id = l.model_id
LEFT JOIN private.model r ON r.id = m.reverse_id;

-- `test_set` and `position` are null for a pool sentence, and the scores for a test sentence.
CREATE OR REPLACE VIEW hypotheses AS
SELECT
    e.name AS experiment, h.model_id AS model, l.iteration, h.test_set, h.position, h.sentence_id,
    s.source, h.hypothesis, h.lc, h.nse, h.cs, h.rttl
FROM (FROM private.pool_hypothesis UNION ALL BY NAME FROM private.test_hypothesis) h
JOIN private.experiment_model l USING (model_id)
JOIN private.experiment e ON e.id = l.experiment_id
LEFT JOIN private.sentence s ON s.id = h.sentence_id;

CREATE OR REPLACE VIEW metrics AS
SELECT
    e.name AS experiment, m.iteration, m.model_id AS model, m.test_set, m.metric,
    m.value, m.low, m.high, m.signature, m.sentences_bought, m.words_bought
FROM private.measurement m
JOIN private.experiment e ON e.id = m.experiment_id;
