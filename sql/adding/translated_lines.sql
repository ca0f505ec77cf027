-- The lines of a pool's file that became labeled text are its lines all the same: another target
-- language has yet to buy them.
INSERT INTO private.pool_line (origin_id, position, line, document, note, sentence_id)
SELECT pool.id, s.position, s.line, s.document, s.note, i.sentence_id
FROM staged s
JOIN incoming i USING (row)
JOIN private.origin owned ON owned.id = i.origin_id AND owned.role = 'labeled'
JOIN private.origin pool ON pool.path = owned.path AND pool.role = 'pool' AND pool.id IN $origins
ORDER BY row;
