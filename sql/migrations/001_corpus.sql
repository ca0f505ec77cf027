-- Text, n-grams, experiments and the ledger.
--
-- The large tables have no keys or indexes: they are written in bulk and joined by hashing, and an
-- index would cost more memory than the table. Times are UTC.

-- One row. Ids of sentences are never reused, so the counter outlives deleted rows.
CREATE TABLE private.project (
    next_sentence_id INTEGER NOT NULL,
    source           VARCHAR,  -- what the stored tokens were made with; null before the first text
    case_fold        BOOLEAN
);
INSERT INTO private.project VALUES (1, NULL, NULL);

CREATE TABLE private.action (
    id         INTEGER PRIMARY KEY,
    kind       VARCHAR NOT NULL,
    summary    VARCHAR NOT NULL,
    created_at TIMESTAMP NOT NULL DEFAULT make_timestamp(epoch_us(now())),
    undone_at  TIMESTAMP
);

-- A file that an action read, or a part of one.
CREATE TABLE private.origin (
    id            INTEGER NOT NULL,
    action_id     INTEGER NOT NULL,
    role          VARCHAR NOT NULL,  -- pool, labeled, dev, test, return
    set_name      VARCHAR,           -- dev and test only
    name          VARCHAR NOT NULL,
    path          VARCHAR,
    target_path   VARCHAR,           -- the second of two aligned files
    source_digest VARCHAR,           -- of the cleaned text, so a re-saved file is recognised
    target_digest VARCHAR
);

CREATE TABLE private.sentence (
    id        INTEGER NOT NULL,
    source    VARCHAR NOT NULL,
    words     INTEGER NOT NULL,
    loose_key UBIGINT NOT NULL,
    near_key  UBIGINT NOT NULL,
    junk      VARCHAR,  -- why corpusal would not buy it
    banned    VARCHAR,  -- why the user would not use it
    -- The rest follows from the other tables; states/settle.sql keeps it so.
    state     VARCHAR,
    flag      VARCHAR,
    copies    INTEGER NOT NULL DEFAULT 0,
    origin_id INTEGER,
    in_pool   INTEGER NOT NULL DEFAULT 0,  -- how many times it counts in U
    in_owned  INTEGER NOT NULL DEFAULT 0   -- and in L, where pending text counts too
);

CREATE TABLE private.pool_line (
    origin_id   INTEGER NOT NULL,
    position    INTEGER NOT NULL,  -- among the sentences of the file
    line        INTEGER NOT NULL,
    document    VARCHAR,
    sentence_id INTEGER NOT NULL,
    reference   VARCHAR            -- hidden from strategies
);

CREATE TABLE private.translation (
    sentence_id INTEGER NOT NULL,
    version     INTEGER NOT NULL,
    target      VARCHAR NOT NULL,
    origin_id   INTEGER NOT NULL,
    copies      INTEGER NOT NULL,  -- lines of an added file; 0 for a return
    batch       INTEGER,           -- the live batch that paid for it
    vendor      VARCHAR
);

-- A line of a dev or test set. The sentence is null for a blank source line.
CREATE TABLE private.held_out_line (
    origin_id   INTEGER NOT NULL,
    position    INTEGER NOT NULL,
    sentence_id INTEGER,
    reference   VARCHAR NOT NULL
);

CREATE TABLE private.token (id INTEGER NOT NULL, text VARCHAR NOT NULL);

-- Token ids; -1 past the end of a unigram or bigram.
CREATE TABLE private.ngram (
    id INTEGER NOT NULL, first INTEGER NOT NULL, second INTEGER NOT NULL, third INTEGER NOT NULL
);

CREATE TABLE private.sentence_ngrams (
    sentence_id INTEGER NOT NULL,
    tokens      INTEGER NOT NULL,
    ngrams      INTEGER[] NOT NULL  -- a multiset
);

-- #(s|U) and #(s|L) of the live experiment.
CREATE TABLE private.ngram_count (id INTEGER NOT NULL, pool INTEGER NOT NULL, labeled INTEGER NOT NULL);

-- The L and U that a simulation froze, shared by its arms.
CREATE TABLE private.start (
    id        INTEGER PRIMARY KEY,
    action_id INTEGER NOT NULL  -- the latest action then: it and earlier ones cannot be undone
);
CREATE TABLE private.start_sentence (
    start_id    INTEGER NOT NULL,
    sentence_id INTEGER NOT NULL,
    in_pool     INTEGER NOT NULL,
    in_owned    INTEGER NOT NULL
);

CREATE TABLE private.experiment (
    id         INTEGER PRIMARY KEY,
    name       VARCHAR NOT NULL,
    strategy   VARCHAR,
    seed       BIGINT,
    start_id   INTEGER,                    -- null for live
    revision   BIGINT NOT NULL DEFAULT 0,  -- moves whenever its L or U does
    created_at TIMESTAMP NOT NULL DEFAULT make_timestamp(epoch_us(now()))
);
INSERT INTO private.experiment (id, name) VALUES (0, 'live');

CREATE TABLE private.score_run (
    id            INTEGER NOT NULL,
    experiment_id INTEGER NOT NULL,
    iteration     INTEGER NOT NULL,
    strategy      VARCHAR NOT NULL,
    signature     VARCHAR NOT NULL,
    revision      BIGINT            -- null for scores made elsewhere, which do not go stale
);
CREATE TABLE private.score (
    run_id INTEGER NOT NULL, sentence_id INTEGER NOT NULL, score DOUBLE NOT NULL
);

CREATE TABLE private.batch (
    experiment_id INTEGER NOT NULL,
    number        INTEGER NOT NULL,  -- from 1; its iteration is one less
    strategy      VARCHAR NOT NULL,
    signature     VARCHAR NOT NULL,
    request       VARCHAR NOT NULL,  -- JSON: all that a refill needs to choose in the same way
    test_set      VARCHAR,           -- the test set that it buys, if not training data
    rate          DECIMAL(18, 6),
    created_at    TIMESTAMP NOT NULL DEFAULT make_timestamp(epoch_us(now())),
    cancelled_at  TIMESTAMP
);

CREATE TABLE private.selection (
    experiment_id INTEGER NOT NULL,
    batch         INTEGER NOT NULL,
    rank          INTEGER NOT NULL,
    sentence_id   INTEGER NOT NULL,
    score         DOUBLE NOT NULL,
    words         INTEGER NOT NULL,
    new_ngrams    STRUCT(ngram VARCHAR, pool INTEGER)[],
    vendor        VARCHAR,
    rate          DECIMAL(18, 6),
    sent_at       TIMESTAMP,
    struck        VARCHAR,           -- rejected, cancelled, withdrawn
    returned      BOOLEAN NOT NULL   -- outranks struck: a late translation is still taken
);
