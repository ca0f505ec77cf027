-- The one place where an arm reads hidden references: those of what it has bought.
WITH
    owned AS (FROM private.arm_labeled($experiment, $iteration)),
    at_start AS (  -- private.labeled_pair as it stood then
        SELECT t.*
        FROM private.standing_translation t
        JOIN private.origin o ON o.id = t.origin_id
        WHERE o.action_id <= (SELECT action_id FROM private.start WHERE id = $start)
        QUALIFY private.is_current(sentence_id, version, copies, is_revised)
    ),
    translated AS (
        SELECT sentence_id, target, max(version) AS version
        FROM at_start JOIN owned USING (sentence_id) WHERE NOT bought GROUP BY ALL
        UNION ALL
        SELECT sentence_id, reference, 0
        FROM private.hidden_reference JOIN owned USING (sentence_id) WHERE bought
    )
SELECT s.source, t.target
FROM translated t JOIN private.sentence s ON s.id = t.sentence_id
ORDER BY s.id, t.version;
