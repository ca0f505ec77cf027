-- What each line was agreed at, and kinds that were read out of text.

-- excluded, rejected, private, test, outdated or junk. `flag` has the words, which may be a user's.
ALTER TABLE private.sentence ADD COLUMN flag_kind VARCHAR;
ALTER TABLE private.sentence ADD COLUMN is_rejected BOOLEAN DEFAULT false;  -- banned by `batch reject`
UPDATE private.sentence SET is_rejected = true
WHERE banned = 'rejected' AND id IN (SELECT sentence_id FROM private.selection WHERE struck = 'rejected');

-- Changes whenever ids may have come to stand for other text or n-grams. Caches are keyed by it.
ALTER TABLE private.project ADD COLUMN index_generation VARCHAR;

-- Loose keys, made once there is a dev or test set to compare with.
ALTER TABLE private.translation ADD COLUMN target_key UBIGINT;
ALTER TABLE private.held_out_line ADD COLUMN reference_keys UBIGINT[];

-- The line first went out with a draft, and so at its order's post-editing rate.
ALTER TABLE private.selection ADD COLUMN is_post_editing BOOLEAN DEFAULT false;
-- The line stays billed, though `remove` has deleted what was delivered for it.
ALTER TABLE private.selection ADD COLUMN is_erased BOOLEAN DEFAULT false;
UPDATE private.selection l SET
    is_post_editing = (sent_at IS NOT NULL OR returned)
        AND order_id IN (SELECT id FROM private.purchase_order WHERE is_post_editing),
    is_erased = returned
        AND NOT EXISTS (FROM private.pool_line p WHERE p.sentence_id = l.sentence_id)
        AND NOT EXISTS (
            FROM private.returned_row r
            WHERE r.order_id = l.order_id AND r.rank = l.rank AND r.status = 'accepted'
        )
WHERE order_id IS NOT NULL;

-- Null until corpusal.toml names one.
ALTER TABLE private.purchase_order ADD COLUMN currency VARCHAR;
ALTER TABLE private.purchase_order DROP COLUMN is_post_editing;

-- Nothing but its id says which sentence the row is for.
ALTER TABLE private.returned_row ADD COLUMN is_unconfirmed BOOLEAN DEFAULT false;
-- The MD5 of each target that the row replaced, and whose own import has been undone since.
ALTER TABLE private.returned_row ADD COLUMN earlier_keys VARCHAR[];
-- The glossary's terms that the target lacks; empty once their glossary has been removed.
ALTER TABLE private.returned_row ADD COLUMN missing_terms VARCHAR;
UPDATE private.returned_row SET
    missing_terms = regexp_extract(problem, 'glossary term missing: (.*)', 1),
    problem = nullif(regexp_replace(problem, '(; )?glossary term missing.*', ''), '')
WHERE contains(problem, 'glossary term missing');

-- The origins of the file's earlier versions.
ALTER TABLE private.origin ADD COLUMN replaces INTEGER[];
