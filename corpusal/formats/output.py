"""Writing files whole or not at all."""

import errno
import os
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Protocol

import polars as pl

from corpusal.errors import InputError
from corpusal.formats.files import COMPRESSIONS, split_compression
from corpusal.runtime.files import replacing

# What ends a line for some reader, and what XML 1.0 cannot hold.
_UNWRITABLE = r"[\x00-\x1f\x{85}\x{2028}\x{2029}\x{fffe}\x{ffff}]+"
_COMPRESSION_LEVELS = {".gz": {"compresslevel": 6}, ".xz": {"preset": 3}, ".bz2": {}}


class Guard(Protocol):
    """Decides which files may be replaced."""

    def check(self, path: Path) -> None:
        """Raise an InputError if the path must not be written."""

    def wrote(self, paths: Iterable[Path]) -> None: ...


class Outputs:
    """Opens files under temporary names. `writing` renames them once all are complete."""

    def __init__(self, renames: ExitStack, streams: ExitStack, guard: Guard | None) -> None:
        self.drafts: dict[Path, Path] = {}  # by final name
        self._renames, self._streams, self._guard = renames, streams, guard

    def open(self, path: Path) -> IO[bytes]:
        if self._guard:
            self._guard.check(path)
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = self.drafts[path] = self._renames.enter_context(replacing(path.resolve()))
        stream: IO[bytes] = self._streams.enter_context(draft.open("xb"))
        if suffix := split_compression(path)[1].lower():
            packed = COMPRESSIONS[suffix](
                _UnnamedStream(stream), "wb", **_COMPRESSION_LEVELS[suffix]
            )
            stream = self._streams.enter_context(packed)
        return stream


class _UnnamedStream:
    """Keeps gzip from recording the temporary name as the one to unpack to."""

    def __init__(self, stream: IO[bytes]) -> None:
        self.write, self.flush = stream.write, stream.flush


@contextmanager
def writing(path: Path, guard: Guard | None = None) -> Iterator[Outputs]:
    """Write all of the block's files or none. Errors name `path`."""
    try:
        with ExitStack() as renames:
            with ExitStack() as streams:
                yield (outputs := Outputs(renames, streams, guard))
            # Whatever can fail is done for every file before the first one is renamed.
            for name, draft in outputs.drafts.items():
                if guard:
                    guard.check(name)
                with draft.open("r+b") as written:
                    os.fsync(written.fileno())
        if guard:
            guard.wrote(outputs.drafts)
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            cause = "the disk is full, so nothing was written. Free some space and try again."
        else:
            cause = f"the file cannot be written: {error.strerror or error}."
        raise InputError(cause, path) from None


def on_one_line(frame: pl.DataFrame) -> pl.DataFrame:
    """Every text with a space for its line breaks, tabs and control characters."""
    return frame.with_columns(pl.col(pl.String).str.replace_all(_UNWRITABLE, " "))
