import pytest
from hypothesis import given
from hypothesis import strategies as st

from corpusal.engines.batching import Batcher, length_sorted_batches, output_limit, run_in_parts
from corpusal.errors import EngineError

LENGTHS = st.lists(st.integers(1, 60), max_size=80)
OUT_OF_MEMORY = [
    RuntimeError("CUDA out of memory. Tried to allocate 2.00 GiB"),
    RuntimeError("DefaultCPUAllocator: can't allocate memory: you tried to allocate 8 bytes"),
    MemoryError(),
]


@given(LENGTHS, st.integers(1, 300), st.booleans())
def test_batches_hold_each_sentence_once_within_the_limit(lengths, max_tokens, decoding):
    batches = list(length_sorted_batches(lengths, max_tokens, decoding=decoding))
    rows = [row for batch in batches for row in batch]
    assert sorted(rows) == list(range(len(lengths)))
    assert [lengths[row] for row in rows] == sorted(lengths, reverse=True)
    for batch in batches:
        assert len(batch) == 1 or len(batch) * lengths[batch[0]] <= max_tokens
        assert not decoding or len({output_limit(lengths[row]) for row in batch}) == 1


@given(LENGTHS, st.integers(60, 400), st.sampled_from(OUT_OF_MEMORY), st.integers(0, 30))
def test_a_batch_that_does_not_fit_is_halved_and_nothing_is_done_twice(
    lengths, memory, error, more
):
    done = []

    def step(rows):
        if len(rows) * max(lengths[row] for row in rows) > memory:
            raise error
        done.extend(rows)
        return [-row for row in rows]

    batcher = Batcher(10_000, more)
    assert batcher.run(step, lengths) == [-row for row in range(len(lengths))]
    assert len(done) == len(lengths)
    assert batcher.max_tokens >= memory // 2


def fail(error):
    def step(_):
        raise error

    return step


def test_one_sentence_that_does_not_fit_is_named():
    with pytest.raises(EngineError, match="one sentence of 9 tokens"):
        Batcher(100).run(fail(MemoryError()), [3, 9])
    with pytest.raises(EngineError, match="batch of one pair"):
        run_in_parts(fail(MemoryError()), rows=5)


def test_other_errors_pass():
    with pytest.raises(RuntimeError, match="shape"):
        Batcher(100).run(fail(RuntimeError("bad shape")), [3, 9])
