"""Excel workbooks, read and written a row at a time."""

import io
import re
import shutil
import tempfile
import warnings
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime, time
from decimal import Decimal
from itertools import islice
from pathlib import Path
from typing import IO, Any

import polars as pl

from corpusal.errors import CorpusalError, InputError
from corpusal.formats import limits, tables
from corpusal.formats.files import InputFile
from corpusal.formats.segments import Layout
from corpusal.formats.tables import Recognise, Row, Table

_MAX_ROWS = 1_048_576
_LONGEST_CELL = 32_767
_NOT_FINITE = [float("nan"), float("inf"), float("-inf")]
_WIDE_COLUMNS = ("source", "target", "before", "after", "draft")
_ESCAPED_CONTROL = re.compile(r"_x00[01][0-9A-F]_")  # how Excel stores, for one, a carriage return


def read(file: InputFile, layout: Layout, recognise: Recognise) -> Iterator[Table]:
    """A table for each visible sheet, or for the one that --sheet names."""
    import openpyxl

    data = io.BytesIO(file.read_all())
    if not data.getbuffer().nbytes:
        return
    with _as_input_errors(file):
        unpacked = sum(entry.file_size for entry in zipfile.ZipFile(data).infolist())
        if unpacked > limits.max_unpacked_size(data.getbuffer().nbytes):
            raise file.error(limits.UNPACKS_TOO_FAR)
        book = openpyxl.load_workbook(data, read_only=True, data_only=True, keep_links=False)
    sheets = book.worksheets
    if (asked := layout.sheet) is None:
        chosen = [sheet for sheet in sheets if sheet.sheet_state == "visible"]
    else:
        chosen = [sheet for sheet in sheets if sheet.title.casefold() == asked.casefold()]
        chosen = chosen or [sheet for at, sheet in enumerate(sheets, 1) if str(at) == asked]
        if not chosen:
            titles = ", ".join(repr(sheet.title) for sheet in sheets)
            raise file.error(f"there is no sheet {asked!r}; the sheets are {titles}.")
    for sheet in chosen:
        yield tables.from_rows(file, _rows(file, sheet), recognise, layout.header, sheet.title)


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


def _rows(file: InputFile, sheet: Any) -> Iterator[Row]:
    sheet.reset_dimensions()  # some programs state a wrong size
    rows = enumerate(sheet.iter_rows(values_only=True), 1)
    while True:
        with _as_input_errors(file):
            block = list(islice(rows, 200))
        if not block:
            return
        for number, values in block:
            cells = [_cell(value) for value in values]
            while cells and not cells[-1]:
                cells.pop()
            yield number, cells


def _cell(value: object) -> str:
    match value:
        case None:
            return ""
        case str():
            return _ESCAPED_CONTROL.sub(" ", value)
        case bool():
            return str(value).upper()
        case float() if value.is_integer():
            return str(int(value))
        case datetime() if value.time() == time():
            return str(value.date())
    return str(value)


@contextmanager
def _as_input_errors(file: InputFile) -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and the like, not about text
            yield
    except CorpusalError:
        raise
    except Exception as error:  # openpyxl lets every kind through from a damaged file
        raise file.error(
            f"this is not a whole .xlsx workbook ({error}). Save it again, or if it is another "
            "kind of file, name that with --format."
        ) from None
