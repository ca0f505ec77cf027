-- Static Sentence Sorting: Zeng et al. (2019), equation 10.
--
-- The first query gives #(s|U) of each n-gram s that is not in L. The second reads `sums`, which has
-- their sum over the multiset n-gram(x).

SELECT id, pool FROM counts WHERE labeled = 0 AND pool > 0;

SELECT pool / greatest(tokens, 1) AS score  -- psi, with |x| in tokens
FROM sums JOIN private.sentence_ngrams USING (sentence_id)
ORDER BY sentence_id;
