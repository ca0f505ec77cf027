-- For each new pick of a live batch: the commonest words and phrases that neither L nor an earlier pick has.
-- Run it before the counts take the picks in.
WITH
    firsts AS MATERIALIZED (
        SELECT id, min(rank) AS rank
        FROM (SELECT rank, unnest(ngrams) AS id FROM private.sentence_ngrams JOIN picks USING (sentence_id))
        GROUP BY id
    ),
    -- No signs or numbers, nor the lone letter that is left of "file(s)".
    word AS MATERIALIZED (
        SELECT id, text, regexp_full_match(text, '[A-Za-z]') AS is_letter
        FROM private.token WHERE regexp_full_match(text, '\pL[\pL\pM-]*')
        UNION ALL SELECT -1, NULL, false
    ),
    -- Materialized in turn, so that the planner narrows the large tables before it joins the words.
    unseen AS MATERIALIZED (
        SELECT id, rank, pool FROM private.ngram_count JOIN firsts USING (id) WHERE labeled = 0
    ),
    grams AS MATERIALIZED (FROM private.ngram JOIN unseen USING (id)),
    spelt AS (
        SELECT
            rank,
            max_by(
                {'ngram': concat_ws(' ', a.text, b.text, c.text), 'pool': pool}, (pool::BIGINT << 32) - g.id, 5
            ) AS new_ngrams
        FROM grams g
        JOIN word a ON a.id = g.first
        JOIN word b ON b.id = g.second
        JOIN word c ON c.id = g.third
        WHERE NOT (a.is_letter AND g.second < 0)
        GROUP BY rank
    )
UPDATE private.selection l
SET new_ngrams = spelt.new_ngrams
FROM spelt JOIN picks USING (rank)
WHERE l.experiment_id = 0 AND l.batch = $batch AND l.sentence_id = picks.sentence_id AND l.struck IS NULL;
