SELECT id, action_id AS action, role, name, path, target_path FROM private.origin ORDER BY id;
