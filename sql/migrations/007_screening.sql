-- Personal data, quoted test text, and removals. corpus/upgrading.py fills these in.

ALTER TABLE private.sentence ADD COLUMN private_kinds VARCHAR;  -- such as 'email, phone'
ALTER TABLE private.sentence ADD COLUMN public_kinds VARCHAR;   -- those that the user restored
ALTER TABLE private.project ADD COLUMN screened_with VARCHAR;   -- [private] of corpusal.toml, as JSON

-- The dev and test sentences that every sentence has been searched for, and what was found.
CREATE TABLE private.guarded (sentence_id INTEGER NOT NULL);
CREATE TABLE private.quotation (sentence_id INTEGER NOT NULL, guarded_id INTEGER NOT NULL);

CREATE TABLE private.removal (
    action_id  INTEGER NOT NULL,
    origin     VARCHAR NOT NULL,
    path       VARCHAR,
    sentences  BIGINT NOT NULL,
    still_held VARCHAR[] NOT NULL,  -- the models, snapshots and exports that have the text
    finished   BOOLEAN NOT NULL     -- whether the files have been cleared and rewritten
);
-- Any of the earlier ones may have been interrupted.
INSERT INTO private.removal
SELECT
    id, regexp_extract(summary, '^(.*): ', 1), NULL,
    coalesce(try_cast(replace(regexp_extract(summary, '([0-9,]+) sentences$', 1), ',', '') AS BIGINT), 0),
    [], false
FROM private.action WHERE kind = 'remove';
