SELECT source FROM private.sentence WHERE state = 'labeled';
