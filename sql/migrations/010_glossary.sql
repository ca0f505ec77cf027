-- A term and one translation of it. Its origin has the role 'glossary'.
CREATE TABLE private.term (
    origin_id INTEGER NOT NULL,
    position  INTEGER NOT NULL,  -- in the file, where the preferred translation comes first
    source    VARCHAR NOT NULL,
    target    VARCHAR NOT NULL
);
