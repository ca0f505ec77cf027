SELECT count(*) FROM private.oov_rank WHERE rank IS NOT NULL;
