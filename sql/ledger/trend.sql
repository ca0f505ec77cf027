-- Live's scores by one metric, one for each number of words bought. Only like is set beside like:
-- the system that was measured last, on the test set where it has the most scores.
WITH
    point AS (
        SELECT
            p.*, concat_ws(' ', m.engine, m.settings::JSON ->> 'model') AS system,
            p.test_set IN (SELECT name FROM private.held_out WHERE kind = 'test') AS is_test
        FROM private.measurement p JOIN private.model m ON m.id = p.model_id
        WHERE p.experiment_id = 0 AND p.metric = $metric
        QUALIFY p.set_digest = arg_max(p.set_digest, p.created_at) OVER (PARTITION BY p.test_set)
            AND (
                p.signature NOT LIKE 'own:%' OR p.signature LIKE 'own:file%'
                OR p.signature = arg_max(p.signature, p.created_at)
                    FILTER (p.signature NOT LIKE 'own:file%') OVER ()
            )
    ),
    own AS (FROM point WHERE system = (SELECT arg_max(system, model_id) FROM point))
SELECT test_set, signature, words_bought, value, resampled
FROM own
WHERE test_set = (
    SELECT test_set FROM own GROUP BY ALL
    ORDER BY any_value(is_test) DESC, count(DISTINCT words_bought) DESC, test_set
    LIMIT 1
)
QUALIFY row_number() OVER (PARTITION BY words_bought ORDER BY model_id DESC) = 1
ORDER BY words_bought;
