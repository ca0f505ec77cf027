INSERT INTO private.experiment_model
SELECT $experiment, $model, $iteration, $sentences_bought, $words_bought, false, false
WHERE NOT EXISTS (FROM private.experiment_model WHERE experiment_id = $experiment AND model_id = $model);
