DELETE FROM private.pool_line WHERE origin_id IN (FROM dropped);
DELETE FROM private.held_out_line WHERE origin_id IN (FROM dropped);
DELETE FROM private.translation WHERE origin_id IN (FROM dropped);
DELETE FROM private.returned_row WHERE origin_id IN (FROM dropped);
DELETE FROM private.term WHERE origin_id IN (FROM dropped);
DELETE FROM private.origin WHERE id IN (FROM dropped);

UPDATE private.selection l SET returned = false
WHERE experiment_id = 0 AND returned
    AND EXISTS (FROM private.pool_line p WHERE p.sentence_id = l.sentence_id)
    AND NOT EXISTS (
        FROM private.returned_row r
        WHERE r.order_id = l.order_id AND r.rank = l.rank AND r.status = 'accepted'
    );

UPDATE private.action SET undone_at = make_timestamp(epoch_us(now()))
WHERE id IN (SELECT unnest($actions::INTEGER[])) AND id NOT IN (SELECT action_id FROM private.origin);
