-- The files just added as $origins take the place of what was left of them after `recover`.
CREATE OR REPLACE TEMP TABLE replaced AS
SELECT lost.id, lost.action_id, lost.set_name, lost.replaces,
    fresh.id AS fresh_id, lost.role = fresh.role AS is_same_part
FROM private.origin lost
JOIN private.origin fresh ON lost.source_digest = 'lost:' || fresh.source_digest
WHERE list_contains($origins, fresh.id) AND (lost.role = fresh.role OR $is_corpus)
    AND coalesce(lost.language = fresh.language, true);

DELETE FROM private.pool_line
WHERE origin_id IN (SELECT id FROM replaced) AND sentence_id IN (SELECT sentence_id FROM incoming);
DELETE FROM private.translation
WHERE origin_id IN (SELECT id FROM replaced) AND sentence_id IN (SELECT sentence_id FROM incoming);
DELETE FROM private.held_out_line WHERE origin_id IN (SELECT id FROM replaced);

-- A return that corrected the file's translation still does.
UPDATE private.translation t SET version = later.version - 1
FROM (
    SELECT r.fresh_id, paid.sentence_id, min(paid.version) AS version
    FROM private.translation paid JOIN replaced r ON r.is_same_part AND paid.origin_id > r.id
    WHERE paid.copies = 0
    GROUP BY ALL
) later
WHERE t.origin_id = later.fresh_id AND t.sentence_id = later.sentence_id;

UPDATE private.origin o SET set_name = r.set_name
FROM replaced r WHERE o.id = r.fresh_id AND r.is_same_part AND r.set_name IS NOT NULL;

UPDATE private.origin o SET replaces = list_concat(o.replaces, r.replaces)
FROM replaced r WHERE o.id = r.fresh_id AND r.replaces IS NOT NULL;
UPDATE private.origin o SET is_personal = lost.is_personal
FROM replaced r JOIN private.origin lost ON lost.id = r.id WHERE o.id = r.fresh_id;
DELETE FROM private.person_word WHERE origin_id IN (SELECT id FROM replaced);

-- Masked copies are in no file, so their lines stay.
UPDATE private.origin SET source_digest = NULL, set_name = NULL WHERE id IN (SELECT id FROM replaced);
DELETE FROM private.origin
WHERE id IN (SELECT id FROM replaced)
    AND id NOT IN (SELECT origin_id FROM private.pool_line UNION ALL SELECT origin_id FROM every.translation);
DELETE FROM private.personal_sentence WHERE origin_id NOT IN (SELECT id FROM private.origin);
UPDATE private.action SET undone_at = make_timestamp(epoch_us(now()))
WHERE id IN (SELECT action_id FROM replaced) AND id NOT IN (SELECT action_id FROM private.origin);
