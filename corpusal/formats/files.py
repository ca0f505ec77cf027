"""Finding input files and getting at their bytes, through compression and zip archives."""

import bz2
import glob
import gzip
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePath
from typing import Any

from corpusal.errors import CorpusalError, InputError
from corpusal.formats import limits

COMPRESSIONS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".xz": lzma.open, ".bz2": bz2.open}
ZIP_MAGIC = (b"PK\x03\x04", b"PK\x05\x06")

_MAGIC = {".gz": rb"\x1f\x8b\x08", ".xz": rb"\xfd7zXZ\x00", ".bz2": rb"BZh[1-9](1AY&SY|\x17rE8P)"}
_CHUNK = 1 << 20
_CORRUPTION_ERRORS = (EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, OSError)
# Hidden files, Office's lock files, and what archivers and file managers leave behind.
_JUNK_FILES = re.compile(r"\..*|~\$.*|__MACOSX|Thumbs\.db|desktop\.ini")
_README_OR_LICENCE = re.compile(r"(readme|licen[cs]e|copying|_about)(\.(txt|md))?", re.IGNORECASE)


@dataclass(frozen=True)
class InputFile:
    """A file on disk, or one member of a zip archive."""

    path: Path
    member: str | None = None
    languages: tuple[str, ...] = ()  # what the text is expected to be in, to tell its encoding by
    noted: set[str] = field(default_factory=set, compare=False)  # a file is read more than once

    def __str__(self) -> str:
        return str(self.path) if self.member is None else f"{self.path} ({self.member})"

    @property
    def extension(self) -> str:
        """In lower case, without the dot or a compression suffix: `fr` for train.fr.xz."""
        name, _ = split_compression(PurePath(self.member or self.path))
        return name.suffix[1:].lower()

    def error(self, cause: str, line: int | None = None) -> InputError:
        return InputError(cause, str(self), line)

    @contextmanager
    def parsed_as(self, kind: str, cure: str) -> Iterator[None]:
        """Name the file in a library's errors, which for a damaged file are of every type."""
        try:
            yield
        except (CorpusalError, MemoryError):
            raise
        except Exception as error:
            raise self.error(f"this is not a whole {kind} ({error}). {cure}") from None

    def chunks(self, size: int = _CHUNK) -> Generator[bytes, None, None]:
        """The unpacked bytes."""
        done = 0
        with self._open() as (stream, most):
            try:
                while chunk := stream.read(size):
                    done += len(chunk)
                    if most is not None and done > most:
                        raise self.error(limits.UNPACKS_TOO_FAR)
                    yield chunk
                return
            except _CORRUPTION_ERRORS as error:
                cause = str(error)
        # A failed read loses its data, so find the place by reading again in small steps.
        done, line = 0, 1
        if self.path.is_file():
            with self._open() as (stream, _), suppress(*_CORRUPTION_ERRORS):
                while chunk := stream.read1(8192):
                    done, line = done + len(chunk), line + chunk.count(b"\n")
        cause = f"the file is cut off or damaged after {done:,} unpacked bytes ({cause})."
        raise self.error(f"{cause} Copy or download it again.", line)

    def head(self) -> bytes:
        """Enough of the start to tell the format by."""
        if self.path.is_fifo() or self.path.is_char_device():  # what is read here would be lost
            raise self.error("this is a pipe or a device. Save the text to a file first.")
        with closing(self.chunks(8192)) as chunks:
            return next(chunks, b"")

    def read_all(self) -> bytes:
        data = bytearray()
        for chunk in self.chunks():
            data += chunk
            if len(data) > limits.LARGEST_DOCUMENT:
                raise self.error(
                    f"this format is read whole, and the file is over the limit of "
                    f"{limits.LARGEST_DOCUMENT >> 30} GiB. Split it."
                )
        return bytes(data)

    def is_packed(self) -> bool:
        with self._open() as (_, most):
            return most is not None

    def members(self) -> list["InputFile"]:
        """The files in this zip archive, in order of name, without its README and the like."""
        with self._as_input_errors(), zipfile.ZipFile(self.path) as archive:
            entries = [entry for entry in archive.infolist() if not entry.is_dir()]
        unpacked = sum(entry.file_size for entry in entries)
        if unpacked > limits.max_unpacked_size(self.path.stat().st_size):
            raise self.error(limits.UNPACKS_TOO_FAR)
        if any(entry.flag_bits & 1 for entry in entries):
            raise self.error("the archive has a password. Unpack it first.")
        names = sorted(entry.filename for entry in entries)
        return [replace(self, member=name) for name in names if _is_content(PurePath(name))]

    @contextmanager
    def _open(self) -> Iterator[tuple[Any, int | None]]:
        """The unpacked stream and, for a compressed file, the limit on its size in bytes."""
        with ExitStack() as stack:
            with self._as_input_errors():
                stream: Any = stack.enter_context(self.path.open("rb"))
                packed = self.member is not None
                if self.member is not None:
                    archive = stack.enter_context(zipfile.ZipFile(stream))
                    stream = stack.enter_context(archive.open(self.member))
                # Content decides, not the name: browsers unpack a download and keep its `.gz`.
                start = stream.peek(10)
                for suffix, magic in _MAGIC.items():
                    if re.match(magic, start):
                        stream, packed = stack.enter_context(COMPRESSIONS[suffix](stream)), True
                most = limits.max_unpacked_size(self.path.stat().st_size) if packed else None
            yield stream, most

    @contextmanager
    def _as_input_errors(self) -> Iterator[None]:
        try:
            yield
        except FileNotFoundError:
            raise self.error("there is no such file.") from None
        except IsADirectoryError:
            raise self.error("this is a folder; name a file in it.") from None
        except OSError as error:
            raise self.error(f"the file cannot be read: {error.strerror or error}.") from None
        except NotImplementedError as error:
            raise self.error(f"{error}. Unpack the archive first.") from None
        except _CORRUPTION_ERRORS:
            raise self.error(
                f"the file is cut off or damaged: its {self.path.stat().st_size:,} bytes are not "
                "a whole zip archive. Copy or download it again."
            ) from None


def split_compression(path: PurePath) -> tuple[PurePath, str]:
    """`train.fr.xz` as `train.fr` and `.xz`."""
    if path.suffix.lower() in COMPRESSIONS:
        return path.with_suffix(""), path.suffix
    return path, ""


def expand_paths(pattern: str | Path) -> list[Path]:
    """The files that a name, a folder or a glob stands for, sorted, without hidden files."""
    path = Path(pattern).expanduser()
    if path.exists() and not path.is_dir():
        return [path]
    if path.is_dir():
        matches, cause = [path], "the folder holds no files to read."
    else:
        # Path.glob takes no absolute pattern.
        matches = [Path(name) for name in glob.glob(str(path), recursive=True)]  # noqa: PTH207
        matches = [match for match in matches if not _JUNK_FILES.fullmatch(match.name)]
        is_glob = glob.escape(str(path)) != str(path)
        cause = "no file matches this pattern." if is_glob else "there is no such file or folder."
    found = {match for match in matches if match.is_file()}
    for folder in filter(Path.is_dir, matches):
        found.update(
            inner
            for inner in folder.rglob("*")
            if inner.is_file() and _is_content(inner.relative_to(folder))
            if not (inner.suffix == ".mo" and inner.with_suffix(".po").is_file())  # made from it
        )
    if not found:
        raise InputError(cause, pattern)
    return sorted(found)


def _is_content(name: PurePath) -> bool:
    return not (
        any(map(_JUNK_FILES.fullmatch, name.parts)) or _README_OR_LICENCE.fullmatch(name.name)
    )
