"""What every format reads into and writes from."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Literal, NamedTuple

import polars as pl

# Text is as the file has it: cleaning, and deciding what a blank side means, is the caller's job.
SEGMENT_SCHEMA = pl.Schema(
    {
        "line": pl.Int64(),  # where the user finds it: the line, row or unit, from 1
        "id": pl.String(),  # as written in the file, or null
        "source": pl.String(),
        "target": pl.String(),  # null where the file holds no translation
        "document": pl.String(),  # where the format has documents, else null
        "skip": pl.String(),  # why the reader sets this segment aside, else null
        "order": pl.String(),  # the reference that an export carried, else null
        "comment": pl.String(),  # the translator's, in a return
        "note": pl.String(),  # the comment that came with the source, for the translator
        "other_targets": pl.List(pl.String),  # a test set's further references, else null
        "context": pl.String(),  # tells apart entries with one source, as gettext's msgctxt does
        "person_columns": pl.String(),  # the columns that show a table to be about people, in words
        "person_names": pl.String(),  # the row's cells in its columns of names
    }
)

ORDER_REFERENCE = r"ORD[0-9]+-[0-9A-F]{4}"

# What the caller needs of a file; it settles, for one, whether a lone column is source or target.
#   pool     a source, and a target if there is one
#   pairs    a source and a target
#   returns  a target, and an id or a source
Purpose = Literal["pool", "pairs", "returns"]


@dataclass(frozen=True)
class Layout:
    """A file's format, encoding and columns, as the user gives them. None means: detect it."""

    format: str | None = None
    encoding: str | None = None
    delimiter: str | None = None
    header: bool | None = None
    source_column: str | None = None  # a header, a number from 1, or a language code in the file
    target_column: str | None = None
    id_column: str | None = None
    sheet: str | None = None


@dataclass(frozen=True)
class Request:
    """A reader's arguments: the project's languages, the purpose and the layout."""

    source: str
    target: str
    purpose: Purpose
    layout: Layout
    is_glossary: bool = False  # if so, a pair whose status is not good is skipped
    targets: tuple[str, ...] = ()  # all the project's, if it has several

    @property
    def codes(self) -> tuple[str, str]:
        """The source and target codes to look for in a file that labels its languages."""
        return self.layout.source_column or self.source, self.layout.target_column or self.target


FRAME_ROWS = 100_000


class Unit(NamedTuple):
    """A row of SEGMENT_SCHEMA, for the formats that are read one unit at a time."""

    line: int
    id: str | None = None
    source: str | None = None
    target: str | None = None
    document: str | None = None
    skip: str | None = None
    order: str | None = None
    comment: str | None = None
    note: str | None = None
    other_targets: list[str] | None = None
    context: str | None = None
    person_columns: str | None = None
    person_names: str | None = None


def as_segments(frame: pl.DataFrame) -> pl.DataFrame:
    """The frame in SEGMENT_SCHEMA, with nulls for the columns that it lacks."""
    return frame.select(
        (pl.col(name) if name in frame.columns else pl.lit(None)).cast(kind).alias(name)
        for name, kind in SEGMENT_SCHEMA.items()
    )


def unit_frames(units: Iterator[Unit]) -> Iterator[pl.DataFrame]:
    while rows := list(islice(units, FRAME_ROWS)):
        columns = zip(SEGMENT_SCHEMA.items(), zip(*rows, strict=True), strict=True)
        filled = [  # most columns of most files are empty
            pl.Series(name, values, kind)
            for (name, kind), values in columns
            if values.count(None) < len(values)
        ]
        yield as_segments(pl.DataFrame(filled))
