-- What tells two meanings of one string apart, such as gettext's msgctxt. A sentence is now known by
-- its source and its context together. Those that are stored have none, and keep their notes.

ALTER TABLE private.sentence ADD COLUMN context VARCHAR;
