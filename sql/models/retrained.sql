-- A model whose files were deleted has been trained again. Other hardware, or a mended training
-- program, gives another model, so nothing that the old one produced holds for it.
UPDATE private.model SET folder = $folder, figures = $figures WHERE id = $model;
DELETE FROM private.pool_hypothesis WHERE model_id = $model;
DELETE FROM private.test_hypothesis WHERE model_id = $model;
DELETE FROM private.quality WHERE model_id = $model;

UPDATE private.pool_hypothesis SET rttl = NULL
WHERE model_id IN (SELECT id FROM private.model WHERE reverse_id = $model);

UPDATE private.score_run SET is_reusable = false
WHERE NOT is_outside AND experiment_id IN (
    SELECT l.experiment_id
    FROM private.experiment_model l JOIN private.model m ON m.id = l.model_id
    WHERE $model IN (m.id, m.reverse_id)
);
