DELETE FROM private.quality WHERE model_id = $model AND test_set = $test_set;
DELETE FROM private.test_hypothesis WHERE model_id = $model AND test_set = $test_set;

INSERT INTO private.test_hypothesis
SELECT $model, $test_set, position, sentence_id, hypothesis FROM output;

INSERT INTO private.quality BY NAME
SELECT
    $model AS model_id, $decoding AS decoding, $test_set AS test_set, $set_digest AS set_digest,
    private.lines_trained_on($model, $test_set) AS trained_on, *
FROM measured
RETURNING trained_on;
