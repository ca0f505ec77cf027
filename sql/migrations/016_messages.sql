-- Tags, links, ICU syntax and lone punctuation are no words, and tags are no part of a key.
-- corpus/recounting.py counts the sentences again. These keys are made again when next needed.
UPDATE private.translation SET target_key = NULL WHERE regexp_matches(target, '[<&]');
UPDATE private.held_out_line SET reference_keys = NULL
WHERE regexp_matches(concat(reference, other_references::VARCHAR), '[<&]');
