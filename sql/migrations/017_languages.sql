-- The target language that the file was read for. Null if it is only pool text, or the project has
-- one language. The tables of further languages are made by store/migrations.py.
ALTER TABLE private.origin ADD COLUMN language VARCHAR;
