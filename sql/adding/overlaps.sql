-- How many distinct sentences the file stored as $origins shares with each earlier file of its $kind.
WITH
    ours AS (SELECT DISTINCT sentence_id FROM incoming WHERE list_contains($origins, origin_id)),
    theirs AS (
        SELECT DISTINCT o.action_id AS action, o.path, o.source_digest, l.sentence_id
        FROM (
            SELECT origin_id, sentence_id FROM private.pool_line
            ANTI JOIN private.masked_copy USING (origin_id, sentence_id)
            UNION ALL SELECT origin_id, sentence_id FROM private.translation
        ) l
        JOIN private.origin o ON o.id = l.origin_id
        JOIN private.action a ON a.id = o.action_id
        WHERE a.id < $action AND a.kind = $kind AND o.id NOT IN (FROM private.replaced_origin)
            AND coalesce(o.language = $language::VARCHAR, true)
    )
SELECT
    action, path, source_digest, count(ours.sentence_id) AS shared, count(*) AS theirs,
    (SELECT count(*) FROM ours) AS ours
FROM theirs LEFT JOIN ours USING (sentence_id)
GROUP BY ALL ORDER BY shared DESC;
