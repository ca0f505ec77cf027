import datetime
import shutil
import subprocess
import zipfile

import openpyxl
import polars as pl
import pytest
import xlsxwriter
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.styles import Font

from corpusal.errors import InputError
from corpusal.formats import Layout, excel, write_segments
from corpusal.formats.files import InputFile

TABLE = [["id", "source", "target"], [1, "a", "x"], [2, "b", None]]
ROWS = [("1", "a", "x"), ("2", "b", None)]
NOTES = [["Notes"], ["Translate column C"]]
TRICKY = ["=Total", "-5% today", "@home", "'Tis late", "007", "1/2", "+34 600", "TRUE", "<r>a</r>"]


@pytest.fixture
def workbook(tmp_path):
    def workbook(hidden=None, **sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for title, rows in sheets.items():
            sheet = book.create_sheet(title)
            sheet.sheet_state = "hidden" if title == hidden else "visible"
            for row in rows:
                sheet.append(row)
        book.save(tmp_path / "a.xlsx")
        return tmp_path / "a.xlsx"

    return workbook


@pytest.mark.parametrize(
    "sheets",
    [
        {"data": TABLE},
        {"data": TABLE[1:]},
        {"data": [["Batch 7"], [], *([None, *row] for row in TABLE), [], [None, None]]},
        {"data": [TABLE[0], [*TABLE[1], None, "a remark"], TABLE[2]]},
        {"notes": NOTES, "data": TABLE},
        {"data": TABLE, "notes": NOTES, "empty": []},
        {"one": TABLE[:2], "two": TABLE[::2]},
        {"data": TABLE, "old": TABLE, "hidden": "old"},
    ],
)
def test_layouts(workbook, read, sheets):
    assert read(workbook(**sheets), purpose="returns", show="id source target") == ROWS


def test_choosing_a_sheet(workbook, read):
    path = workbook(one=[["a", "x"]], two=[["b", "y"]])
    with pytest.raises(InputError, match="Choose one of 'one', 'two' with --sheet"):
        read(path)
    assert read(path, sheet="TWO") == read(path, sheet="2") == [("b", "y")]
    with pytest.raises(InputError, match="no sheet 'three'; the sheets are 'one', 'two'"):
        read(path, sheet="three")


def test_typed_cells_become_text(workbook, read):
    values = [12.0, 1.5, True, datetime.datetime(2024, 3, 1), "a_x000D_\nb"]
    path = workbook(data=[["source"], *([value] for value in values)])
    texts = ["12", "1.5", "TRUE", "2024-03-01", "a\r\nb"]
    assert read(path, purpose="pool", show="line source") == list(enumerate(texts, 2))


@pytest.mark.parametrize("inline", [False, True])
def test_struck_through_text_is_left_out(tmp_path, read, notes, inline):
    path = tmp_path / "a.xlsx"
    with xlsxwriter.Workbook(path, {"constant_memory": inline}) as book:
        sheet = book.add_worksheet()
        struck, bold = book.add_format({"font_strikeout": True}), book.add_format({"bold": True})
        sheet.write_row(0, 0, ["id", "target"])
        sheet.write_rich_string(1, 1, "Abra la ", struck, "ventana", bold, "puerta")
        sheet.write_row(2, 0, [2])
        sheet.write_string(2, 1, "Todo mal", struck)
        # Excel formats the cell as its first run, and states only the fonts that differ.
        sheet.write_rich_string(3, 1, "Mal", bold, "Bien", struck)
    assert read(path, purpose="returns", show="target") == [("Abra la puerta",), (None,), ("Bien",)]
    assert notes == [f"{path}, sheet Sheet1: left out struck-through text in 3 cell(s)."]


def test_a_font_that_says_it_is_not_struck(workbook, read):
    runs = [TextBlock(InlineFont(strike=strike), str(strike)) for strike in (True, False)]
    assert read(workbook(data=[["en", "es"], ["a", CellRichText(runs)]])) == [("a", "False")]


@pytest.mark.parametrize("inline", [False, True])
def test_excels_escapes_are_told_from_text_that_looks_like_them(tmp_path, read, inline):
    texts = ["a_x000D_b", "a\rb", "_x005F_", "x005F_y", "col_x0041_", "a\x0bb", "😀"]
    with xlsxwriter.Workbook(tmp_path / "a.xlsx", {"constant_memory": inline}) as book:
        book.add_worksheet().write_column(0, 0, ["source", *texts])
    assert read(tmp_path / "a.xlsx", purpose="pool") == [(text, None) for text in texts]


def test_a_source_with_a_leftover_escape_survives_the_round_trip(tmp_path, read):
    frame = pl.DataFrame({"id": [1], "source": ["Open it._x000D_ Then wait."], "target": None})
    write_segments([frame], tmp_path / "a.xlsx", source="en", target="es")
    assert read(tmp_path / "a.xlsx", purpose="returns") == [(frame["source"][0], None)]


@pytest.mark.slow
def test_leftovers_in_the_last_column_do_not_widen_the_table(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["id", "source", "target"])
    for row in range(2, 5002):
        book.active.append([row, "a", "x"])
        book.active[f"XFD{row}"].font = Font(bold=True)
    book.active["XFD3"] = " "
    book.save(tmp_path / "a.xlsx")
    (table,) = excel.read(InputFile(tmp_path / "a.xlsx"), Layout(header=True), lambda cells: 0)
    assert (table.width, table.first.height) == (3, 5000)


BRIEF = [["Order", "ORD1-ABCD"], ["Source", "English", "Target", "Spanish"], ["Comment", "Use tú"]]


@pytest.mark.parametrize(
    "sheets",
    [
        {"data": [*BRIEF, [], *TABLE]},
        {"brief": BRIEF, "data": TABLE},
        {"brief": [["Source", "Target"], ["en", "es"], ["Due", "May"]], "data": TABLE},
        {"data": TABLE, "terms": [["English", "Spanish"], ["valve", "válvula"]]},
    ],
)
def test_a_brief_is_not_part_of_a_return(workbook, read, sheets):
    assert read(workbook(**sheets), purpose="returns", show="id source target") == ROWS


def test_a_workbook_is_known_by_its_content(workbook, read, save, tmp_path):
    data = workbook(data=TABLE).read_bytes()
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("batch.xlsx", data)
    assert read(save("a.csv", data)) == read(tmp_path / "a.zip") == [("a", "x"), ("b", None)]
    with pytest.raises(InputError, match=r"not a whole \.xlsx workbook"):
        read(save("b.xlsx", data[:-100]))


def export(path):
    frame = pl.DataFrame({"id": range(len(TRICKY)), "source": TRICKY, "target": None})
    write_segments([frame], path, source="en", target="es")
    return path


def test_exported_cells_are_text_and_stay_so_when_typed_in(tmp_path):
    rows = list(openpyxl.load_workbook(export(tmp_path / "a.xlsx")).active.iter_rows(min_row=2))
    assert [(row[1].value, row[1].data_type) for row in rows] == [(text, "s") for text in TRICKY]
    assert {row[2].number_format for row in rows} == {"@"}


def test_a_text_too_long_for_a_cell_is_refused_not_cut(tmp_path):
    frame = pl.DataFrame({"id": [1], "source": ["a" * 40_000], "target": None})
    with pytest.raises(InputError, match="a cell holds at most 32,767"):
        write_segments([frame], tmp_path / "a.xlsx", source="en", target="es")
    assert not list(tmp_path.iterdir())


FILL_IN = """<?xml version="1.0" encoding="UTF-8"?>
<script:module xmlns:script="http://openoffice.org/2000/script" script:name="Module1"
 script:language="StarBasic">
Sub FillIn(url)
  Dim hidden(0) As New com.sun.star.beans.PropertyValue
  hidden(0).Name = "Hidden" : hidden(0).Value = True
  book = StarDesktop.loadComponentFromURL(url, "_blank", 0, hidden())
  sheet = book.Sheets(0)
  row = 1
  Do While sheet.getCellByPosition(1, row).String &lt;&gt; ""
    sheet.getCellByPosition(2, row).FormulaLocal = sheet.getCellByPosition(1, row).String
    row = row + 1
  Loop
  book.store()
  book.close(True)
End Sub
</script:module>"""


@pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice")
def test_an_export_filled_in_and_saved_by_libreoffice(tmp_path, read):
    """The macro types each source into its target cell, as a translator would at the keyboard."""
    path = export(tmp_path / "a.xlsx")
    office = ["soffice", f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}", "--headless"]
    subprocess.run([*office, "--terminate_after_init"], check=True, capture_output=True)
    (tmp_path / "profile/user/basic/Standard/Module1.xba").write_text(FILL_IN)
    macro = f'macro:///Standard.Module1.FillIn("{path.as_uri()}")'
    subprocess.run([*office, macro], check=True, capture_output=True, timeout=300)

    assert b"LibreOffice" in zipfile.ZipFile(path).read("docProps/app.xml")
    rows = read(path, purpose="returns", show="id source target skip")
    assert rows == [(str(n), text, text, None) for n, text in enumerate(TRICKY)]
