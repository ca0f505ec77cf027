-- Delete all that is stored about the sentences that no file supplies any more. It runs in each language.
INSERT INTO private.forgotten_sentence
FROM gone WHERE loose_key IS NOT NULL AND id IN (SELECT sentence_id FROM private.trained_sentence);

DELETE FROM private.sentence WHERE id IN (SELECT id FROM gone);
DELETE FROM private.sentence_ngrams WHERE sentence_id IN (SELECT id FROM gone);
DELETE FROM private.guarded WHERE sentence_id IN (SELECT id FROM gone);
DELETE FROM private.quotation WHERE guarded_id IN (SELECT id FROM gone);
DELETE FROM private.aim_member WHERE sentence_id IN (SELECT id FROM gone);
DELETE FROM private.personal_sentence WHERE sentence_id IN (SELECT id FROM gone);
DELETE FROM private.score WHERE sentence_id IN (SELECT id FROM gone);

-- The ledger keeps what was paid, without the text.
UPDATE private.selection SET new_ngrams = NULL, draft = NULL WHERE sentence_id IN (SELECT id FROM gone);
DELETE FROM private.returned_row WHERE sentence_id IN (SELECT id FROM gone);

DELETE FROM private.embedding WHERE sentence_id IN (SELECT id FROM gone);
DELETE FROM private.neighbour WHERE sentence_id IN (SELECT id FROM gone) OR nearest_id IN (SELECT id FROM gone);
DELETE FROM private.searched WHERE sentence_id IN (SELECT id FROM gone);

DELETE FROM private.pool_hypothesis WHERE sentence_id IN (SELECT id FROM gone);
DELETE FROM private.test_hypothesis WHERE sentence_id IN (SELECT id FROM gone);

DELETE FROM private.oov_translation WHERE sentence_id IN (SELECT id FROM gone);
DELETE FROM private.oov_sentence WHERE sentence_id IN (SELECT id FROM gone);
DELETE FROM private.oov_option WHERE translation_id NOT IN (SELECT id FROM private.oov_translation);
DELETE FROM private.oov_rank WHERE translation_id NOT IN (SELECT id FROM private.oov_translation);
