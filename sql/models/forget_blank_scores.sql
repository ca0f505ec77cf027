-- Earlier releases scored a server's blank lines as translations. Gives the lines trained on.
DELETE FROM private.quality
WHERE model_id = $model AND test_set = $test_set AND EXISTS (
    FROM private.test_hypothesis WHERE model_id = $model AND test_set = $test_set AND hypothesis = ''
);

SELECT private.lines_trained_on($model, $test_set);
