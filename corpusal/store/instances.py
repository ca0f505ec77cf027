"""Opens the database file in a DuckDB instance that outlives the connection.

Starting an instance takes five times as long as attaching a file to one, and a command opens its
database several times. Between connections the file is detached, so nothing holds it.
"""

import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import duckdb

_HEAVY_SECONDS = 1.0  # after such work the instance is closed, to give its memory back


@dataclass
class _Instance:
    duck: duckdb.DuckDBPyConnection
    users: int = 0  # threads that read at once share it, and its lock on the file
    is_reusable: bool = True


_instances: dict[str, _Instance] = {}
_guard = threading.RLock()


@contextmanager
def attached(
    path: Path, config: dict[str, Any], *, write: bool, files: bool
) -> Iterator[duckdb.DuckDBPyConnection]:
    """A new connection to `path`. Only with `files` may it touch any other file."""
    key, started = repr((path.resolve(), config, files)), time.monotonic()
    with _guard:
        is_new = key not in _instances
        if is_new:
            _close_idle()
            _instances[key] = _Instance(duckdb.connect(":memory:", config=config))
        instance = _instances[key]
        instance.users += 1
        try:
            if instance.users == 1:
                literal = duckdb.ConstantExpression(str(path))  # ATTACH takes no parameters
                mode = "READ_WRITE" if write else "READ_ONLY"
                instance.duck.execute(f"ATTACH {literal} AS corpusal (TYPE duckdb, {mode})")
            if is_new and not files:  # this leaves the attached file and temp_directory allowed
                instance.duck.execute("SET enable_external_access = false")
        except BaseException:
            _instances.pop(key).duck.close()
            raise
    is_light = False
    try:
        with instance.duck.cursor() as duck:
            duck.execute("USE corpusal; SET enable_progress_bar = false")
            yield duck
        has_spilled = Path(config["temp_directory"]).exists()
        is_light = time.monotonic() - started < _HEAVY_SECONDS and not has_spilled
    finally:
        with _guard:
            instance.users -= 1
            instance.is_reusable &= is_light and not files
            if not instance.users:
                _release(key)


def _release(key: str) -> None:
    instance, is_detached = _instances.pop(key), False
    try:
        with suppress(duckdb.Error):
            if instance.is_reusable:
                instance.duck.execute("DETACH corpusal")
                _instances[key], is_detached = instance, True
    finally:
        if not is_detached:
            instance.duck.close()


def _close_idle() -> None:
    with _guard:
        for key in [key for key, instance in _instances.items() if not instance.users]:
            _instances.pop(key).duck.close()


if hasattr(os, "register_at_fork"):  # a child would lack the instance's threads
    os.register_at_fork(before=_close_idle)
