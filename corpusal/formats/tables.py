"""What delimited text, workbooks, JSON Lines and Parquet have in common: columns of text."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice

import polars as pl

from corpusal.formats import limits
from corpusal.formats.files import InputFile
from corpusal.formats.headers import names_a_side
from corpusal.formats.segments import FRAME_ROWS
from corpusal.formats.text_meter import TextMeter

Row = tuple[int, Sequence[str]]  # its line, and its cells
Recognise = Callable[[Sequence[str]], int]  # how many wanted columns a row names

SAMPLE_ROWS = 1000
HEADER_WITHIN = 30  # rows
_MAX_UNNAMED = 256  # columns of a sheet that are read though the header does not reach them
_MAX_FULL_TITLES = 6  # with more rows as full as itself above it, a row is not the header

# A spreadsheet takes a cell that starts so for a formula, unless an apostrophe comes first. Text
# that already has such apostrophes gets one more, so that taking one off always restores it.
_FORMULA = r"^('*\s*[=+\-@])"
_GUARDED = r"^'('*\s*[=+\-@])"


@dataclass(frozen=True)
class Table:
    """Frames have `line`, `skip`, and a text column for each position: "0", "1" and so on."""

    header: Sequence[str] | None
    first: pl.DataFrame
    rest: Iterator[pl.DataFrame]
    sheet: str | None = None
    titles: int = 0  # rows of text before the data, besides the header
    guarded: bool = False  # a spreadsheet's format, where formulas may have been guarded

    @property
    def width(self) -> int:
        return self.first.width - 2

    def frames(self) -> Iterator[pl.DataFrame]:
        return chain([self.first], self.rest)

    def values(self, position: int) -> pl.Series:
        """The filled cells of a column in the first frame."""
        cells = self.first[str(position)].str.strip_chars()
        return cells.filter(cells != "")


def from_rows(
    file: InputFile,
    rows: Iterable[Row],
    recognise: Recognise,
    header: bool | None,
    sheet: str | None = None,
) -> Table:
    """Find the header among the rows of a sheet or a delimited file. Empty rows are not data."""
    filled = (row for row in rows if any(map(str.strip, row[1])))
    sample = list(islice(filled, SAMPLE_ROWS))
    at = None if header is False else _find_header(sample, recognise, header is True)
    if at is None:
        names, titles = None, 0
        width = _usual_width(sample)
    else:
        names, titles, sample = [name.strip() for name in sample[at][1]], at, sample[at + 1 :]
        second = [name.strip() for name in sample[0][1]] if sample else []
        if _are_languages(second, names, recognise):
            names, titles, sample = max(second, names, key=recognise), titles + 1, sample[1:]
        width = len(names)
    if sheet is not None:  # a workbook's cells cannot slip sideways, so rows may be of any length
        width = max([len(names or ()), *(min(len(cells), _MAX_UNNAMED) for _, cells in sample)])
        names = names and names + [""] * (width - len(names))
    if width > limits.MAX_COLUMNS:
        raise file.error(f"it has {width:,} columns, over the limit of {limits.MAX_COLUMNS:,}.")
    frames = _frames(chain(sample, filled), width, strict=sheet is None)
    return Table(names, next(frames), frames, sheet, titles, guarded=True)


def from_frames(file: InputFile, names: Sequence[str], frames: Iterator[pl.DataFrame]) -> Table:
    """A table whose format names its columns. Frames have `line` first, then those columns."""
    numbered = (
        frame.select(
            pl.nth(0).cast(pl.Int64).alias("line"),
            pl.lit(None, pl.String).alias("skip"),
            *(pl.nth(position + 1).alias(str(position)) for position in range(len(names))),
        )
        for frame in TextMeter(file).frames(frames)
    )
    return Table(names, next(numbered, _frame([], len(names), strict=False)), numbered)


def guard_formulas(frame: pl.DataFrame) -> pl.DataFrame:
    """Keep a spreadsheet from running text as a formula: `=x` becomes `'=x`."""
    return frame.with_columns(pl.col(pl.String).str.replace(_FORMULA, "'$1"))


def guard_apostrophes(frame: pl.DataFrame) -> pl.DataFrame:
    """Add an apostrophe only where `unguarded` would remove one: `'=x` becomes `''=x`."""
    return frame.with_columns(pl.col(pl.String).str.replace(_GUARDED, "''$1"))


def unguarded(cells: pl.Expr) -> pl.Expr:
    return cells.str.replace(_GUARDED, "$1")


def _find_header(sample: list[Row], recognise: Recognise, certain: bool) -> int | None:
    top = [cells for _, cells in sample[:HEADER_WITHIN]]
    if not top:
        return None
    filled = [sum(1 for cell in cells if cell.strip()) for cells in top]
    scores = [recognise(cells) for cells in top]
    best = scores.index(max(scores))
    if sum(count >= filled[best] for count in filled[:best]) > _MAX_FULL_TITLES:
        scores[best] = 0
    # One known word may be a sentence that reads "Text": it counts only with no data above it.
    after_gap = best in (1, 2) and sample[best][0] > sample[best - 1][0] + 1
    if scores[best] > 1 or (
        scores[best] and (after_gap or max([0, *filled[:best]]) < filled[best])
    ):
        return best
    if certain:
        return next(at for at, count in enumerate(filled) if 2 * count > max(filled))
    # A word above a column of numbers is a header, whatever it says.
    leading = [cells[0].strip() for _, cells in sample]
    if len(leading) > 1 and not leading[0].isdigit() and all(map(str.isdigit, leading[1:])):
        return 0
    return None


def _are_languages(cells: list[str], header: list[str], recognise: Recognise) -> bool:
    """As `en, es` under `Source, Target`. `IT, TI` and `Source, Ziel` are pairs to read."""
    return (
        1 < recognise(cells) == sum(map(bool, cells))
        and recognise([*header, *cells]) == recognise(header)
        and not any(map(names_a_side, cells))
    )


def _usual_width(sample: list[Row]) -> int:
    """The commonest length of a row, or a greater one if many rows have it."""
    counts = Counter(len(cells) for _, cells in sample)
    most = max(counts.values(), default=0)
    return max((width for width, count in counts.items() if 2 * count > most), default=0)


def _frames(rows: Iterator[Row], width: int, strict: bool) -> Iterator[pl.DataFrame]:
    # Few rows at a time are Python objects, or the garbage collector takes most of the time.
    blocks = iter(lambda: list(islice(rows, SAMPLE_ROWS)), [])
    parts = chain([_frame([], width, strict)], (_frame(block, width, strict) for block in blocks))
    count = max(2, min(FRAME_ROWS, 10 * FRAME_ROWS // (width + 1)) // SAMPLE_ROWS)
    while batch := list(islice(parts, count)):
        yield pl.concat(batch, rechunk=True)


def _frame(rows: list[Row], width: int, strict: bool) -> pl.DataFrame:
    skip: list[str | None] = [None] * len(rows)
    grid: list[Sequence[str | None]] = [cells for _, cells in rows]
    for at, (_, cells) in enumerate(rows):
        if len(cells) != width:
            if strict and "".join(cells[width:]).strip():
                skip[at] = "more cells than the other rows"
            grid[at] = [*cells[:width], *[None] * (width - len(cells))]
    return pl.DataFrame(
        [
            pl.Series("line", [line for line, _ in rows], pl.Int64),
            pl.Series("skip", skip, pl.String),
            *(pl.Series(str(at), [cells[at] for cells in grid], pl.String) for at in range(width)),
        ]
    )
