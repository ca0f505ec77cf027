-- Models, their output and quality, and simulations.

-- A model is stored once, however many experiments reach it.
CREATE TABLE private.model (
    id         INTEGER PRIMARY KEY,
    key        VARCHAR NOT NULL,  -- a digest of all that shaped it
    data_key   VARCHAR NOT NULL,  -- of its pairs and dev set alone
    engine     VARCHAR NOT NULL,  -- or the name of a system that ran elsewhere
    folder     VARCHAR,           -- within the project; null for such a system
    seed       BIGINT,
    pairs      BIGINT NOT NULL,
    settings   VARCHAR NOT NULL,  -- JSON
    figures    VARCHAR NOT NULL,  -- JSON
    reverse_id INTEGER,           -- the model trained on the same pairs, flipped
    created_at TIMESTAMP NOT NULL DEFAULT make_timestamp(epoch_us(now()))
);
CREATE SEQUENCE private.model_id;

CREATE TABLE private.experiment_model (
    experiment_id    INTEGER NOT NULL,
    model_id         INTEGER NOT NULL,
    iteration        INTEGER NOT NULL,
    sentences_bought BIGINT NOT NULL,  -- and returned, when it was trained
    words_bought     BIGINT NOT NULL,
    in_use           BOOLEAN NOT NULL,
    chosen           BOOLEAN NOT NULL  -- by `model use`, since the last training
);

CREATE TABLE private.pool_hypothesis (
    model_id    INTEGER NOT NULL,
    decoding    VARCHAR NOT NULL,  -- options, such as the beam, that are no part of the model
    sentence_id INTEGER NOT NULL,
    hypothesis  VARCHAR NOT NULL,
    lc DOUBLE, nse DOUBLE, cs DOUBLE, rttl DOUBLE
);

CREATE TABLE private.test_hypothesis (
    model_id    INTEGER NOT NULL,
    test_set    VARCHAR NOT NULL,
    position    INTEGER NOT NULL,
    sentence_id INTEGER,
    hypothesis  VARCHAR NOT NULL
);

CREATE TABLE private.quality (
    model_id   INTEGER NOT NULL,
    decoding   VARCHAR NOT NULL,
    test_set   VARCHAR NOT NULL,
    set_digest VARCHAR NOT NULL,  -- a set can grow, or be replaced under its name
    metric     VARCHAR NOT NULL,
    value      DOUBLE NOT NULL,
    low        DOUBLE NOT NULL,
    high       DOUBLE NOT NULL,
    signature  VARCHAR NOT NULL,
    resampled  DOUBLE[] NOT NULL,  -- its bootstrap draws
    created_at TIMESTAMP NOT NULL DEFAULT make_timestamp(epoch_us(now()))
);

-- As quality, but of an arm's L itself.
CREATE TABLE private.coverage (
    experiment_id    INTEGER NOT NULL,
    iteration        INTEGER NOT NULL,
    pairs            BIGINT NOT NULL,
    sentences_bought BIGINT NOT NULL,
    words_bought     BIGINT NOT NULL,
    test_set         VARCHAR NOT NULL,
    set_digest       VARCHAR NOT NULL,
    metric           VARCHAR NOT NULL,
    value            DOUBLE NOT NULL,
    low              DOUBLE NOT NULL,
    high             DOUBLE NOT NULL,
    signature        VARCHAR NOT NULL,
    resampled        DOUBLE[] NOT NULL,
    created_at       TIMESTAMP NOT NULL DEFAULT make_timestamp(epoch_us(now()))
);

-- Its arms are the experiments with this start.
CREATE TABLE private.simulation (
    start_id INTEGER NOT NULL,
    name     VARCHAR NOT NULL,
    plan     VARCHAR NOT NULL,  -- JSON: what all its arms share
    revision BIGINT NOT NULL,   -- of live, when L and U were frozen
    finished BOOLEAN NOT NULL,  -- whether the latest run reached its end
    labeled  BIGINT NOT NULL,   -- sentences at the start
    pool     BIGINT NOT NULL
);

CREATE TABLE private.arm (
    experiment_id INTEGER NOT NULL,
    request       VARCHAR NOT NULL  -- JSON: how it chooses, with every setting spelt out
);
