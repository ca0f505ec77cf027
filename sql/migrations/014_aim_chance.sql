-- The estimated chance that a pick is on aim. Null if its batch had no aim, or is older than this.
ALTER TABLE private.selection ADD COLUMN aim_chance FLOAT;
