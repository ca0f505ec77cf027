INSERT INTO private.sentence (id, source, context, words, loose_key, near_key, junk, private_kinds)
SELECT
    sentence_id, source, context, words, loose, coalesce(md5_number_lower(near_key), loose), junk,
    private_kinds
FROM (SELECT *, md5_number_lower(loose_key) AS loose FROM fresh);
