-- A correction remembers what it corrected, which must not overwrite it when it is imported again.
UPDATE private.returned_row r SET earlier_keys = list_concat(r.earlier_keys, corrected.keys)
FROM (
    SELECT later.id, list(md5(t.target)) AS keys
    FROM private.translation t JOIN private.returned_row later USING (sentence_id)
    WHERE t.origin_id IN (FROM dropped) AND later.origin_id NOT IN (FROM dropped) AND later.id > t.row_id
    GROUP BY ALL
) corrected
WHERE corrected.id = r.id;

DELETE FROM private.pool_line WHERE origin_id IN (FROM dropped);
DELETE FROM private.held_out_line WHERE origin_id IN (FROM dropped);
DELETE FROM private.translation WHERE origin_id IN (FROM dropped);
DELETE FROM private.returned_row WHERE origin_id IN (FROM dropped);
DELETE FROM private.term WHERE origin_id IN (FROM dropped);
DELETE FROM private.personal_sentence WHERE origin_id IN (FROM dropped);
DELETE FROM private.person_word WHERE origin_id IN (FROM dropped);
DELETE FROM private.origin WHERE id IN (FROM dropped);

-- An undo takes a delivery off the bill. A removal deletes its text, and what was owed is still owed.
UPDATE private.selection l SET returned = $is_removal, is_erased = $is_removal
WHERE experiment_id = 0 AND returned AND NOT is_erased
    AND NOT EXISTS (
        FROM private.returned_row r
        WHERE r.order_id = l.order_id AND r.rank = l.rank AND r.status = 'accepted'
    );

UPDATE private.action SET undone_at = make_timestamp(epoch_us(now()))
WHERE id IN (SELECT unnest($actions::INTEGER[])) AND id NOT IN (SELECT action_id FROM private.origin);
