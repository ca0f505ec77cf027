"""Writing Excel workbooks, a row at a time."""

import shutil
import tempfile
from collections.abc import Iterable
from decimal import Decimal
from pathlib import Path
from typing import IO, Any

import polars as pl

from corpusal.errors import InputError
from corpusal.formats import tables

_MAX_ROWS = 1_048_576
_LONGEST_CELL = 32_767
_NOT_FINITE = [float("nan"), float("inf"), float("-inf")]
_WIDE_COLUMNS = ("source", "target", "before", "after", "draft")


def write(frames: Iterable[pl.DataFrame], stream: IO[bytes]) -> None:
    import xlsxwriter

    with tempfile.TemporaryDirectory() as folder:
        draft = Path(folder, "book.xlsx")
        book = xlsxwriter.Workbook(draft, {"constant_memory": True, "tmpdir": folder})
        try:
            _fill(book, frames)
        finally:
            try:
                book.close()
            except xlsxwriter.exceptions.FileCreateError as error:
                raise error.args[0] from None
        with draft.open("rb") as written:
            shutil.copyfileobj(written, stream)


def _fill(book: Any, frames: Iterable[pl.DataFrame]) -> None:
    sheet = book.add_worksheet()
    # In a cell formatted as text, what a translator types stays as typed: 007, -5% or =Total.
    text = book.add_format({"num_format": "@", "text_wrap": True, "valign": "top"})
    plain = book.add_format({"valign": "top"})
    bold = book.add_format({"bold": True})
    row = 0
    for number, frame in enumerate(frames):
        if not number:
            sheet.freeze_panes(1, 0)
            for column, name in enumerate(frame.columns):
                sheet.set_column(column, column, 60 if name in _WIDE_COLUMNS else 14)
                sheet.write_string(0, column, name, bold)
        if row + frame.height >= _MAX_ROWS:
            raise InputError(f"A sheet holds at most {_MAX_ROWS:,} rows. Write .tsv or .tmx.")
        frame = frame.with_columns(pl.col(pl.Float32, pl.Float64).replace(_NOT_FINITE, None))
        for cells in tables.guard_apostrophes(frame).iter_rows():
            row += 1
            for column, value in enumerate(cells):
                if value is None:
                    sheet.write_blank(row, column, None, text)
                elif isinstance(value, bool):
                    sheet.write_boolean(row, column, value, plain)
                elif isinstance(value, int | float | Decimal):
                    sheet.write_number(row, column, value, plain)
                else:
                    _write_text(sheet, row, column, str(value), text)


def _write_text(sheet: Any, row: int, column: int, value: str, style: Any) -> None:
    if len(value) > _LONGEST_CELL:
        raise InputError(
            f"Row {row + 1} has a text of {len(value):,} characters, and a cell holds at most "
            f"{_LONGEST_CELL:,}. Write .xlf or .tsv."
        )
    if value.startswith("<r>") and value.endswith("</r>"):  # XlsxWriter would pass it on as XML
        sheet.write_rich_string(row, column, value[:1], value[1:2], value[2:], style)
    else:
        sheet.write_string(row, column, value, style)
