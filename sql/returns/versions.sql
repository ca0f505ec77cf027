-- Each translation of the sentences in `wanted`, and each other row that came back for them.
SELECT
    t.sentence_id, t.target, t.origin_id, r.order_id, r.comment, r.problem,
    r.run, false AS is_unconfirmed, r.earlier_keys,
    if(private.is_current(t.sentence_id, t.version, t.copies, t.is_revised), 'current', 'earlier') AS status
FROM private.standing_translation t
LEFT JOIN private.returned_row r ON r.id = t.row_id
WHERE t.sentence_id IN (FROM wanted)
UNION ALL
SELECT sentence_id, target, origin_id, order_id, comment, problem, run, is_unconfirmed, NULL, status
FROM private.returned
WHERE status <> 'accepted' AND sentence_id IN (FROM wanted);
