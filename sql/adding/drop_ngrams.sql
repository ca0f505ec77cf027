-- Take the n-grams of the sentences in `chosen` out of the counts, and forget them.
UPDATE private.ngram_count AS counts
SET pool = counts.pool - gone.pool, labeled = counts.labeled - gone.labeled
FROM (
    SELECT id, sum(in_pool) AS pool, sum(in_owned) AS labeled
    FROM (
        SELECT unnest(g.ngrams) AS id, s.in_pool, s.in_owned
        FROM private.sentence_ngrams g JOIN private.sentence s ON s.id = g.sentence_id
        WHERE g.sentence_id IN (FROM chosen)
    )
    GROUP BY id
) gone
WHERE counts.id = gone.id;

DELETE FROM private.sentence_ngrams WHERE sentence_id IN (FROM chosen);
UPDATE private.sentence SET in_pool = 0, in_owned = 0 WHERE id IN (FROM chosen);
