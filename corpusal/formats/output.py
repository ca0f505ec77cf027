"""Writing files whole or not at all."""

import errno
import os
import secrets
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

import polars as pl

from corpusal.errors import InputError
from corpusal.formats.files import COMPRESSIONS, split_compression

# What ends a line for some reader, and what XML 1.0 cannot hold.
_UNWRITABLE = r"[\x00-\x1f\x{85}\x{2028}\x{2029}\x{fffe}\x{ffff}]+"
_FAST = {".gz": {"compresslevel": 6}, ".xz": {"preset": 3}, ".bz2": {}}


def check_replaceable(path: Path, protected: Collection[Path] = ()) -> None:
    if path.exists() and not path.is_file():
        raise InputError("this is a folder or a device; name a file to write.", path)
    if path.is_file() and path.resolve() in protected:
        cause = "it is one of the project's files or inputs, and would be overwritten."
        raise InputError(f"{cause} Choose another name.", path)


class Outputs:
    """Files that are written under temporary names, and get their own only if all goes well."""

    def __init__(self, protected: Collection[Path] = ()) -> None:
        self._protected = protected
        self._drafts: dict[Path, Path] = {}
        self._streams: list[IO[bytes]] = []

    def open(self, path: Path) -> IO[bytes]:
        check_replaceable(path)
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.resolve().with_name(f".corpusal-{secrets.token_hex(6)}.part")
        stream: IO[bytes] = draft.open("xb")
        self._drafts[path] = draft
        self._streams.append(stream)
        if suffix := split_compression(path)[1].lower():
            stream = COMPRESSIONS[suffix](_Nameless(stream), "wb", **_FAST[suffix])
            self._streams.append(stream)
        return stream

    def drop(self, path: Path) -> None:
        """Leave `path` as it was after all."""
        self._drafts.pop(path).unlink()

    def commit(self) -> None:
        while self._streams:
            self._streams.pop().close()
        for draft in self._drafts.values():
            with draft.open("r+b") as written:
                os.fsync(written.fileno())
        for path in self._drafts:
            check_replaceable(path, self._protected)
        for path, draft in self._drafts.items():
            draft.replace(path.resolve())

    def discard(self) -> None:
        while self._streams:
            with suppress(OSError):
                self._streams.pop().close()
        for draft in self._drafts.values():
            draft.unlink(missing_ok=True)


class _Nameless:
    """Keeps gzip from recording the temporary name as the one to unpack to."""

    def __init__(self, stream: IO[bytes]) -> None:
        self.write, self.flush = stream.write, stream.flush


@contextmanager
def writing(path: Path, protected: Collection[Path] = ()) -> Iterator[Outputs]:
    """`path` is the name that errors give. `protected` are resolved paths, never replaced."""
    outputs = Outputs(protected)
    try:
        yield outputs
        outputs.commit()
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            cause = "the disk is full, so nothing was written. Free some space and try again."
        else:
            cause = f"the file cannot be written: {error.strerror or error}."
        raise InputError(cause, path) from None
    finally:
        outputs.discard()


def on_one_line(frame: pl.DataFrame) -> pl.DataFrame:
    """Every text with a space for its line breaks, tabs and control characters."""
    return frame.with_columns(pl.col(pl.String).str.replace_all(_UNWRITABLE, " "))
