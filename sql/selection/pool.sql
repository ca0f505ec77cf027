-- An entry's context keeps it from being a near-copy only where files that have contexts give the
-- string several. So a memory, which has none, still covers an entry with one meaning.
WITH
    in_context AS MATERIALIZED (SELECT near_key FROM private.sentence WHERE context IS NOT NULL),
    alike AS (
        SELECT s.near_key, s.context, count(s.context) OVER (PARTITION BY o.action_id, o.name) AS contexts
        FROM (
            SELECT sentence_id, origin_id FROM private.pool_line
            UNION ALL SELECT sentence_id, origin_id FROM private.translation WHERE copies > 0
        ) line
        JOIN (FROM private.sentence SEMI JOIN in_context USING (near_key)) s ON s.id = line.sentence_id
        JOIN (FROM private.origin ANTI JOIN private.replaced_origin USING (id)) o ON o.id = line.origin_id
    ),
    ambiguous AS (
        SELECT near_key FROM alike WHERE contexts > 0
        GROUP BY near_key HAVING count(DISTINCT coalesce(context, '')) > 1
    ),
    told_apart AS MATERIALIZED (
        SELECT id, xor(near_key, md5_number_lower(context)) AS own_key
        FROM private.sentence SEMI JOIN ambiguous USING (near_key)
        WHERE context IS NOT NULL
    ),
    keyed AS NOT MATERIALIZED (
        SELECT id, words, is_rejected, near_key, coalesce(own_key, near_key) AS key
        FROM private.sentence LEFT JOIN told_apart USING (id)
    )
SELECT
    s.id AS sentence_id, s.words, s.key AS near_key,
    s.key IN (
        SELECT o.key
        FROM private.standing w JOIN keyed o ON o.id = w.sentence_id
        WHERE w.experiment_id = $experiment AND w.in_owned > 0
        UNION ALL
        SELECT key FROM keyed WHERE $experiment = 0 AND is_rejected
    ) OR s.near_key IN (
        SELECT near_key FROM private.sentence
        WHERE id IN (SELECT sentence_id FROM private.held_sentence WHERE kind = 'test')
    ) AS near_copy,
    w.in_pool AS copies
FROM private.standing w
JOIN keyed s ON s.id = w.sentence_id
WHERE w.experiment_id = $experiment AND w.in_pool > 0
ORDER BY s.id;
