-- Mark the files that lack lines, and keep the sentences that would go with those lines.
-- It runs on the format of the damaged file, so it uses only what every format has.
-- `cut` has the origins whose tables lack rows, `supplying` those that have any rows, and
-- `in_ledger` the sentences that were ordered or came back.
CREATE OR REPLACE TEMP TABLE any_line AS
SELECT origin_id, sentence_id, 'pool' AS role FROM private.pool_line
UNION ALL
SELECT origin_id, sentence_id, if(copies > 0, 'labeled', 'return') FROM every.translation
UNION ALL
SELECT origin_id, sentence_id, 'test' FROM every.held_out_line;

-- Without a second copy, the record of a file may be lost while its lines are not.
INSERT INTO private.origin (id, action_id, role, set_name, name)
SELECT origin_id, 0, min(role), if(min(role) = 'test', 'recovered-' || origin_id, NULL), 'recovered-' || origin_id
FROM (SELECT origin_id, role FROM any_line UNION ALL SELECT origin_id, 'return' FROM supplying)
WHERE origin_id NOT IN (SELECT id FROM private.origin)
GROUP BY origin_id;

CREATE OR REPLACE TEMP TABLE short AS
SELECT * FROM private.origin
WHERE role <> 'return' AND (
    id IN (FROM cut)
    OR id NOT IN (FROM supplying)
    OR id IN (SELECT origin_id FROM any_line WHERE sentence_id NOT IN (SELECT id FROM private.sentence))
);

-- A digest that is marked no longer makes `add` say that it has the file. The parts of a corpus share one.
UPDATE private.origin o SET source_digest = 'lost:' || coalesce(source_digest, '')
WHERE NOT starts_with(coalesce(source_digest, ''), 'lost:')
    AND (id IN (SELECT id FROM short) OR EXISTS (
        FROM short WHERE short.action_id = o.action_id AND short.source_digest = o.source_digest
    ));

-- Scores on a part of a set would pass for scores on the whole, so its lines are deleted next.
UPDATE private.origin SET set_name = NULL WHERE id IN (SELECT id FROM short);
DELETE FROM private.pool_line WHERE sentence_id NOT IN (SELECT id FROM private.sentence);

-- One line, numbered 0, stands in for the lost ones until the file is added again.
INSERT INTO private.pool_line (origin_id, position, line, sentence_id)
SELECT o.id, s.id, 0, s.id
FROM private.sentence s JOIN private.origin o ON o.id = s.origin_id
ANTI JOIN (
    SELECT sentence_id FROM private.pool_line
    UNION ALL SELECT sentence_id FROM every.translation WHERE copies > 0
    UNION ALL SELECT sentence_id FROM every.held_out_line WHERE origin_id NOT IN (SELECT id FROM short)
) supplied ON supplied.sentence_id = s.id
WHERE (o.role = 'pool' AND starts_with(o.source_digest, 'lost:')) OR s.id IN (FROM in_ledger)
    OR s.banned IS NOT NULL;
