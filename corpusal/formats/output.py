"""Writing files whole or not at all."""

import errno
import os
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO

import polars as pl

from corpusal.errors import InputError
from corpusal.formats.files import COMPRESSIONS, split_compression
from corpusal.runtime.files import replacing

# What ends a line for some reader, and what XML 1.0 cannot hold.
_UNWRITABLE = r"[\x00-\x1f\x{85}\x{2028}\x{2029}\x{fffe}\x{ffff}]+"
_COMPRESSION_LEVELS = {".gz": {"compresslevel": 6}, ".xz": {"preset": 3}, ".bz2": {}}


def check_replaceable(path: Path, protected: Collection[Path] = ()) -> None:
    if path.exists() and not path.is_file():
        raise InputError("this is a folder or a device; name a file to write.", path)
    if path.is_file() and path.resolve() in protected:
        cause = "it is one of the project's files or inputs, and would be overwritten."
        raise InputError(f"{cause} Choose another name.", path)


class Outputs:
    """Opens files under temporary names. `writing` renames them once all are complete."""

    def __init__(self, renames: ExitStack, streams: ExitStack) -> None:
        self.drafts: dict[Path, Path] = {}  # by final name
        self._renames, self._streams = renames, streams

    def open(self, path: Path) -> IO[bytes]:
        check_replaceable(path)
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
def writing(path: Path, protected: Collection[Path] = ()) -> Iterator[Outputs]:
    """Write all of the block's files or none. Errors name `path`; `protected` is never replaced."""
    try:
        with ExitStack() as renames:
            with ExitStack() as streams:
                yield (outputs := Outputs(renames, streams))
            # Whatever can fail is done for every file before the first one is renamed.
            for name, draft in outputs.drafts.items():
                check_replaceable(name, protected)
                with draft.open("r+b") as written:
                    os.fsync(written.fileno())
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            cause = "the disk is full, so nothing was written. Free some space and try again."
        else:
            cause = f"the file cannot be written: {error.strerror or error}."
        raise InputError(cause, path) from None


def on_one_line(frame: pl.DataFrame) -> pl.DataFrame:
    """Every text with a space for its line breaks, tabs and control characters."""
    return frame.with_columns(pl.col(pl.String).str.replace_all(_UNWRITABLE, " "))
