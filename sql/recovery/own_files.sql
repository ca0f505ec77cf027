-- The files that only the saved database had get records with no lines, and so are named as lost.
CREATE OR REPLACE TEMP TABLE renumbered AS
SELECT * REPLACE (
    (SELECT coalesce(max(id), 0) FROM private.origin) + row_number() OVER (ORDER BY id) AS id,
    (SELECT max(id) FROM private.action) + dense_rank() OVER (ORDER BY action_id) AS action_id
)
FROM own_file;

INSERT INTO private.action (id, kind, summary)
SELECT action_id, any_value(kind), min(name) || ', in another copy of the project' FROM renumbered GROUP BY ALL;
INSERT INTO private.origin BY NAME
SELECT COLUMNS(lambda c: c IN (  -- an older format has no languages
    'id', 'action_id', 'role', 'name', 'path', 'target_path', 'source_digest', 'target_digest', 'language'
))
FROM renumbered;
