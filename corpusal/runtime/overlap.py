"""Two steps of a loop at once, for steps that release the GIL."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


def overlapped(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """As `map`, but one other thread works on the next item while this one goes on."""
    waiting: deque[Future[Result]] = deque()
    with ThreadPoolExecutor(1) as helper:
        for item in items:
            waiting.append(helper.submit(work, item))
            if len(waiting) > 1:
                yield waiting.popleft().result()
        yield from (last.result() for last in waiting)
