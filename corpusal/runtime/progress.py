"""How long work reports on itself, without knowing who watches.

Library code opens a `task` or sends a `note`. The command line, a job or a notebook installs a
`Watcher` with `watching`; with none installed, reports go nowhere.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field


@dataclass(eq=False)
class Task:
    """One stretch of work. `total` is None where its length is not known."""

    title: str
    total: float | None = None
    unit: str = ""
    done: float = 0
    figures: dict[str, float] = field(default_factory=dict)  # such as the training loss

    def advance(self, steps: float = 1, **figures: float) -> None:
        self.done += steps
        self.figures.update(figures)
        for watcher in _watchers.get():
            watcher.advanced(self)


class Watcher:
    """Receives reports. To stop the work, raise `CancelledError` from `started` or `advanced`."""

    def started(self, task: Task) -> None:
        pass

    def advanced(self, task: Task) -> None:
        pass

    def finished(self, task: Task) -> None:
        pass

    def noted(self, message: str) -> None:
        pass


_watchers: ContextVar[tuple[Watcher, ...]] = ContextVar("watchers", default=())
_is_quiet = ContextVar("is_quiet", default=False)


@contextmanager
def watching(watcher: Watcher) -> Iterator[None]:
    token = _watchers.set((*_watchers.get(), watcher))
    try:
        yield
    finally:
        _watchers.reset(token)


@contextmanager
def task(title: str, total: float | None = None, unit: str = "") -> Iterator[Task]:
    work = Task(title, total, unit)
    watchers = _watchers.get()
    try:
        for watcher in watchers:
            watcher.started(work)
        yield work
    finally:
        for watcher in watchers:
            watcher.finished(work)


@contextmanager
def without_notes() -> Iterator[None]:
    """For a trial run, whose notes would mislead."""
    token = _is_quiet.set(True)
    try:
        yield
    finally:
        _is_quiet.reset(token)


def note(message: str) -> None:
    """Tell the user something that is not a result: a warning, a wait, a hint."""
    for watcher in () if _is_quiet.get() else _watchers.get():
        watcher.noted(message)
