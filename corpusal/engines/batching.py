"""Batches of sentences of like length, halved when memory runs out."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike

from corpusal.errors import EngineError
from corpusal.runtime.progress import Task, task

Result = TypeVar("Result")
Row = TypeVar("Row")

_LENGTH_STEP = 8
_OUT_OF_MEMORY = (
    "out of memory",
    "can't allocate memory",
    "Cannot allocate memory",
    "bad_alloc",
    "ALLOC_FAILED",
)
_counter: ContextVar[Task | None] = ContextVar("counter", default=None)


def output_limit(source_length: int) -> int:
    """The most tokens that a translation may have, its end token aside.

    It rises in steps, so that a `decoding` batch can have one limit for all: a sentence's score
    must not depend on its neighbours.
    """
    return 2 * _LENGTH_STEP * -(-source_length // _LENGTH_STEP) + 10


def length_sorted_batches(
    lengths: ArrayLike, max_tokens: int, *, decoding: bool = False
) -> Iterator[list[int]]:
    """Positions, longest first, in batches of at most `max_tokens` with padding (or one row)."""
    sizes = np.asarray(lengths, dtype=np.int64)
    order = np.argsort(-sizes, kind="stable")
    start = 0
    while start < len(order):
        longest = int(sizes[order[start]])
        rows = order[start : start + max(1, max_tokens // max(longest, 1))].tolist()
        if decoding:
            rows = [row for row in rows if output_limit(sizes[row]) == output_limit(longest)]
        yield rows
        start += len(rows)


def is_out_of_memory(error: BaseException) -> bool:
    return isinstance(error, MemoryError) or any(sign in str(error) for sign in _OUT_OF_MEMORY)


@contextmanager
def explaining_memory(when: str) -> Iterator[None]:
    """For work that a smaller batch would not help: a lack of memory becomes an `EngineError`."""
    try:
        yield
    except (MemoryError, RuntimeError, OSError) as error:
        if not is_out_of_memory(error):
            raise
        raise EngineError(
            f"Memory ran out {when}. Choose a smaller model, free the device, or set"
            " CORPUSAL_WORKERS to fewer workers."
        ) from None


def cut_batch(batch: list[Row], parts: int) -> list[list[Row]]:
    """At most `parts` parts of like size, none empty."""
    return [batch[n::parts] for n in range(min(parts, len(batch)))]


def run_in_parts(step: Callable[[int], Result], rows: int, parts: int = 1) -> tuple[Result, int]:
    """Call `step(parts)`, a training step on a batch cut into parts, with more until it fits."""
    while True:
        try:
            return step(parts), parts
        except (MemoryError, RuntimeError) as error:
            if not is_out_of_memory(error):
                raise
        if parts >= rows:
            raise EngineError(
                "Memory ran out on a batch of one pair. Choose a smaller model, lower max_length"
                " under [engine], or free the device."
            )
        parts *= 2


@contextmanager
def counting_sentences(title: str, sentences: int) -> Iterator[None]:
    """A task that advances with each batch of a `Batcher`, up to that many sentences."""
    with task(title, sentences, "sentences") as work:
        token = _counter.set(work)
        try:
            yield
        finally:
            _counter.reset(token)


def _count(sentences: int) -> None:
    if (work := _counter.get()) and work.total:  # scoring may pass over the sentences again
        work.advance(min(sentences, work.total - work.done))


class Batcher:
    """Runs a model batch by batch, and remembers the size that fitted."""

    def __init__(self, max_tokens: int, row_tokens: int = 0) -> None:
        """A row counts as its length and `row_tokens`, for memory that it takes at any length."""
        self.max_tokens, self._row_tokens = max_tokens, row_tokens

    def run(
        self,
        step: Callable[[list[int]], Sequence[Result]],
        lengths: Sequence[int],
        *,
        decoding: bool = False,
    ) -> list[Result]:
        """`step` gives a result for each position that it is handed; they return in order."""
        results: dict[int, Result] = {}
        while left := [row for row in range(len(lengths)) if row not in results]:
            sizes = [lengths[row] + self._row_tokens for row in left]
            for batch in length_sorted_batches(sizes, self.max_tokens, decoding=decoding):
                rows = [left[position] for position in batch]
                try:
                    results.update(zip(rows, step(rows), strict=True))
                    _count(len(rows))
                    continue
                except (MemoryError, RuntimeError) as error:
                    if not is_out_of_memory(error):
                        raise
                if len(rows) == 1:
                    raise EngineError(
                        f"Memory ran out on one sentence of {lengths[rows[0]]} tokens. Lower"
                        " max_length or beam under [engine], or free the device."
                    )
                self.max_tokens = len(rows) * sizes[batch[0]] // 2
                break
        return [results[row] for row in range(len(lengths))]
