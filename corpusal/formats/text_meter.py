"""Counting the text that a file gives, since a small file can refer to one long text many times."""

from collections.abc import Iterator

import polars as pl

from corpusal.formats import limits
from corpusal.formats.files import InputFile
from corpusal.formats.segments import Unit


class TextMeter:
    """Refuses a text that is too long, and more text than the file could hold if compressed."""

    def __init__(self, file: InputFile) -> None:
        self._file = file
        self.left = limits.max_unpacked_size(file.path.stat().st_size)

    def add(self, size: int, line: int | None = None, longest: int = 0) -> None:
        """Count `size` more characters, of which `longest` are in one cell or segment."""
        if longest > limits.LONGEST_LINE:
            raise self._file.error(limits.TOO_LONG, line)
        self.left -= size
        if self.left < 0:
            raise self._file.error(limits.REPEATS_TOO_MUCH, line)

    def units(self, units: Iterator[Unit]) -> Iterator[Unit]:
        for unit in units:
            sizes = [len(text) for text in unit if type(text) is str]
            self.add(sum(sizes), unit.line, max(sizes, default=0))
            yield unit

    def frames(self, frames: Iterator[pl.DataFrame]) -> Iterator[pl.DataFrame]:
        """A frame has the line first, and then columns of text."""
        for frame in frames:
            for column in frame.get_columns()[1:]:
                sizes = column.str.len_bytes().cast(pl.Int64)
                self.add(int(sizes.sum()))
                for row in (sizes > limits.LONGEST_LINE).arg_true():
                    self.add(0, frame.item(row, 0), len(column[row]))
            yield frame
