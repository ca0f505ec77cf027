-- What a further language has besides its copies of the first one's tables.

-- The columns of `sentence` that states/derive.sql works out.
CREATE TABLE private.sentence_state (
    id        INTEGER NOT NULL,
    state     VARCHAR,
    flag      VARCHAR,
    flag_kind VARCHAR,
    copies    INTEGER NOT NULL,
    origin_id INTEGER,
    in_pool   INTEGER NOT NULL,
    in_owned  INTEGER NOT NULL
);

INSERT INTO private.experiment (id, name) VALUES (0, 'live');
