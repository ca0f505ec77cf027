-- Density Weighted Diversity: Zeng et al. (2019), equations 7 to 9.
--
-- The first query gives the terms of each n-gram s. The second reads `sums`, which has each term's
-- sum over the multiset n-gram(x), and that multiset's `size`.

SELECT
    id,
    -- #(s|U) e^(-lambda #(s|L)), in whole multiples of 2^-32, so that equal sums tie in any order
    round(pool * exp(-$lambda::DOUBLE * labeled) * 2 ** 32) / 2 ** 32 AS density,
    labeled = 0 AS unseen  -- I(s not in n-gram(L))
FROM counts
WHERE pool > 0;

WITH
    pool_ngrams AS (  -- |n-gram(U)|
        SELECT sum(pool)::DOUBLE AS size FROM counts
    ),
    alpha AS (  -- equation 7
        SELECT sums.*, density / (sums.size * pool_ngrams.size) AS alpha FROM sums, pool_ngrams
    ),
    beta AS (  -- equation 8
        SELECT *, unseen / size AS beta FROM alpha
    )
SELECT  -- equation 9
    CASE WHEN unseen > 0 THEN alpha * beta / ($k::DOUBLE * alpha + beta) ELSE 0 END AS score
FROM beta
ORDER BY sentence_id;
