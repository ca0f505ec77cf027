-- The document and the file where each sentence in `chosen` first stood.
-- A file with any text about people keeps its names to itself: they may be somebody's.
SELECT p.sentence_id AS id, p.document, o.name AS origin
FROM private.current_line p
JOIN private.origin o ON o.id = p.origin_id
WHERE p.sentence_id IN (FROM chosen) AND o.id NOT IN (SELECT origin_id FROM private.about_people)
QUALIFY row_number() OVER (PARTITION BY p.sentence_id ORDER BY (o.language <> private.language()) IS TRUE, o.id, p.position) = 1;
