UPDATE private.experiment_model
SET in_use = (model_id = $model), chosen = (model_id = $model AND $chosen)
WHERE experiment_id = $experiment;
