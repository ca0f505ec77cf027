-- Rows of the view `sentences` with ids from $low to $high. The range is repeated on every table,
-- so that DuckDB reads only the blocks that hold it.
WITH
    translated AS (
        SELECT sentence_id AS id, arg_max(target, version) AS target
        FROM private.standing_translation
        WHERE sentence_id BETWEEN $low AND $high
        GROUP BY ALL
    ),
    held AS (
        SELECT sentence_id AS id, arg_min(reference, (origin_id::BIGINT << 32) + position) AS reference
        FROM private.held_out_line
        WHERE sentence_id BETWEEN $low AND $high AND reference <> ''
        GROUP BY ALL
    ),
    found AS (
        SELECT id, source, coalesce(target, reference) AS shown, state, flag, words, copies, origin_id
        FROM private.sentence
        LEFT JOIN translated USING (id)
        LEFT JOIN held USING (id)
        WHERE id BETWEEN $low AND $high
            AND coalesce(state = $state::VARCHAR, state <> 'elsewhere')
            AND ($search = '' OR contains(lower(source), lower($search))
                OR contains(lower(shown), lower($search)) OR contains(lower(flag), lower($search)))
        ORDER BY id * $direction
        LIMIT $limit
    )
SELECT f.id, source, shown AS target, state, flag, words, copies, o.name AS origin
FROM found f
LEFT JOIN private.origin o ON o.id = f.origin_id
ORDER BY f.id;
