-- What each live batch is made of: its main files, and the commonest n-grams that it brought first.
WITH
    line AS (
        SELECT l.batch, l.words, l.new_ngrams, o.name AS origin
        FROM private.ledger l
        JOIN private.sentence s ON s.id = l.sentence_id
        JOIN private.origin o ON o.id = s.origin_id
        WHERE l.experiment_id = 0 AND l.bought AND NOT private.is_withheld(s.private_kinds, s.public_kinds)
    ),
    origin AS (
        SELECT batch, origin, sum(words) / sum(sum(words)) OVER (PARTITION BY batch) AS share
        FROM line GROUP BY batch, origin
    ),
    origins AS (
        SELECT batch, list(format('{} {:.0f}%', origin, 100 * share) ORDER BY share DESC, origin)[:3] AS origins
        FROM origin GROUP BY batch
    ),
    ngrams AS (  -- long ones first, or the list would be "the", "of" and "to"
        SELECT batch, list(ngram ORDER BY length(ngram) < 10, pool DESC, ngram)[:10] AS new_ngrams
        FROM (SELECT batch, unnest(new_ngrams, recursive := true) FROM line)
        WHERE regexp_full_match(ngram, '[\pL\pM ]{2,}')
        GROUP BY batch
    )
SELECT
    b.batch, b.state, b.strategy, b.test_set, b.aim, b.on_aim,
    array_to_string(origins, ', ') AS origins,
    CASE WHEN b.test_set IS NULL THEN array_to_string(new_ngrams, ' · ') END AS new_ngrams
FROM batches b LEFT JOIN origins USING (batch) LEFT JOIN ngrams USING (batch)
WHERE b.experiment = 'live';
