-- What came with a string for its translator.

ALTER TABLE private.pool_line ADD COLUMN note VARCHAR;

-- A test set's references after the first.
ALTER TABLE private.held_out_line ADD COLUMN other_references VARCHAR[];

-- Placeholders are no longer words or n-grams: corpus/upgrading.py counts their sentences again.
