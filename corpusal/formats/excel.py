"""Reading Excel workbooks, a row at a time.

This calls openpyxl's parser, since its public readers lose what is struck through in an inline
string, confuse the escape `_x000D_` with that text, and pad a row to its last formatted cell.
"""

import io
import warnings
from collections.abc import Iterator
from datetime import datetime, time
from typing import IO, Any

from corpusal.formats import limits, tables
from corpusal.formats.files import InputFile
from corpusal.formats.segments import Layout
from corpusal.formats.tables import Recognise, Row, Table
from corpusal.runtime.progress import note

Runs = list[tuple[str, bool | None]]  # text, and whether it is struck; None: as its cell is

_CURE = "Save it again, or if it is another kind of file, name that with --format."


def read(file: InputFile, layout: Layout, recognise: Recognise) -> Iterator[Table]:
    """A table for each visible sheet, or for the one that --sheet names."""
    from openpyxl.reader.excel import ExcelReader
    from openpyxl.xml.constants import SHARED_STRINGS

    if not (data := file.read_all()):
        return
    warnings.filterwarnings("ignore", module="openpyxl")  # about styles, not about text
    with file.parsed_as(".xlsx workbook", _CURE):
        reader: Any = ExcelReader(io.BytesIO(data), read_only=True, keep_links=False)
        unpacked = sum(entry.file_size for entry in reader.archive.infolist())
        if unpacked > limits.max_unpacked_size(len(data)):
            raise file.error(limits.UNPACKS_TOO_FAR)
        reader.read_strings = lambda: None  # they are read here, with their runs
        reader.read()
        if part := reader.package.find(SHARED_STRINGS):
            strings = _elements(reader.archive.open(part.PartName[1:]), "}si")
            reader.shared_strings.extend(map(_runs, strings))
    sheets = reader.wb.worksheets
    chosen = [sheet for sheet in sheets if sheet.sheet_state == "visible"]
    if (asked := layout.sheet) is not None:
        chosen = [sheet for sheet in sheets if sheet.title.casefold() == asked.casefold()]
        chosen = chosen or [sheet for at, sheet in enumerate(sheets, 1) if str(at) == asked]
        if not chosen:
            titles = ", ".join(repr(sheet.title) for sheet in sheets)
            raise file.error(f"there is no sheet {asked!r}; the sheets are {titles}.")
    for sheet in chosen:
        yield tables.from_rows(file, _rows(file, sheet), recognise, layout.header, sheet.title)


def _rows(file: InputFile, sheet: Any) -> Iterator[Row]:
    from openpyxl.utils.escape import unescape
    from openpyxl.worksheet._reader import WorkSheetParser

    book, cut = sheet.parent, 0
    with file.parsed_as(".xlsx workbook", _CURE):
        source, dates = sheet._get_source(), (book._date_formats, book._timedelta_formats)
        parser = WorkSheetParser(source, sheet._shared_strings, True, book.epoch, *dates)
        fonts = {at for at, font in enumerate(book._fonts) if font.strike}
        styles = {at for at, style in enumerate(book._cell_styles) if style.fontId in fonts}
        for row in _elements(source, "}row"):
            number, cells = parser.parse_row(row)
            texts: list[str] = []
            for node, cell in zip(row, cells, strict=True):
                inline, whole = node.find("{*}is"), cell["style_id"] in styles
                runs = _value(cell["value"]) if inline is None else _runs(inline)
                kept = [text for text, struck in runs if not (whole if struck is None else struck)]
                cut += len(kept) < len(runs)
                if (text := unescape("".join(kept))).strip():
                    halves = text.encode("utf-16", "surrogatepass")  # an emoji may be two escapes
                    texts += [""] * (cell["column"] - len(texts))
                    texts[cell["column"] - 1] = halves.decode("utf-16", "replace")
            yield number, texts
    if cut:
        note(f"{file}, sheet {sheet.title}: left out struck-through text in {cut} cell(s).")


def _elements(xml: IO[bytes], name: str) -> Iterator[Any]:
    from openpyxl.xml.functions import iterparse

    for _, node in iterparse(xml):
        if node.tag.endswith(name):
            yield node
            node.clear()


def _runs(string: Any) -> Runs:
    def is_struck(font: Any) -> bool:
        return any(flag.get("val") not in ("0", "false") for flag in font.findall("{*}strike"))

    runs = string, *string.findall("{*}r")  # not rPh, a reading aid for Japanese
    parts = [(run.findtext("{*}t"), run.find("{*}rPr")) for run in runs]
    return [(text, None if font is None else is_struck(font)) for text, font in parts if text]


def _value(value: Any) -> Runs:
    match value:
        case None | list():
            return value or []
        case bool():
            value = str(value).upper()
        case float() if value.is_integer():
            value = int(value)
        case datetime() if value.time() == time():
            value = value.date()
    return [(str(value), None)]
