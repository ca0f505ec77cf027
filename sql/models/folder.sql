SELECT folder FROM private.model WHERE id = $model;
