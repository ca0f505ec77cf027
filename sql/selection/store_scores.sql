DELETE FROM private.score WHERE run_id IN (
    SELECT id FROM private.score_run
    WHERE experiment_id = $experiment AND iteration = $iteration AND strategy = $strategy
);
DELETE FROM private.score_run
WHERE experiment_id = $experiment AND iteration = $iteration AND strategy = $strategy;

INSERT INTO private.score_run
SELECT coalesce(max(id), 0) + 1, $experiment, $iteration, $strategy, $signature, $revision,
    $is_outside, $is_reusable
FROM private.score_run;

INSERT INTO private.score SELECT (SELECT max(id) FROM private.score_run), sentence_id, score FROM scored;
