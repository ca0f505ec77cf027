-- The points of one simulation's curves, or with a null $start of live's.
SELECT
    p.test_set, p.metric,
    coalesce(e.strategy, CASE WHEN m.folder IS NULL THEN m.engine ELSE e.name END) AS strategy,
    e.seed, p.iteration::BIGINT AS iteration, p.sentences_bought, p.words_bought, p.pairs,
    p.value, p.low, p.high, p.signature, p.resampled
FROM private.measurement p
JOIN private.experiment e ON e.id = p.experiment_id
LEFT JOIN private.model m ON m.id = p.model_id
WHERE e.start_id IS NOT DISTINCT FROM $start::INTEGER
QUALIFY
    -- Scores on an earlier form of a test set are not comparable with the latest.
    p.set_digest = arg_max(p.set_digest, p.created_at) OVER (PARTITION BY p.test_set, p.model_id IS NULL)
    -- Nor are those by an earlier form of a metric of the user's. A file is taken at its word.
    AND (
        p.signature NOT LIKE 'own:%' OR p.signature LIKE 'own:file%'
        OR p.signature = arg_max(p.signature, p.created_at)
            FILTER (p.signature NOT LIKE 'own:file%') OVER (PARTITION BY p.metric)
    )
    -- Of several models of the same data, the last one stands.
    AND row_number() OVER (
        PARTITION BY e.id, CASE WHEN m.folder IS NULL THEN m.engine END,
            p.test_set, p.set_digest, p.metric, p.iteration, p.words_bought
        ORDER BY p.model_id DESC
    ) = 1
ORDER BY 1, 2, 3, 4, 5, 7;
