"""Writing Excel workbooks, a row at a time: plain tables, and packages for translators."""

import io
import math
import re
import shutil
import tempfile
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from decimal import Decimal
from pathlib import Path
from typing import IO, Any

import polars as pl
from rich.cells import cell_len

from corpusal.errors import InputError
from corpusal.formats import tables
from corpusal.formats.brief import Brief, is_right_to_left, language_name

_MAX_ROWS = 1_048_576
_LONGEST_CELL = 32_767
_LINE, _TALLEST_ROW = 15, 409  # points
_WRAPPING_LOSS = 1.25  # of a column's width, to word breaks and to fonts wider than ours
_BRIEF_WIDTH = 110
_NOT_FINITE = [float("nan"), float("inf"), float("-inf")]
_IN_SOURCE_LANGUAGE = ("source", "match_source", "before", "after")
_IN_TARGET_LANGUAGE = ("target", "match_target", "draft")
_WIDTHS = (
    dict.fromkeys(_IN_SOURCE_LANGUAGE + _IN_TARGET_LANGUAGE, 50)
    | dict.fromkeys(("comment", "note", "terms", "query"), 30)
    | {"context": 20, "document": 20, "id": 10, "match": 10}
)
# In a cell formatted as text, what a translator types stays as typed: 007, -5% or =Total.
_TEXT = {"num_format": "@", "text_wrap": True, "valign": "top"}
_TO_FILL_IN = {"locked": False, "bg_color": "#FFFBE6", "border": 1, "border_color": "#D9D9D9"}
_ALLOWED = dict.fromkeys(("format_cells", "format_columns", "format_rows", "autofilter"), True)
_LEGEND = {
    "target": "your translation. Keep each placeholder, such as {name} or %s, as it is.",
    "comment": "your questions and remarks, if you have any.",
    "context": "which meaning of the source is wanted. Rows with one source may differ.",
    "note": "what the author of the text says about it.",
    "match": "how much of the source equals match_source, whose translation is match_target.",
    "terms": "the glossary's translations. Inflect them as needed.",
    "draft": "a machine translation.",
}


def write(frames: Iterable[pl.DataFrame], stream: IO[bytes]) -> None:
    with _workbook(stream) as book:
        _fill(book, book.add_worksheet(), frames)


def write_package(
    frames: Iterable[pl.DataFrame],
    stream: IO[bytes],
    source: str,
    target: str,
    briefs: Sequence[Brief],
) -> None:
    """The table stays on the first sheet, from row 1, where programs look for it."""

    def style(name: str) -> dict[str, Any]:
        chosen: dict[str, Any] = {**_TO_FILL_IN} if name in ("target", "comment") else {}
        if name in _IN_SOURCE_LANGUAGE + _IN_TARGET_LANGUAGE:
            is_reversed = is_right_to_left(source if name in _IN_SOURCE_LANGUAGE else target)
            chosen |= {"reading_order": 2, "align": "right"} if is_reversed else {}
        if name in ("id", "match"):
            chosen |= {"align": "center", "num_format": '0"%"' if name == "match" else "0"}
        return chosen

    job = [f"Translate from {language_name(source)} into {language_name(target)}."]
    for brief in briefs:
        job.append(f"Order {brief.order}{f', due {brief.due}' if brief.due else ''}.")
        job += [f"Instructions: {brief.instructions}"] if brief.instructions else []
    with _workbook(written := io.BytesIO()) as book:
        sheet = book.add_worksheet("Translate")
        rows, names = _fill(book, sheet, frames, style)
        sheet.autofilter(0, 0, rows, len(names) - 1)
        sheet.protect(options=_ALLOWED)
        # The workbook opens on the first target, whose prompt shows the start of the brief.
        first = (1, names.index("target")) * 2
        shown = {"input_title": "First read the sheet Brief", "input_message": " ".join(job[:2])}
        sheet.data_validation(*first, {"validate": "any", **shown})
        sheet.set_selection(*first)
        _write_brief(book, job, names)
    stream.write(_let_rows_grow(written))


def _write_brief(book: Any, job: list[str], names: list[str]) -> None:
    """Whole sentences in one column, so that no cell is taken for a header on import."""
    sheet = book.add_worksheet("Brief")
    sheet.set_column(0, 0, _BRIEF_WIDTH)
    sheet.set_tab_color("#FFC000")
    sheet.hide_gridlines(2)
    sheet.protect(options=_ALLOWED)
    how = "Fill in the yellow cells of the sheet Translate, and send this file back."
    legend = [f"Column {name}: {meaning}" for name, meaning in _LEGEND.items() if name in names]
    title, text = book.add_format(_TEXT | {"bold": True}), book.add_format(_TEXT)
    for row, line in enumerate([*job, "", how, *legend]):
        sheet.set_row(row, _height([line], [_BRIEF_WIDTH]))
        _write_text(sheet, row, 0, line, text if row else title)


def _height(cells: Sequence[object], widths: Sequence[int]) -> int:
    """An estimate. Excel fits rows to their text on opening, but LibreOffice may not."""
    lines = (
        sum(math.ceil(_WRAPPING_LOSS * cell_len(line) / width) or 1 for line in cell.split("\n"))
        for cell, width in zip(cells, widths, strict=True)
        if isinstance(cell, str)
    )
    return min(_LINE * max(lines, default=1), _TALLEST_ROW)


def _let_rows_grow(workbook: IO[bytes]) -> bytes:
    """XlsxWriter marks any height as fixed, which would hide the end of a long translation."""
    changed = io.BytesIO()
    with zipfile.ZipFile(workbook) as old, zipfile.ZipFile(changed, "w") as new:
        for part in old.infolist():
            new.writestr(part, re.sub(rb'(<row [^>]*) customHeight="1"', rb"\1", old.read(part)))
    return changed.getvalue()


@contextmanager
def _workbook(stream: IO[bytes]) -> Iterator[Any]:
    import xlsxwriter

    with tempfile.TemporaryDirectory() as folder:
        draft = Path(folder, "book.xlsx")
        book = xlsxwriter.Workbook(draft, {"constant_memory": True, "tmpdir": folder})
        try:
            yield book
        finally:
            try:
                book.close()
            except xlsxwriter.exceptions.FileCreateError as error:
                raise error.args[0] from None
        with draft.open("rb") as written:
            shutil.copyfileobj(written, stream)


def _fill(
    book: Any,
    sheet: Any,
    frames: Iterable[pl.DataFrame],
    style: Callable[[str], dict[str, Any]] | None = None,
) -> tuple[int, list[str]]:
    """Returns the number of rows, and the columns' names.

    A package has a `style`, which gives each column's own format, and its rows get heights.
    """
    row, names = 0, []
    for number, frame in enumerate(frames):
        if not number:
            names = frame.columns
            widths = [_WIDTHS.get(name, 14) for name in names]
            own = [style(name) if style else {} for name in names]
            texts = [book.add_format(_TEXT | each) for each in own]
            plains = [book.add_format({"valign": "top"} | each) for each in own]
            bold = book.add_format({"bold": True})
            sheet.freeze_panes(1, 0)
            for column, name in enumerate(names):
                sheet.set_column(column, column, widths[column])
                sheet.write_string(0, column, name, bold)
        if row + frame.height >= _MAX_ROWS:
            raise InputError(f"A sheet holds at most {_MAX_ROWS:,} rows. Write .tsv or .tmx.")
        frame = frame.with_columns(pl.col(pl.Float32, pl.Float64).replace(_NOT_FINITE, None))
        for cells in tables.guard_apostrophes(frame).iter_rows():
            row += 1
            if style:
                sheet.set_row(row, _height(cells, widths))
            for column, value in enumerate(cells):
                if value is None:
                    sheet.write_blank(row, column, None, texts[column])
                elif isinstance(value, bool):
                    sheet.write_boolean(row, column, value, plains[column])
                elif isinstance(value, int | float | Decimal):
                    sheet.write_number(row, column, value, plains[column])
                else:
                    _write_text(sheet, row, column, str(value), texts[column])
    return row, names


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
