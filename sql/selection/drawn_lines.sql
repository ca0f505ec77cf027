-- Lines to tell kinds of text by, as their distinct words and signs. Buying does not change them.
-- About $of_pool are an even draw from the pool; each of its $files largest files has $of_file or all.
WITH
    line AS (
        SELECT s.id, s.origin_id, o.role = 'labeled' AS is_labeled, s.id * 2654435761 % 4294967296 / 4294967296 AS lot
        FROM private.sentence s JOIN private.origin o ON o.id = s.origin_id
        WHERE s.state IN ('pool', 'pending', 'labeled') AND o.role IN ('pool', 'labeled')
    ),
    file AS (
        SELECT
            origin_id,
            if(is_labeled, $of_labeled, $of_pool) / sum(count(*)) OVER (PARTITION BY is_labeled) AS even,
            if(NOT is_labeled AND row_number() OVER (ORDER BY count(*) DESC, origin_id) <= $files, $of_file / count(*), 0) AS own
        FROM line GROUP BY origin_id, is_labeled
    )
SELECT
    l.origin_id, l.is_labeled, l.lot < f.even AS is_even, s.source,
    list_distinct(regexp_extract_all(lower(s.source), $token)) AS tokens
FROM line l JOIN file f USING (origin_id) JOIN private.sentence s USING (id)
WHERE l.lot < greatest(f.even, f.own)
ORDER BY l.id;
