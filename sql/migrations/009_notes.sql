-- What came with a string for its translator.

ALTER TABLE private.pool_line ADD COLUMN note VARCHAR;
