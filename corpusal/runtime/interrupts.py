"""Ctrl-C around commits: it waits until one is done, and then the user is told what was stored."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_commits: ContextVar[list[str | None] | None] = ContextVar("commits", default=None)


@contextmanager
def postponed() -> Iterator[None]:
    """Ctrl-C during the block is raised after it. An error of the block itself goes first."""
    is_main = threading.current_thread() is threading.main_thread()
    if not is_main or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield
        return
    pressed = []
    signal.signal(signal.SIGINT, lambda *_: pressed.append(True))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)
    if pressed:
        raise KeyboardInterrupt


@contextmanager
def tracking_commits() -> Iterator[list[str | None]]:
    """Lists what each commit in the block stored. An inner block keeps its commits to itself."""
    commits: list[str | None] = []
    token = _commits.set(commits)
    try:
        yield commits
    finally:
        _commits.reset(token)


def note_commit(action: str | None) -> None:
    """`action` is None for a step on the way, such as scores or a model."""
    if (commits := _commits.get()) is not None:
        commits.append(action)


def stop_message(commits: list[str | None]) -> str:
    if actions := [action for action in commits if action]:
        return f"Stopped, but {actions[-1]} had been stored already."
    if commits:
        return "Stopped. What had finished is kept."
    return "Stopped. Nothing was stored in the database."
