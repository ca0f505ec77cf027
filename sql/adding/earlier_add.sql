SELECT o.action_id AS action, o.name, o.path, o.target_digest
FROM private.origin o
JOIN private.action a ON a.id = o.action_id
WHERE o.source_digest = $source_digest AND o.id NOT IN (FROM private.replaced_origin)
    AND coalesce(o.language = $language::VARCHAR, true)
    AND CASE
        WHEN $role IN ('corpus', 'pool') THEN a.kind = 'add ' || $role
        ELSE a.kind <> 'add corpus' AND o.role = $role AND ($set_name::VARCHAR IS NULL OR o.set_name = $set_name)
    END
ORDER BY o.target_digest = $target_digest DESC
LIMIT 1;
