-- The text and the latest translation of each `match_id` in `found`.
SELECT f.id, f.match, f.match_id, s.source AS match_source, arg_max(t.target, t.version) AS match_target
FROM found f
JOIN private.sentence s ON s.id = f.match_id
JOIN private.standing_translation t ON t.sentence_id = s.id
GROUP BY ALL;
