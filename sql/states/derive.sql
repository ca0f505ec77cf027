-- Work out each sentence's state from the facts, and keep the rows where it has changed.
-- $is_purchase says that text has only been picked or delivered, which leaves the others as they are.
CREATE OR REPLACE TEMP TABLE changed AS
WITH
    guarded AS (SELECT DISTINCT id FROM private.test_text),
    touched AS (
        SELECT sentence_id FROM private.selection WHERE experiment_id = 0
        UNION SELECT sentence_id FROM private.returned_row
        UNION FROM guarded
    ),
    pooled AS (  -- fr.po and de.po are one file, so of each language's files, those with most lines count
        SELECT
            id, max(lines) AS lines,
            coalesce(min(current) FILTER (language = private.language()), min(current), min(any_version)) AS origin_id
        FROM (
            SELECT
                sentence_id AS id, language, count(current) AS lines, min(current) AS current,
                min(origin_id) AS any_version
            FROM private.pool_line
            LEFT JOIN (
                SELECT id AS origin_id, id AS current, language
                FROM private.origin ANTI JOIN private.replaced_origin USING (id)
            ) USING (origin_id)
            WHERE NOT $is_purchase OR sentence_id IN (FROM touched) GROUP BY ALL
        )
        GROUP BY id
    ),
    translated AS (
        SELECT
            sentence_id AS id, sum(copies) FILTER (o.target IS NULL) AS lines, min(origin_id) AS origin_id,
            bool_or(copies > 0 AND origin_id NOT IN (FROM private.replaced_origin)) AS is_in_a_file
        FROM private.translation t
        LEFT JOIN private.overtaken_translation o USING (sentence_id, origin_id, target)
        WHERE NOT $is_purchase OR sentence_id IN (FROM touched) GROUP BY ALL
    ),
    held AS (  -- 'test' outranks 'dev'
        SELECT h.sentence_id AS id, max(o.role) AS kind, count(*) AS lines, min(o.id) AS origin_id
        FROM private.held_out_line h JOIN private.origin o ON o.id = h.origin_id GROUP BY ALL
    ),
    elsewhere AS (  -- in any of several languages
        SELECT sentence_id AS id, min(origin_id) AS origin_id
        FROM (
            SELECT sentence_id, origin_id FROM every.translation
            UNION ALL SELECT sentence_id, origin_id FROM every.held_out_line
        )
        WHERE private.language() IS NOT NULL AND (NOT $is_purchase OR sentence_id IN (FROM touched))
        GROUP BY ALL
    ),
    rejected AS (
        SELECT sentence_id AS id FROM private.selection WHERE experiment_id = 0
        GROUP BY ALL HAVING arg_max(struck IS NOT DISTINCT FROM 'rejected', (batch::BIGINT << 32) + rank)
    ),
    bought AS (
        SELECT
            l.sentence_id AS id,
            bool_or(b.test_set IS NOT NULL) AS for_test,
            bool_or(b.test_set IS NOT NULL AND l.returned) AS tested,
            bool_or(l.sent_at IS NOT NULL) AS sent
        FROM private.ledger l
        JOIN private.batch b ON b.experiment_id = 0 AND b.number = l.batch
        WHERE l.experiment_id = 0 AND l.bought AND NOT l.is_erased
        GROUP BY ALL
    ),
    undecided AS (  -- delivered, so not to be ordered again, even if its order has been called off
        SELECT DISTINCT sentence_id AS id FROM private.returned WHERE status = 'held' AND NOT is_unconfirmed
    ),
    flagged AS (
        SELECT
            s.id,
            translated.lines IS NOT NULL AS is_translated,
            CASE
                WHEN held.id IS NOT NULL OR bought.tested THEN NULL
                WHEN coalesce(pooled.id, translated.id) IS NULL THEN NULL
                WHEN s.banned IS NOT NULL AND NOT s.is_rejected THEN 'excluded'
                -- What was rejected in another language is not bought, but stays in use where it is owned.
                WHEN s.is_rejected AND (rejected.id IS NOT NULL OR NOT is_translated) THEN 'rejected'
                WHEN NOT is_translated AND bought.sent IS NOT TRUE
                    AND private.is_withheld(s.private_kinds, s.public_kinds)
                    THEN 'private'
                WHEN bought.for_test THEN NULL
                WHEN guarded.id IS NOT NULL THEN 'test'
                WHEN NOT is_translated AND (pooled.id IS NULL OR pooled.lines = 0 AND is_in_a_file IS NOT TRUE)
                    THEN 'outdated'
                WHEN NOT is_translated AND s.junk IS NOT NULL THEN 'junk'
            END AS new_kind,
            CASE
                WHEN new_kind IN ('rejected', 'excluded') THEN s.banned
                WHEN new_kind = 'private' THEN 'private: ' || s.private_kinds
                WHEN new_kind = 'test' THEN 'matches a dev or test sentence'
                WHEN new_kind = 'outdated' THEN 'no longer in its file'
                WHEN new_kind = 'junk' THEN s.junk
            END AS why,
            CASE
                WHEN coalesce(pooled.id, translated.id, held.id) IS NULL THEN if(elsewhere.id IS NULL, 'gone', 'elsewhere')
                WHEN bought.tested THEN 'test'
                WHEN held.id IS NOT NULL THEN held.kind
                WHEN new_kind IS NOT NULL THEN 'excluded'
                WHEN bought.for_test THEN 'pending'
                WHEN is_translated THEN 'labeled'
                WHEN coalesce(bought.id, undecided.id) IS NOT NULL THEN 'pending'
                ELSE 'pool'
            END AS new_state,
            coalesce(nullif(pooled.lines, 0), nullif(translated.lines, 0), held.lines, 1) AS new_copies,
            coalesce(least(pooled.origin_id, translated.origin_id, held.origin_id), elsewhere.origin_id) AS new_origin,
            CASE WHEN new_state = 'pool' THEN greatest(pooled.lines, 1) ELSE 0 END AS new_pool,
            CASE
                WHEN bought.for_test OR new_state NOT IN ('labeled', 'pending') THEN 0
                ELSE greatest(translated.lines, 1)
            END AS new_owned,
            s.state, s.flag, s.flag_kind, s.copies, s.origin_id, s.in_pool, s.in_owned
        FROM (FROM private.sentence WHERE NOT $is_purchase OR id IN (FROM touched)) s
        LEFT JOIN pooled USING (id)
        LEFT JOIN translated USING (id)
        LEFT JOIN held USING (id)
        LEFT JOIN elsewhere USING (id)
        LEFT JOIN rejected USING (id)
        LEFT JOIN bought USING (id)
        LEFT JOIN undecided USING (id)
        LEFT JOIN guarded USING (id)
    )
SELECT
    id, new_state AS state, why AS flag, new_kind AS flag_kind,
    new_copies::INTEGER AS copies, new_origin AS origin_id,
    new_pool::INTEGER AS in_pool, new_owned::INTEGER AS in_owned,
    (new_pool - flagged.in_pool)::INTEGER AS pool_change,
    (new_owned - flagged.in_owned)::INTEGER AS owned_change
FROM flagged
WHERE flagged.state IS DISTINCT FROM new_state
    OR flagged.flag IS DISTINCT FROM why OR flagged.flag_kind IS DISTINCT FROM new_kind
    OR flagged.origin_id IS DISTINCT FROM new_origin
    OR flagged.copies <> new_copies OR flagged.in_pool <> new_pool OR flagged.in_owned <> new_owned;

SELECT count(*) FILTER (pool_change <> 0 OR owned_change <> 0) AS moved, count(*) AS changed FROM changed;
