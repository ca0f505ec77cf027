"""Steps of a loop at once, for steps that release the GIL."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sized
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_MOST_THREADS = 16  # each holds an item in memory, and all share the GIL between numpy's calls


def overlapped(
    work: Callable[[Item], Result], items: Iterable[Item], threads: int = 1
) -> Iterator[Result]:
    """As `map`, but other threads work on the next items while this one goes on."""
    waiting: deque[Future[Result]] = deque()
    with ThreadPoolExecutor(threads) as helpers:
        for item in items:
            waiting.append(helpers.submit(work, item))
            if len(waiting) > threads:
                yield waiting.popleft().result()
        yield from (last.result() for last in waiting)


def in_parallel(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """As `map`, with a thread for each core, or as many as OMP_NUM_THREADS allows."""
    import pyarrow as pa

    if isinstance(items, Sized) and len(items) < 2:
        return map(work, items)
    return overlapped(work, items, min(pa.cpu_count(), _MOST_THREADS))
