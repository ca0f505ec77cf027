-- How many of the texts in `lines` are no sentence's translation.
SELECT count(*) FROM lines ANTI JOIN private.translation USING (target) WHERE target <> '';
