-- The sentences on either side of each one in `chosen`, where it first stood. Text about
-- people neither gets nor gives any: harmless lines, read together, may tell who is meant.
WITH place AS (
    SELECT sentence_id, origin_id, position, document
    FROM private.current_line
    WHERE sentence_id IN (FROM chosen) AND sentence_id NOT IN (SELECT sentence_id FROM private.about_people)
    QUALIFY row_number() OVER (PARTITION BY sentence_id ORDER BY origin_id, position) = 1
)
SELECT
    place.sentence_id AS id,
    any_value(s.source) FILTER (step = -1) AS before,
    any_value(s.source) FILTER (step = 1) AS after
FROM place
CROSS JOIN (VALUES (-1), (1)) steps (step)
JOIN private.pool_line p
    ON p.origin_id = place.origin_id AND p.position = place.position + step
    AND p.document IS NOT DISTINCT FROM place.document
JOIN private.sentence s ON s.id = p.sentence_id
WHERE s.banned IS NULL AND NOT private.is_withheld(s.private_kinds, s.public_kinds)
    AND s.id NOT IN (SELECT id FROM private.test_text)
    AND s.id NOT IN (SELECT sentence_id FROM private.about_people)
GROUP BY ALL;
