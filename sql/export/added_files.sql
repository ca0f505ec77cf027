SELECT path
FROM (SELECT unnest([path, target_path]) AS path FROM private.origin WHERE role <> 'return')
WHERE path IS NOT NULL;
