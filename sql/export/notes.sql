-- The different notes of each sentence in `chosen`, in the order of the files. Another language's
-- file may have its translators' remarks among them, so it gives none.
SELECT sentence_id AS id, note, sentence_id IN (SELECT sentence_id FROM private.about_people) AS is_personal
FROM private.current_line
WHERE sentence_id IN (FROM chosen) AND note <> '' AND origin_id NOT IN (FROM private.foreign_origin)
GROUP BY ALL
ORDER BY min((origin_id::BIGINT << 32) + position), note;
