-- A query that names one of a glossary's terms loses the names.
UPDATE private.returned_row SET missing_terms = ''
WHERE missing_terms <> '' AND EXISTS (
    FROM private.term WHERE origin_id IN (FROM dropped) AND contains(missing_terms, target)
);

-- Any sentence that has gone out may have taken some of its terms along.
INSERT INTO sent_with_terms
SELECT sentence_id FROM private.selection
WHERE sent_at IS NOT NULL AND EXISTS (FROM private.term WHERE origin_id IN (FROM dropped))
EXCEPT FROM sent_with_terms;
