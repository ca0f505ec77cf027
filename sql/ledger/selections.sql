-- A page of a batch, with what explains each pick: its new n-grams, its nearest labeled sentence if
-- an embedder chose it, and the model's translation if a model did.
SELECT
    l.rank, l.sentence_id, l.source, l.target, l.score, l.words, l.cost, l.state, l.vendor,
    l.new_ngrams, l.origin, l.on_aim, l.order_reference, l.match, s.copies,
    nearest.source AS nearest, n.cosine::DOUBLE AS nearest_cosine, h.hypothesis
FROM (
    FROM selections WHERE experiment = $experiment AND batch = $batch
    ORDER BY rank LIMIT $limit OFFSET $offset
) l
JOIN private.experiment e ON e.name = l.experiment
JOIN private.batch b ON b.experiment_id = e.id AND b.number = l.batch
LEFT JOIN private.sentence s ON s.id = l.sentence_id
LEFT JOIN private.embedder m ON m.key = b.embedder
LEFT JOIN private.neighbour n
    ON n.experiment_id = e.id AND n.embedder_id = m.id AND n.sentence_id = l.sentence_id
    AND n.nearest_id >= 0
LEFT JOIN private.sentence nearest ON nearest.id = n.nearest_id
LEFT JOIN private.pool_hypothesis h ON h.model_id = b.model_id AND h.sentence_id = l.sentence_id
ORDER BY l.rank;
