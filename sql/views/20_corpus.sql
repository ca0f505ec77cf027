CREATE OR REPLACE VIEW sentences AS
SELECT
    s.id, s.source, coalesce(t.target, h.reference) AS target,
    s.state, s.flag, s.words, s.copies, o.name AS origin, s.topic, s.private_kinds, s.context
FROM private.sentence s
LEFT JOIN private.latest_translation t ON t.sentence_id = s.id
LEFT JOIN (
    SELECT sentence_id, arg_min(reference, (origin_id::BIGINT << 32) + position) AS reference
    FROM private.held_out_line
    WHERE reference <> ''
    GROUP BY sentence_id
) h ON h.sentence_id = s.id
LEFT JOIN private.origin o ON o.id = s.origin_id
WHERE s.state <> 'elsewhere';  -- only another language has it

CREATE OR REPLACE VIEW pool_lines AS
SELECT p.sentence_id, o.name AS origin, p.document, p.position, p.line
FROM private.current_line p
JOIN private.origin o ON o.id = p.origin_id;

CREATE OR REPLACE VIEW translations AS
SELECT
    t.sentence_id, t.target, t.version, t.vendor, o.name AS origin,
    coalesce(r.decided_at, a.created_at) AS imported_at, t.batch, r.comment
FROM private.translation t
JOIN private.origin o ON o.id = t.origin_id
JOIN private.action a ON a.id = o.action_id
LEFT JOIN private.returned_row r ON r.id = t.row_id;

CREATE OR REPLACE VIEW test_sets AS
SELECT
    h.name, h.kind,
    row_number() OVER (PARTITION BY h.name ORDER BY h.part, h.position) AS position,
    h.sentence_id, coalesce(s.source, '') AS source, h.reference AS target,
    coalesce(h.other_references, []) AS other_targets
FROM private.held_out h
LEFT JOIN private.sentence s ON s.id = h.sentence_id;

CREATE OR REPLACE VIEW ngram_counts AS
SELECT
    concat_ws(' ', a.text, b.text, c.text) AS ngram,
    1 + (g.second >= 0)::INTEGER + (g.third >= 0)::INTEGER AS n,
    k.pool,
    k.labeled
FROM private.ngram_count k
JOIN private.ngram g USING (id)
JOIN private.token a ON a.id = g.first
LEFT JOIN private.token b ON b.id = g.second
LEFT JOIN private.token c ON c.id = g.third
WHERE k.pool > 0 OR k.labeled > 0;

-- Shares are of the words of all the pool and of all the labeled text.
CREATE OR REPLACE VIEW topics AS
WITH sizes AS (
    SELECT
        topic,
        count(*) FILTER (state = 'pool') AS sentences,
        coalesce(sum(words) FILTER (state = 'pool'), 0)::BIGINT AS pool_words,
        coalesce(sum(words) FILTER (state = 'labeled'), 0) AS labeled_words
    FROM private.sentence GROUP BY topic
),
shares AS (
    SELECT
        * EXCLUDE (labeled_words),
        pool_words / greatest(sum(pool_words) OVER (), 1) AS pool_share,
        labeled_words / greatest(sum(labeled_words) OVER (), 1) AS labeled_share
    FROM sizes
)
SELECT t.id AS topic, t.words, shares.* EXCLUDE (topic)
FROM private.topic t JOIN shares ON shares.topic = t.id;
