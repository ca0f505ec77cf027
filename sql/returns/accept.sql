-- Make translations of the returned rows whose ids are in `accepted`, and bill their lines.
INSERT INTO private.translation BY NAME
SELECT
    r.sentence_id, r.target, r.origin_id, 0 AS copies, o.batch, r.vendor, r.id AS row_id,
    coalesce(earlier.version, 0) + row_number() OVER (PARTITION BY r.sentence_id ORDER BY r.id) AS version
FROM private.returned_row r
LEFT JOIN private.purchase_order o ON o.id = r.order_id
LEFT JOIN (
    SELECT sentence_id, max(version) AS version FROM private.translation GROUP BY ALL
) earlier USING (sentence_id)
WHERE r.id IN (FROM accepted)
ORDER BY r.sentence_id;

UPDATE private.selection l SET returned = true, is_erased = false
FROM (SELECT DISTINCT order_id, rank FROM private.returned_row WHERE id IN (FROM accepted)) r
WHERE l.order_id = r.order_id AND l.rank = r.rank;
