"""Reading Excel workbooks, a row at a time.

This calls openpyxl's parser, since its public readers lose what is struck through in an inline
string, confuse the escape `_x000D_` with that text, and pad a row to its last formatted cell.
"""

import io
import re
import warnings
from collections.abc import Iterator
from datetime import datetime, time
from typing import IO, Any

from corpusal.formats import limits, tables
from corpusal.formats.files import InputFile
from corpusal.formats.segments import Layout
from corpusal.formats.tables import Recognise, Row, Table
from corpusal.formats.text_meter import TextMeter
from corpusal.runtime.progress import note

Runs = list[tuple[str, bool | None]]  # text, and whether it is struck; None: as its cell is

_CURE = "Save it again, or if it is another kind of file, name that with --format."
_ROW_OR_STRING = re.compile(rb"<(?:\w{1,20}:)?(?:row|si)[ >/]")


def read(file: InputFile, layout: Layout, recognise: Recognise) -> Iterator[Table]:
    """A table for each visible sheet, or for the one that --sheet names."""
    from openpyxl.reader.excel import ExcelReader
    from openpyxl.xml.constants import SHARED_STRINGS

    if not (data := file.read_all()):
        return
    meter = TextMeter(file)
    warnings.filterwarnings("ignore", module="openpyxl")  # about styles, not about text
    with file.parsed_as(".xlsx workbook", _CURE):
        reader: Any = ExcelReader(io.BytesIO(data), read_only=True, keep_links=False)
        unpacked = sum(entry.file_size for entry in reader.archive.infolist())
        if unpacked > meter.left:
            raise file.error(limits.REPEATS_TOO_MUCH)
        open_part = reader.archive.open
        reader.archive.open = lambda *arguments: _BoundedPart(file, open_part(*arguments))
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
        rows = _rows(file, sheet, meter)
        yield tables.from_rows(file, rows, recognise, layout.header, sheet.title)


class _BoundedPart(io.RawIOBase):
    """A part of a workbook, refused before the parser holds too much of it at once."""

    def __init__(self, file: InputFile, part: IO[bytes]) -> None:
        self._file, self._part = file, part
        self._size = self._tags = 0  # since the last block in which a row or a string began

    def readinto(self, buffer: Any) -> int:
        block = self._part.read(len(buffer))
        if _ROW_OR_STRING.search(block):
            self._size = self._tags = 0
        self._size, self._tags = self._size + len(block), self._tags + block.count(b"<")
        if self._size > limits.LARGEST_PIECE or self._tags > limits.MOST_TAGS:
            raise self._file.error(
                f"a row, a cell or a list of styles in {self._part.name} is over the limit of "
                f"{limits.LARGEST_PIECE >> 20} MiB or {limits.MOST_TAGS:,} tags. If you trust the "
                "workbook, save it as CSV."
            )
        buffer[: len(block)] = block
        return len(block)


def _rows(file: InputFile, sheet: Any, meter: TextMeter) -> Iterator[Row]:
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
                size = sum(len(text) for text, _ in runs)
                meter.add(size + len(runs), number, size)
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
