-- What purchases aim at, and the pool's topics.

-- Stored once for each digest, and kept for the batches and simulations that used it.
CREATE TABLE private.aim (
    id          INTEGER PRIMARY KEY,
    digest      VARCHAR NOT NULL,
    kind        VARCHAR NOT NULL,  -- like, files, where, topics, dev
    description VARCHAR NOT NULL,
    condition   VARCHAR,           -- of `aim --where`, applied anew each time
    judged_below INTEGER NOT NULL  -- a sentence with a lower id is on aim only if it is a member
);
CREATE TABLE private.aim_line (
    aim_id INTEGER NOT NULL, position INTEGER NOT NULL, text VARCHAR NOT NULL, path VARCHAR
);
CREATE TABLE private.aim_member (aim_id INTEGER NOT NULL, sentence_id INTEGER NOT NULL);

ALTER TABLE private.project ADD COLUMN aim_id INTEGER;     -- what `corpusal aim` stored
ALTER TABLE private.simulation ADD COLUMN aim_id INTEGER;  -- the project's, at its start
ALTER TABLE private.batch ADD COLUMN aim_id INTEGER;
ALTER TABLE private.selection ADD COLUMN on_aim BOOLEAN;   -- null if its batch had no aim

-- A `--like` sample stood inside its batch's request.
CREATE TEMP TABLE liked AS
SELECT
    row_number() OVER (ORDER BY experiment_id, number) AS id, experiment_id, number,
    (request::JSON -> '$.request.sample')::VARCHAR[] AS sample
FROM private.batch
WHERE json_array_length(request, '$.request.sample') > 0;
INSERT INTO private.aim SELECT id, 'batch ' || id, 'like', 'a sample', NULL, 0 FROM liked;
INSERT INTO private.aim_line SELECT id, generate_subscripts(sample, 1), unnest(sample), NULL FROM liked;
UPDATE private.batch b SET aim_id = liked.id FROM liked
WHERE liked.experiment_id = b.experiment_id AND liked.number = b.number;
UPDATE private.batch SET request = json_merge_patch(request, '{"request": {"sample": null}}');

-- 0.9 was the default of `like_weight`, which is now unset by default.
UPDATE private.batch SET request = replace(request, '"like_weight":0.9}', '"like_weight":null}');
UPDATE private.arm SET request = replace(request, '"like_weight": 0.9}', '"like_weight": null}');

-- As `corpusal topics` last found them.
CREATE TABLE private.topic (id INTEGER NOT NULL, words VARCHAR[] NOT NULL, corpus VARCHAR NOT NULL);
ALTER TABLE private.sentence ADD COLUMN topic INTEGER;
