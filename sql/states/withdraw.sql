-- What has not been sent yet, and is now owned, held out or excluded, must not be paid for.
UPDATE private.selection l
SET struck = 'withdrawn'
FROM private.sentence s
WHERE s.id = l.sentence_id
    -- A sentence of a test batch stays pending when it gets a translation from elsewhere.
    AND (s.state <> 'pending' OR s.id IN (SELECT sentence_id FROM private.standing_translation))
    AND l.experiment_id = 0 AND l.sent_at IS NULL AND l.struck IS NULL AND NOT l.returned;
