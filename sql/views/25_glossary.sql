CREATE OR REPLACE VIEW glossary AS
SELECT t.source, t.target, o.name AS origin, t.position
FROM private.term t
JOIN private.origin o ON o.id = t.origin_id;
