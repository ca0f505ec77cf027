"""Reading Excel workbooks, a row at a time."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, time
from itertools import islice
from typing import Any

from corpusal.errors import CorpusalError
from corpusal.formats import limits, tables
from corpusal.formats.files import InputFile
from corpusal.formats.segments import Layout
from corpusal.formats.tables import Recognise, Row, Table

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
