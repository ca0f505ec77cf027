SELECT
    o.action_id AS action, o.name, o.path, o.target_digest,
    (SELECT max(position) FROM private.pool_line WHERE origin_id = o.id) AS lines
FROM private.origin o
JOIN private.action a ON a.id = o.action_id
WHERE o.source_digest = $source_digest AND o.id NOT IN (FROM private.replaced_origin)
    AND ($language::VARCHAR IS NULL OR o.language = $language)
    AND CASE
        WHEN $role IN ('corpus', 'pool') THEN a.kind = 'add ' || $role
        ELSE a.kind <> 'add corpus' AND o.role = $role AND ($set_name::VARCHAR IS NULL OR o.set_name = $set_name)
    END
ORDER BY o.target_digest = $target_digest DESC, lines DESC
LIMIT 1;
