-- The model at the end of each curve, of the lowest seed; with a null $start, of live's curves.
SELECT
    p.test_set,
    coalesce(e.strategy, CASE WHEN m.folder IS NULL THEN m.engine ELSE e.name END) AS system,
    p.model_id
FROM private.measurement p
JOIN private.experiment e ON e.id = p.experiment_id
JOIN private.model m ON m.id = p.model_id
WHERE e.start_id IS NOT DISTINCT FROM $start::INTEGER AND p.metric = 'bleu'
QUALIFY row_number() OVER (
    PARTITION BY p.test_set, system
    ORDER BY p.iteration DESC, e.seed, p.words_bought DESC, p.model_id DESC
) = 1
ORDER BY ALL;
