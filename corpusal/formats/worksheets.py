"""The cells of a worksheet as text, through openpyxl's parser.

Its public readers give a row 16,384 cells if the last is formatted, and lose what is struck through
in an inline string. They also read Excel's escape for a carriage return, `_x000D_`, the same as
those seven characters typed.
"""

from collections.abc import Iterator
from datetime import datetime, time
from functools import cache
from typing import IO, Any

from openpyxl.reader.excel import ExcelReader
from openpyxl.utils.escape import unescape
from openpyxl.worksheet._reader import WorkSheetParser
from openpyxl.xml.constants import SHARED_STRINGS
from openpyxl.xml.functions import iterparse

from corpusal.formats.tables import Row

Runs = list[tuple[str, bool | None]]  # text, and whether it is struck; None: as its cell is


class _Reader(ExcelReader):
    def read_strings(self: Any) -> None:
        if part := self.package.find(SHARED_STRINGS):
            for _, node in iterparse(self.archive.open(part.PartName[1:])):
                if node.tag.endswith("}si"):
                    self.shared_strings.append(_runs(node))
                    node.clear()


def load_workbook(data: IO[bytes]) -> Any:
    reader = _Reader(data, read_only=True, data_only=True, keep_links=False)
    reader.read()
    return reader.wb


class SheetReader(WorkSheetParser):
    def __init__(self, sheet: Any) -> None:
        book = sheet.parent
        dates = book.epoch, book._date_formats, book._timedelta_formats
        super().__init__(sheet._get_source(), sheet._shared_strings, True, *dates)
        self.is_struck = cache(lambda style: book._fonts[book._cell_styles[style].fontId].strike)
        self.struck = 0  # cells that have lost text so far

    def rows(self) -> Iterator[Row]:
        """Each row's number, and its cells up to the last that holds text."""
        for number, cells in self.parse():
            texts = {cell["column"]: text for cell in cells if (text := self._text(cell)).strip()}
            row = [""] * max(texts, default=0)
            for column, text in texts.items():
                row[column - 1] = text
            yield number, row

    def parse_cell(self, element: Any) -> Any:
        if (inline := element.find("{*}is")) is None:
            return super().parse_cell(element)
        element.remove(inline)
        return super().parse_cell(element) | {"value": _runs(inline)}

    def _text(self, cell: Any) -> str:
        match value := cell["value"]:
            case None:
                return ""
            case bool():
                value = str(value).upper()
            case float() if value.is_integer():
                value = int(value)
            case datetime() if value.time() == time():
                value = value.date()
        runs = value if isinstance(value, list) else [(str(value), None)]
        whole = cell["style_id"] and self.is_struck(cell["style_id"])
        kept = [text for text, struck in runs if not (whole if struck is None else struck)]
        self.struck += len(kept) < len(runs)
        # An emoji may be escaped as its two UTF-16 halves.
        return unescape("".join(kept)).encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _runs(string: Any) -> Runs:
    runs: Runs = []
    for run in (string, *string.findall("{*}r")):
        if text := run.findtext("{*}t"):
            strike = run.find("{*}rPr/{*}strike")
            struck = strike is not None and strike.get("val") not in ("0", "false")
            runs.append((text, None if run.find("{*}rPr") is None else struck))
    return runs
