-- A sentence that another file supplies stays, though it may have lost a translation.
CREATE OR REPLACE TEMP TABLE removed AS
SELECT *, id NOT IN (SELECT id FROM private.sentence) AS is_gone
FROM supplied
WHERE is_gone OR id IN (FROM dropped_translation);
INSERT INTO removed (id, is_translated, is_gone) SELECT sentence_id, false, false FROM sent_with_terms;

CREATE OR REPLACE TEMP TABLE used AS SELECT DISTINCT unnest(ngrams) AS id FROM private.sentence_ngrams;
DELETE FROM private.ngram WHERE id NOT IN (FROM used);
DELETE FROM private.ngram_count WHERE id NOT IN (FROM used);
DELETE FROM private.token WHERE id NOT IN (SELECT first FROM private.ngram);

-- Topics are named by words of the text. A glossary supplies none.
DELETE FROM private.topic WHERE EXISTS (FROM supplied);
UPDATE private.sentence SET topic = NULL WHERE topic IS NOT NULL AND EXISTS (FROM supplied);
UPDATE private.action SET summary = 'topics'
WHERE kind = 'aim' AND summary LIKE 'topics (%' AND EXISTS (FROM supplied);
UPDATE private.aim SET description = 'topics', digest = 'topics ' || id
WHERE kind = 'topics' AND EXISTS (FROM supplied);

SELECT count(*) FROM removed WHERE is_gone;
