-- For each new pick of a live batch: the commonest words and phrases that neither L nor an earlier pick has.
-- Run it before the counts take the picks in.
WITH
    firsts AS (
        SELECT id, arg_min(sentence_id, rank) AS sentence_id
        FROM (SELECT sentence_id, rank, unnest(ngrams) AS id FROM private.sentence_ngrams JOIN picks USING (sentence_id))
        GROUP BY id
    ),
    best AS (
        SELECT sentence_id, firsts.id, concat_ws(' ', a.text, b.text, c.text) AS ngram, pool
        FROM firsts
        JOIN private.ngram_count USING (id)
        JOIN private.ngram g USING (id)
        JOIN private.token a ON a.id = g.first
        LEFT JOIN private.token b ON b.id = g.second
        LEFT JOIN private.token c ON c.id = g.third
        -- No signs or numbers, nor the lone letter that is left of "file(s)".
        WHERE labeled = 0 AND regexp_full_match(ngram, '( ?\pL[\pL\pM-]*)+') AND NOT regexp_full_match(ngram, '[A-Za-z]')
        QUALIFY row_number() OVER (PARTITION BY sentence_id ORDER BY pool DESC, firsts.id) <= 5
    ),
    spelt AS (
        SELECT sentence_id, list({'ngram': ngram, 'pool': pool} ORDER BY pool DESC, id) AS new_ngrams
        FROM best GROUP BY sentence_id
    )
UPDATE private.selection l
SET new_ngrams = spelt.new_ngrams
FROM spelt
WHERE l.experiment_id = 0 AND l.batch = $batch AND l.sentence_id = spelt.sentence_id AND l.struck IS NULL;
