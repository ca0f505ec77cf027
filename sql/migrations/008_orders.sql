-- Orders, their prices, and every row that came back.

-- One vendor's part of one live batch. Its prices are fixed when it is made.
CREATE TABLE private.purchase_order (
    id                INTEGER NOT NULL,
    reference         VARCHAR NOT NULL,  -- such as ORD7-9F2C; exported files carry it
    batch             INTEGER NOT NULL,
    vendor            VARCHAR,
    rate              DECIMAL(18, 6),
    bands             VARCHAR NOT NULL DEFAULT '{}',  -- JSON: from a match upward, a share of the rate
    minimum           DECIMAL(18, 6),
    post_editing_rate DECIMAL(18, 6),
    is_post_editing   BOOLEAN NOT NULL DEFAULT false,  -- it went out with drafts, at that rate
    due               DATE,
    instructions      VARCHAR,
    vendor_reference  VARCHAR,
    invoiced          DECIMAL(18, 6),
    cancelled_at      TIMESTAMP
);

INSERT INTO private.purchase_order (id, reference, batch, vendor, rate, cancelled_at)
SELECT id, 'ORD' || id || '-' || upper(md5(id || created_at::VARCHAR)[:4]), batch, vendor, rate, cancelled_at
FROM (
    SELECT
        row_number() OVER (ORDER BY l.batch, min(l.rank)) AS id, l.batch, l.vendor, l.rate, b.created_at,
        CASE WHEN bool_or(l.struck = 'cancelled' AND NOT l.returned) THEN b.cancelled_at END AS cancelled_at
    FROM private.selection l
    JOIN private.batch b ON b.experiment_id = 0 AND b.number = l.batch
    WHERE l.experiment_id = 0
    GROUP BY l.batch, l.vendor, l.rate, b.created_at, b.cancelled_at
);

CREATE OR REPLACE TABLE private.selection AS
SELECT
    l.* EXCLUDE (vendor, rate),
    o.id::INTEGER AS order_id,        -- null in a simulation
    NULL::TINYINT AS memory_match,    -- its best match in the labeled text, when it was picked
    NULL::TINYINT AS match,           -- that, or a better one among its order's earlier rows
    0::TINYINT AS band,               -- the lowest match of its price band
    1::DECIMAL(7, 6) AS share,        -- of the rate
    NULL::VARCHAR AS draft            -- the machine translation that went out with it
FROM private.selection l
LEFT JOIN private.purchase_order o
    ON l.experiment_id = 0 AND o.batch = l.batch
    AND o.vendor IS NOT DISTINCT FROM l.vendor AND o.rate IS NOT DISTINCT FROM l.rate
ORDER BY l.experiment_id, l.batch, l.rank;
ALTER TABLE private.selection ALTER band SET DEFAULT 0;
ALTER TABLE private.selection ALTER share SET DEFAULT 1;

-- Only an accepted row has a row in private.translation as well.
CREATE TABLE private.returned_row (
    id          INTEGER NOT NULL,
    origin_id   INTEGER NOT NULL,
    line        INTEGER,           -- in the file
    sentence_id INTEGER,
    order_id    INTEGER,           -- null for a correction of text that was never bought
    rank        INTEGER,           -- in the order's batch
    vendor      VARCHAR,
    target      VARCHAR,
    comment     VARCHAR,
    problem     VARCHAR,
    run         INTEGER,           -- the first line of the shifted rows that it is one of
    status      VARCHAR NOT NULL,  -- accepted, held, refused; skipped if there is nothing to accept
    decided_at  TIMESTAMP          -- when the user accepted or refused it
);

ALTER TABLE private.translation ADD COLUMN row_id INTEGER;

INSERT INTO private.returned_row (id, origin_id, sentence_id, order_id, rank, vendor, target, status)
SELECT
    row_number() OVER (ORDER BY t.origin_id, t.sentence_id, t.version),
    t.origin_id, t.sentence_id, l.order_id, l.rank, t.vendor, t.target, 'accepted'
FROM private.translation t
LEFT JOIN (
    SELECT batch, sentence_id, arg_max(order_id, rank) AS order_id, max(rank) AS rank
    FROM private.selection WHERE experiment_id = 0 AND returned GROUP BY ALL
) l USING (batch, sentence_id)
WHERE t.copies = 0;

UPDATE private.translation t SET row_id = numbered.id
FROM (
    SELECT sentence_id, version, row_number() OVER (ORDER BY origin_id, sentence_id, version) AS id
    FROM private.translation WHERE copies = 0
) numbered
WHERE numbered.sentence_id = t.sentence_id AND numbered.version = t.version;
