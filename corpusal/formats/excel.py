"""Reading Excel workbooks, a row at a time."""

import io
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice

from corpusal.errors import CorpusalError
from corpusal.formats import limits, tables
from corpusal.formats.files import InputFile
from corpusal.formats.segments import Layout
from corpusal.formats.tables import Recognise, Row, Table
from corpusal.runtime.progress import note


def read(file: InputFile, layout: Layout, recognise: Recognise) -> Iterator[Table]:
    """A table for each visible sheet, or for the one that --sheet names."""
    from corpusal.formats.worksheets import SheetReader, load_workbook

    data = io.BytesIO(file.read_all())
    if not data.getbuffer().nbytes:
        return
    with _as_input_errors(file):
        unpacked = sum(entry.file_size for entry in zipfile.ZipFile(data).infolist())
        if unpacked > limits.max_unpacked_size(data.getbuffer().nbytes):
            raise file.error(limits.UNPACKS_TOO_FAR)
        book = load_workbook(data)
    sheets = book.worksheets
    if (asked := layout.sheet) is None:
        chosen = [sheet for sheet in sheets if sheet.sheet_state == "visible"]
    else:
        chosen = [sheet for sheet in sheets if sheet.title.casefold() == asked.casefold()]
        chosen = chosen or [sheet for at, sheet in enumerate(sheets, 1) if str(at) == asked]
        if not chosen:
            titles = ", ".join(repr(sheet.title) for sheet in sheets)
            raise file.error(f"there is no sheet {asked!r}; the sheets are {titles}.")

    def rows(reader: SheetReader, title: str) -> Iterator[Row]:
        found = reader.rows()
        while True:
            with _as_input_errors(file):
                block = list(islice(found, 200))
            if not block:
                break
            yield from block
        if reader.struck:
            note(f"{file}, sheet {title}: left out struck-through text in {reader.struck} cell(s).")

    for sheet in chosen:
        found = rows(SheetReader(sheet), sheet.title)
        yield tables.from_rows(file, found, recognise, layout.header, sheet.title)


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
