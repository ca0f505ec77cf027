UPDATE private.pool_hypothesis SET rttl = NULL
WHERE model_id IN (SELECT id FROM private.model WHERE id = $model AND reverse_id <> $reverse);

UPDATE private.model SET reverse_id = $reverse WHERE id = $model;
