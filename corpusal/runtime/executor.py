"""Where heavy work runs: one interface over local worker processes and a Dask cluster.

    with open_executor() as executor:
        for vectors in executor.map(partial(embed, model_folder), shards):
            ...

A function's `task` and `note` reports surface in the thread that reads its results. Workers live
as long as the executor, so a function may keep a loaded model in a `functools.lru_cache`. On a
cluster a call may run twice: it must be idempotent, and must never open the database.
"""

import pickle
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Generator, Iterable
from contextlib import ExitStack, closing
from dataclasses import dataclass
from itertools import islice
from queue import Empty, SimpleQueue
from typing import Any, Self, TypeVar

import cloudpickle

from corpusal.runtime.hardware import GpuRoom
from corpusal.runtime.progress import Task, note, task

Item = TypeVar("Item")
Result = TypeVar("Result")

# What a call sends back: any of started, advanced, finished and noted, then returned or raised.
Message = tuple[str, Any]
Post = Callable[[Message], None]

_CALLS_AHEAD = 3  # for each worker: none waits for work, and a huge input is never all in memory
_PULSE_SECONDS = 0.5


@dataclass(frozen=True)
class Claim:
    """What a call takes: the cores or GPUs of `width` workers, or one of `sharing` parts of one."""

    width: int = 1
    sharing: int = 1


class Executor(ABC):
    """Runs functions in other processes. Several threads may share one executor."""

    workers: int  # calls that can run at once
    gpus: int  # 0 where the workers compute on the CPU
    widest: int  # the most workers whose cores or GPUs one call can claim
    room: GpuRoom = GpuRoom()  # of its GPUs

    def map(
        self,
        function: Callable[[Item], Result],
        items: Iterable[Item],
        *,
        width: int = 1,
        sharing: int = 1,
        pulse: Task | None = None,
    ) -> Generator[Result, None, None]:
        """`function(item)` for each item, in order. Items are drawn as they are needed."""
        early: dict[int, Result] = {}
        due = 0
        results = self.completed(function, items, width=width, sharing=sharing, pulse=pulse)
        with closing(results):
            for index, result in results:
                early[index] = result
                while due in early:
                    yield early.pop(due)
                    due += 1

    def completed(
        self,
        function: Callable[[Item], Result],
        items: Iterable[Item],
        *,
        width: int = 1,
        sharing: int = 1,
        pulse: Task | None = None,
    ) -> Generator[tuple[int, Result], None, None]:
        """Each item's position and result, as soon as it is done.

        Each call claims the cores or GPUs of `width` workers. With a width of 1, up to `sharing`
        calls run on one GPU, each in its own process: take that number from `room.sharing`.

        The first error, a watcher's `CancelledError`, Ctrl-C, or closing the generator stops the
        calls that are left. The caller's task `pulse` is advanced by 0 during long waits, so that
        its watchers can cancel. A call's task with the same title counts towards `pulse`.
        """
        width = max(1, min(width, self.widest))
        claim = Claim(width, sharing if width == 1 else 1)
        mailbox: SimpleQueue[tuple[int, Message]] = SimpleQueue()
        waiting = enumerate(items)
        stops: dict[int, Callable[[], None]] = {}
        reports = _Reports(pulse)

        def start(index: int, item: Item) -> None:
            call = cloudpickle.dumps((function, item))
            stops[index] = self.start(call, claim, lambda message: mailbox.put((index, message)))

        try:
            while True:
                ahead = _CALLS_AHEAD * self.workers * claim.sharing
                for index, item in islice(waiting, max(0, ahead - len(stops))):
                    start(index, item)
                if not stops:
                    return
                try:
                    index, (kind, content) = mailbox.get(timeout=_PULSE_SECONDS)
                except Empty:
                    for work in filter(None, (pulse, *reports.tasks())):
                        work.advance(0)
                    continue
                if kind == "raised":
                    del stops[index]
                    raise pickle.loads(content)
                if kind == "returned":
                    del stops[index]
                    reports.finish(index)
                    yield index, pickle.loads(content)
                elif index in stops:
                    reports.replay(index, kind, content)
        finally:
            # Last first, so that a stopped call does not hand its worker to a waiting one.
            for stop in reversed(stops.values()):
                stop()
            reports.finish()

    @abstractmethod
    def start(self, call: bytes, claim: Claim, post: Post) -> Callable[[], None]:
        """For subclasses: queue a pickled `(function, item)`, and return a function to stop it."""

    @abstractmethod
    def close(self) -> None:
        """Stop every call and let the workers go."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class _Reports:
    """The workers' open tasks, mirrored for this thread's watchers."""

    def __init__(self, pulse: Task | None) -> None:
        self._pulse = pulse
        self._counted: Counter[int] = Counter()  # by call: the steps that the pulse has had
        self._open: dict[tuple[int, int], tuple[Task, ExitStack]] = {}

    def replay(self, call: int, kind: str, content: Any) -> None:
        if kind == "noted":
            note(content)
            return
        number, title, total, unit, done, figures = content
        if self._pulse and title == self._pulse.title:
            steps = max(done - self._counted[call], 0)  # on a cluster a call may start again
            self._counted[call] += steps
            self._pulse.advance(steps)
            return
        if (call, number) not in self._open:
            stack = ExitStack()
            self._open[call, number] = stack.enter_context(task(title, total, unit)), stack
        work, stack = self._open[call, number]
        work.total = total
        if kind != "started":
            work.advance(done - work.done, **figures)
        if kind == "finished":
            del self._open[call, number]
            stack.close()

    def tasks(self) -> list[Task]:
        return [work for work, _ in self._open.values()]

    def finish(self, call: int | None = None) -> None:
        for key in [key for key in self._open if call in (None, key[0])]:
            self._open.pop(key)[1].close()
