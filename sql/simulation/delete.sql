-- Delete the arms named in $names, and whatever nothing else then needs.
CREATE OR REPLACE TEMP TABLE deleted_arm AS
SELECT id FROM private.experiment WHERE id <> 0 AND list_contains($names, name);

DELETE FROM private.score
WHERE run_id IN (SELECT id FROM private.score_run WHERE experiment_id IN (FROM deleted_arm));
DELETE FROM private.score_run WHERE experiment_id IN (FROM deleted_arm);
DELETE FROM private.selection WHERE experiment_id IN (FROM deleted_arm);
DELETE FROM private.batch WHERE experiment_id IN (FROM deleted_arm);
DELETE FROM private.coverage WHERE experiment_id IN (FROM deleted_arm);
DELETE FROM private.experiment_model WHERE experiment_id IN (FROM deleted_arm);
DELETE FROM private.neighbour WHERE experiment_id IN (FROM deleted_arm);
DELETE FROM private.searched WHERE experiment_id IN (FROM deleted_arm);
DELETE FROM private.arm WHERE experiment_id IN (FROM deleted_arm);
DELETE FROM private.experiment WHERE id IN (FROM deleted_arm);

DELETE FROM private.start s WHERE NOT EXISTS (FROM private.experiment e WHERE e.start_id = s.id);
DELETE FROM private.simulation WHERE start_id NOT IN (SELECT id FROM private.start);
DELETE FROM private.start_sentence WHERE start_id NOT IN (SELECT id FROM private.start);

CREATE OR REPLACE TEMP TABLE needed_model AS
SELECT unnest([id, coalesce(reverse_id, id)]) AS id
FROM private.model
WHERE id IN (SELECT model_id FROM private.experiment_model);

DELETE FROM private.model WHERE id NOT IN (FROM needed_model);
DELETE FROM private.trained_sentence WHERE model_id NOT IN (FROM needed_model);
DELETE FROM private.quality WHERE model_id NOT IN (FROM needed_model);
DELETE FROM private.pool_hypothesis WHERE model_id NOT IN (FROM needed_model);
DELETE FROM private.test_hypothesis WHERE model_id NOT IN (FROM needed_model);
