-- `parts` has the loose key of each line of a sample, and of each of its sentences.
DELETE FROM private.aim_line
WHERE path = $path OR starts_with(path, $folder)
    OR (path IS NULL AND text IN (FROM in_file))
    OR text IN (
        SELECT text FROM parts WHERE md5_number_lower(key) IN (SELECT loose_key FROM removed WHERE is_gone)
    );
