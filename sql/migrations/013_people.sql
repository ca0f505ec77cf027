-- Text about people. corpus/upgrading.py screens the project again, which fills these in.

ALTER TABLE private.origin ADD COLUMN personal_reason VARCHAR;  -- why all of it was taken for that
ALTER TABLE private.origin ADD COLUMN is_personal BOOLEAN;      -- what the user said, if anything

-- The sentences of such stretches in other files, and masked copies.
CREATE TABLE private.personal_sentence (origin_id INTEGER NOT NULL, sentence_id INTEGER NOT NULL);

-- The words of a column such as `customer`, as far as the file's text has them too.
CREATE TABLE private.person_word (origin_id INTEGER NOT NULL, word VARCHAR NOT NULL);
