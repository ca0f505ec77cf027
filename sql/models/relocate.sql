UPDATE private.model SET folder = $folder, figures = $figures WHERE id = $model;

-- Other hardware, or a mended training program, gives another model.
DELETE FROM private.pool_hypothesis WHERE model_id = $model;
DELETE FROM private.test_hypothesis WHERE model_id = $model;
DELETE FROM private.quality WHERE model_id = $model;
UPDATE private.pool_hypothesis SET rttl = NULL
WHERE model_id IN (SELECT id FROM private.model WHERE reverse_id = $model);
