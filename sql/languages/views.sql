-- A further language's sentences and counts, laid over the first one's.

CREATE OR REPLACE VIEW private.sentence AS
SELECT s.* REPLACE (
    own.state AS state, own.flag AS flag, own.flag_kind AS flag_kind, own.origin_id AS origin_id,
    coalesce(own.copies, 0) AS copies, coalesce(own.in_pool, 0) AS in_pool, coalesce(own.in_owned, 0) AS in_owned
)
FROM "private".sentence s LEFT JOIN private.sentence_state own ON own.id = s.id;

-- No counts are stored for it: most sentences count alike in all languages.
CREATE OR REPLACE VIEW private.ngram_count AS
WITH
    unlike AS (
        SELECT id, own.in_pool - s.in_pool AS pool, own.in_owned - s.in_owned AS labeled
        FROM "private".sentence s JOIN private.sentence_state own USING (id)
        WHERE own.in_pool <> s.in_pool OR own.in_owned <> s.in_owned
    ),
    difference AS (
        SELECT id, sum(pool)::INTEGER AS pool, sum(labeled)::INTEGER AS labeled
        FROM (
            SELECT unnest(g.ngrams) AS id, pool, labeled
            FROM private.sentence_ngrams g JOIN unlike ON unlike.id = g.sentence_id
        )
        GROUP BY id
    )
SELECT id, k.pool + coalesce(d.pool, 0) AS pool, k.labeled + coalesce(d.labeled, 0) AS labeled
FROM "private".ngram_count k LEFT JOIN difference d USING (id);
