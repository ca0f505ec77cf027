-- A model's translations of a set, without the lines that its scores leave out for being blank.
SELECT
    h.position, s.source, coalesce(h.hypothesis, '') AS hypothesis, t.target AS reference,
    s.private_kinds IS NOT NULL AS is_private
FROM private.test_hypothesis h
JOIN test_sets t ON t.name = h.test_set AND t.position = h.position AND t.sentence_id = h.sentence_id
JOIN private.sentence s ON s.id = h.sentence_id
WHERE h.model_id = $model AND h.test_set = $test_set AND (
    h.hypothesis <> '' OR NOT EXISTS (
        FROM private.quality
        WHERE model_id = $model AND test_set = $test_set AND contains(signature, '|lines:')
    )
)
ORDER BY h.position;
