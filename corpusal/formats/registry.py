"""The table of formats. To add one, write its module and give it a row in `FORMATS`."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import KW_ONLY, dataclass
from functools import partial
from pathlib import Path
from typing import IO

import polars as pl

from corpusal.errors import UsageError
from corpusal.formats import (
    delimited,
    excel,
    excel_export,
    jsonl,
    parquet,
    plain,
    po,
    sgml,
    tbx,
    tmx,
    tmx_export,
    wmt,
    xliff,
    xliff_export,
)
from corpusal.formats.files import InputFile
from corpusal.formats.output import Outputs
from corpusal.formats.segments import Layout, Request, Unit
from corpusal.formats.tables import Recognise, Table

Frames = Iterable[pl.DataFrame]


@dataclass(frozen=True)
class Format:
    """A format has one of the three readers, and the matching writer if it can be written."""

    name: str  # for --format; it also counts as an extension
    extensions: tuple[str, ...]  # the usual one first
    _: KW_ONLY
    roots: tuple[str, ...] = ()  # first tags that identify it, whatever the file's name
    magic: bytes | None = None  # first bytes that identify it

    # Tables: rows with columns to choose from.
    read_tables: Callable[[InputFile, Layout, Recognise], Iterator[Table]] | None = None
    write_table: Callable[[Frames, IO[bytes]], None] | None = None
    write_exact: Callable[[Frames, IO[bytes]], None] | None = None  # leaves formulas unescaped
    holds_lists: bool = False  # whether a cell may be a list or a struct
    # Bilingual files: units that are labelled with their languages.
    read_units: Callable[[InputFile, Request], Iterator[Unit]] | None = None
    write_units: Callable[[Frames, IO[bytes], str, str], None] | None = None
    # Aligned files: one language a file.
    read_side: Callable[[InputFile, str | None, str | None], plain.Side] | None = None
    write_sides: Callable[[Frames, Outputs, Path, str, str], list[Path]] | None = None

    @property
    def is_writable(self) -> bool:
        return bool(self.write_table or self.write_units or self.write_sides)


TEXT = Format("text", ("txt",), read_side=plain.read_side, write_sides=plain.write)

FORMATS = [
    TEXT,
    Format(
        "tsv",
        ("tsv", "tab"),
        read_tables=delimited.read_tsv,
        write_table=partial(delimited.write_tsv, guard=True),
        write_exact=delimited.write_tsv,
    ),
    Format("csv", ("csv",), read_tables=delimited.read_csv, write_table=delimited.write_csv),
    Format(
        "jsonl",
        ("jsonl", "ndjson"),
        read_tables=jsonl.read,
        write_table=jsonl.write,
        holds_lists=True,
    ),
    Format(
        "json", ("json",), read_tables=jsonl.read, write_table=jsonl.write_array, holds_lists=True
    ),
    Format(
        "parquet",
        ("parquet", "pq"),
        magic=b"PAR1\x15",
        read_tables=parquet.read,
        write_table=parquet.write,
        holds_lists=True,
    ),
    Format("xlsx", ("xlsx", "xlsm"), read_tables=excel.read, write_table=excel_export.write),
    Format("tmx", ("tmx",), roots=("tmx",), read_units=tmx.read, write_units=tmx_export.write),
    Format(
        "xliff",
        ("xlf", "sdlxliff", "mqxliff", "xliff1.2"),
        roots=("xliff",),
        read_units=xliff.read,
        write_units=xliff_export.write_version_1,
    ),
    Format(
        "xliff2",
        ("xlf2", "xliff2.0"),
        read_units=xliff.read,
        write_units=xliff_export.write_version_2,
    ),
    Format("mxliff", ("mxliff",), read_units=xliff.read),
    Format("tbx", ("tbx",), roots=("martif", "tbx"), read_units=tbx.read),
    Format("po", ("po", "pot"), read_units=po.read),
    Format("sgml", ("sgm",), roots=("srcset", "refset", "tstset"), read_side=sgml.read_side),
    Format("wmt", ("wmt",), roots=("dataset",), read_units=wmt.read),
]


def format_of_extension(extension: str) -> Format | None:
    """`extension` is in lower case, without its dot."""
    return next((each for each in FORMATS if extension in (each.name, *each.extensions)), None)


def named_format(name: str) -> Format:
    """The format that --format names."""
    if found := format_of_extension(name.lower().lstrip(".").replace("-", "")):
        return found
    raise UsageError(f"{name!r} is not a format; use one of {format_names()}.")


def format_names() -> str:
    """For messages and hints, as are the lists of extensions below."""
    return ", ".join(each.name for each in FORMATS)


def written_extensions() -> str:
    return ", ".join(f".{each.extensions[0]}" for each in FORMATS if each.is_writable)


def table_extensions() -> str:
    return ", ".join(f".{each.extensions[0]}" for each in FORMATS if each.write_table)
