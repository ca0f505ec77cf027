"""Turn-taking between processes: DuckDB allows one writer or many readers, and never waits."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO

import portalocker

from corpusal.errors import BusyError
from corpusal.runtime import progress

_LOCK, _GATE = ".corpusal.lock", ".corpusal.gate"
_POLL_SECONDS = 0.02
_SILENT_SECONDS = 1.0


def wait_until(obstacle: Callable[[], str | None], timeout: float | None) -> None:
    """Try until `obstacle` returns None instead of the name of whoever is in the way."""
    started = time.monotonic()
    with ExitStack() as stack:
        waiting = None
        while (holder := obstacle()) is not None:
            waited = time.monotonic() - started
            if timeout is not None and waited >= timeout:
                raise BusyError(f"The database is in use by {holder}. Try again when it is done.")
            if waiting is None and waited >= _SILENT_SECONDS:
                progress.note(f"Waiting for {holder}, which is using the database.")
                waiting = stack.enter_context(progress.task("Waiting for the database"))
            if waiting is not None:
                waiting.advance(0)  # lets a job be cancelled
            time.sleep(_POLL_SECONDS if waiting is None else 5 * _POLL_SECONDS)


def is_writable(folder: Path) -> bool:
    paths = (folder, folder / _LOCK, folder / _GATE)
    return all(os.access(path, os.W_OK) or not path.exists() for path in paths)


@contextmanager
def take_turn(
    folder: Path, *, write: bool, timeout: float | None, alone: bool = False
) -> Iterator[None]:
    """Hold the project's lock: alone to write, or by default shared with other readers."""
    if not write and not is_writable(folder):
        yield  # nobody can write here through this account, nor make a lock file
        return
    with (folder / _LOCK).open("a+") as lock:
        # A waiting writer keeps the gate shut, so that a stream of readers cannot starve it.
        with (folder / _GATE).open("a") as gate:
            wait_until(lambda: _try_lock(gate, lock, exclusive=True), timeout)
            wait_until(lambda: _try_lock(lock, lock, exclusive=write or alone), timeout)
        _sign(lock)
        yield


def _try_lock(file: IO[str], signed: IO[str], *, exclusive: bool) -> str | None:
    flags = portalocker.LockFlags
    try:
        portalocker.lock(
            file, (flags.EXCLUSIVE if exclusive else flags.SHARED) | flags.NON_BLOCKING
        )
    except portalocker.LockException:
        signed.seek(0)
        holders = signed.read().split()
        return f"corpusal (process {holders[-1]})" if holders else "another corpusal process"
    return None


def _sign(lock: IO[str]) -> None:
    try:
        os.ftruncate(lock.fileno(), 0)
        os.write(lock.fileno(), f"{os.getpid()}\n".encode())
    except OSError:
        pass  # on a full disk, reading must still work
