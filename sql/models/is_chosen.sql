SELECT count(*) > 0 FROM private.experiment_model WHERE experiment_id = 0 AND chosen;
