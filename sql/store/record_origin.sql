INSERT INTO private.origin
SELECT
    coalesce(max(id), 0) + 1, $action, $role, $set_name, $name, $path, $target_path,
    $source_digest, $target_digest
FROM private.origin
RETURNING id;
