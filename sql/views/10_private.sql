-- Definitions that the queries and the public views share.

CREATE OR REPLACE VIEW private.ledger AS
SELECT
    l.*,
    CASE WHEN returned THEN 'returned' ELSE coalesce(struck, 'pending') END AS state,
    returned OR struck IS NULL AS bought,
    o.reference, o.vendor,
    CASE WHEN l.is_post_editing THEN o.post_editing_rate ELSE o.rate END AS rate
FROM private.selection l
LEFT JOIN private.purchase_order o ON o.id = l.order_id;

-- A vendor's minimum counts only where there is something to pay for. Words at no rate cost null.
CREATE OR REPLACE MACRO private.charge(words, amount, rate, minimum) AS
CASE
    WHEN rate IS NULL THEN NULL
    WHEN coalesce(words, 0) = 0 THEN 0
    ELSE greatest(amount::DECIMAL(28, 6), coalesce(minimum, 0))
END;

CREATE OR REPLACE MACRO private.amount(words, share, rate) AS
(words * share)::DECIMAL(20, 6) * rate::DECIMAL(18, 6);

-- Each order's words and costs: those quoted, those accepted, and those accepted or still out (`bought`).
CREATE OR REPLACE VIEW private.order_words AS
SELECT
    w.*,
    CASE WHEN is_all_post_editing THEN o.post_editing_rate ELSE o.rate END AS rate,
    private.charge(quoted_words, quoted_amount, o.rate, o.minimum) AS quoted_cost,
    private.charge(accepted_words, accepted_amount, o.rate, o.minimum) AS accepted_cost,
    private.charge(bought_words, bought_amount, o.rate, o.minimum) AS bought_cost
FROM (
    SELECT
        order_id,
        count(*) FILTER (quoted) AS quoted_sentences,
        coalesce(sum(words) FILTER (quoted), 0)::BIGINT AS quoted_words,
        sum(amount) FILTER (quoted) AS quoted_amount,
        count(*) FILTER (returned) AS accepted_sentences,
        coalesce(sum(words) FILTER (returned), 0)::BIGINT AS accepted_words,
        sum(amount) FILTER (returned) AS accepted_amount,
        coalesce(sum(words) FILTER (bought), 0)::BIGINT AS bought_words,
        sum(amount) FILTER (bought) AS bought_amount,
        count(*) FILTER (state = 'pending') AS pending,
        min(sent_at) AS sent_at,
        bool_or(is_post_editing) AS has_post_editing,
        bool_and(is_post_editing) FILTER (quoted) AS is_all_post_editing
    FROM (
        SELECT
            *, private.amount(words, share, rate) AS amount,
            bought OR (struck = 'cancelled' AND sent_at IS NOT NULL) AS quoted
        FROM private.ledger WHERE order_id IS NOT NULL
    )
    GROUP BY order_id
) w
JOIN private.purchase_order o ON o.id = w.order_id;

-- A held row is `replaced` once the vendor has sent another for the same sentence of the order.
-- One that may be for another sentence replaces only its like.
CREATE OR REPLACE VIEW private.returned AS
SELECT
    * REPLACE (
        CASE
            WHEN status = 'held' AND id < if(
                is_unconfirmed,
                max(id) FILTER (status IN ('held', 'accepted')) OVER line,
                max(id) FILTER (status = 'accepted' OR (status = 'held' AND NOT is_unconfirmed)) OVER line
            )
            THEN 'replaced'
            ELSE status
        END AS status,
        CASE
            WHEN missing_terms IS NULL THEN problem
            ELSE concat_ws('; ', problem, concat_ws(': ', 'glossary term missing', nullif(missing_terms, '')))
        END AS problem
    )
FROM private.returned_row
WINDOW line AS (PARTITION BY order_id, sentence_id);

CREATE OR REPLACE VIEW private.replaced_origin AS
SELECT unnest(replaces) AS id FROM private.origin;

-- The files that were read for another target language.
CREATE OR REPLACE VIEW private.foreign_origin AS
SELECT id FROM private.origin WHERE language <> private.language();

-- The lines of each file's latest version.
CREATE OR REPLACE VIEW private.current_line AS
FROM private.pool_line WHERE origin_id NOT IN (FROM private.replaced_origin);

-- The added translations that do not stand.
CREATE OR REPLACE VIEW private.overtaken_translation AS
WITH old AS (SELECT id AS new_id, unnest(replaces) AS id, action_id, path, role FROM private.origin)
-- A new version of the file has a translation for that sentence.
SELECT t.sentence_id, t.origin_id, t.target
FROM old
JOIN private.translation later ON later.origin_id = old.new_id
JOIN private.translation t ON t.origin_id = old.id AND t.sentence_id = later.sentence_id
UNION
-- Or it has the sentence with none. A version with no translation at all may be a template.
SELECT t.sentence_id, t.origin_id, t.target
FROM old
SEMI JOIN (FROM old WHERE role = 'labeled') USING (id, action_id, path)
JOIN private.pool_line later ON later.origin_id = old.new_id
JOIN private.translation t ON t.origin_id = old.id AND t.sentence_id = later.sentence_id
UNION
-- A new version only repeats the old one's translation, which has been corrected since.
SELECT t.sentence_id, t.origin_id, t.target
FROM old
JOIN private.translation t ON t.origin_id = old.new_id
JOIN private.translation same ON same.origin_id = old.id AND same.sentence_id = t.sentence_id AND same.target = t.target
JOIN private.translation r ON r.sentence_id = t.sentence_id AND r.copies = 0 AND r.version BETWEEN same.version AND t.version
UNION
-- It only repeats what had come back, whose corrections and refusal would otherwise be undone.
SELECT t.sentence_id, t.origin_id, t.target
FROM private.translation t JOIN private.returned_row r USING (sentence_id, target)
WHERE t.copies > 0 AND t.origin_id > r.origin_id AND r.status IN ('accepted', 'refused');

CREATE OR REPLACE VIEW private.standing_translation AS
SELECT *, origin_id IN (SELECT id FROM private.origin WHERE replaces IS NOT NULL) AS is_revised
FROM private.translation ANTI JOIN private.overtaken_translation USING (sentence_id, origin_id, target);

-- Of a sentence's standing translations, added alternatives are all current. A return replaces whatever
-- came before it, and is itself replaced by a translation in a later version of a file.
CREATE OR REPLACE MACRO private.is_current(sentence, version, copies, is_revised) AS
version >= coalesce(max(if(copies = 0, version, NULL)) OVER (PARTITION BY sentence), 0)
AND (copies > 0 OR version > coalesce(max(if(is_revised, version, NULL)) OVER (PARTITION BY sentence), 0));

-- How many times each sentence counts in an experiment's U and L.
CREATE OR REPLACE VIEW private.standing AS
SELECT 0 AS experiment_id, id AS sentence_id, in_pool, in_owned FROM private.sentence
UNION ALL
SELECT
    e.id,
    s.sentence_id,
    CASE WHEN l.sentence_id IS NULL THEN s.in_pool ELSE 0 END,
    CASE WHEN l.sentence_id IS NULL THEN s.in_owned ELSE 1 END
FROM private.experiment e
JOIN private.start_sentence s ON s.start_id = e.start_id
LEFT JOIN private.ledger l ON l.experiment_id = e.id AND l.sentence_id = s.sentence_id AND l.bought;

CREATE OR REPLACE VIEW private.latest_translation AS
SELECT sentence_id, arg_max(target, version) AS target
FROM private.standing_translation
GROUP BY sentence_id;

CREATE OR REPLACE VIEW private.hidden_reference AS
SELECT sentence_id, arg_min(reference, (origin_id::BIGINT << 32) + position) AS reference
FROM private.current_line
WHERE reference IS NOT NULL AND origin_id NOT IN (FROM private.foreign_origin)
GROUP BY sentence_id;

-- L for training.
CREATE OR REPLACE VIEW private.labeled_pair AS
SELECT t.sentence_id, s.source, t.target, max(t.version) AS version
FROM (
    FROM private.standing_translation
    QUALIFY private.is_current(sentence_id, version, copies, is_revised)
) t
JOIN private.sentence s ON s.id = t.sentence_id AND s.state = 'labeled'
GROUP BY ALL;

-- Dev and test sets, added or bought. A set's order is (part, position).
CREATE OR REPLACE VIEW private.held_out AS
SELECT
    o.role AS kind, o.set_name AS name, o.id AS part, h.position, h.sentence_id, h.reference,
    h.other_references
FROM private.held_out_line h
JOIN private.origin o ON o.id = h.origin_id
UNION ALL
SELECT 'test', b.test_set, b.number, l.rank, l.sentence_id, t.target, NULL
FROM private.batch b
JOIN private.selection l ON l.experiment_id = b.experiment_id AND l.batch = b.number AND l.returned
JOIN private.latest_translation t USING (sentence_id)
WHERE b.test_set IS NOT NULL AND NOT l.is_erased;

-- The sentences of dev and test sets, and of batches that buy a test set.
CREATE OR REPLACE VIEW private.own_held_sentence AS
SELECT h.sentence_id, o.role AS kind
FROM private.held_out_line h JOIN private.origin o ON o.id = h.origin_id
WHERE h.sentence_id IS NOT NULL
UNION ALL
SELECT l.sentence_id, 'test'
FROM private.ledger l JOIN private.batch b ON b.experiment_id = 0 AND b.number = l.batch
WHERE l.experiment_id = 0 AND l.bought AND NOT l.is_erased AND b.test_set IS NOT NULL;

-- Test text of any language is kept out of all.
CREATE OR REPLACE VIEW private.held_sentence AS FROM every.own_held_sentence;

-- The loose key of each of their references.
CREATE OR REPLACE VIEW private.reference_key AS
SELECT sentence_id, unnest(reference_keys) AS key FROM private.held_out_line
UNION ALL
SELECT t.sentence_id, t.target_key
FROM private.translation t JOIN private.batch b ON b.experiment_id = 0 AND b.number = t.batch
WHERE b.test_set IS NOT NULL;

-- A sentence gives one of them away if it quotes it, is a part of it, or has its reference as a target.
CREATE OR REPLACE VIEW private.giveaway AS
FROM private.quotation
UNION ALL
SELECT t.sentence_id, r.sentence_id FROM private.translation t JOIN private.reference_key r ON r.key = t.target_key;

-- The held sentences, and every sentence that equals one loosely or gives one away.
CREATE OR REPLACE VIEW private.test_text AS
SELECT s.id, held.kind
FROM private.held_sentence held
JOIN private.sentence h ON h.id = held.sentence_id
JOIN private.sentence s ON s.loose_key = h.loose_key
UNION ALL
SELECT q.sentence_id, held.kind
FROM private.held_sentence held JOIN private.giveaway q ON q.guarded_id = held.sentence_id;

-- Not to leave the project: the user has not said that what was found in it is public.
CREATE OR REPLACE MACRO private.is_withheld(found, restored) AS
found IS NOT NULL AND NOT list_has_all(split(coalesce(restored, ''), ', '), split(found, ', '));

-- The dev sets that the user added show what is wanted. One from `holdout` shows what is owned.
-- A set that several languages have counts once.
CREATE OR REPLACE VIEW private.aiming_dev_line AS
SELECT o.set_name, min(h.origin_id) AS origin_id, h.position, h.sentence_id
FROM every.held_out_line h JOIN private.origin o ON o.id = h.origin_id
WHERE o.role = 'dev' AND o.path IS NOT NULL
GROUP BY ALL;
