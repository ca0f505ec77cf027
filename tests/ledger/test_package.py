"""What a translator gets: notes, documents, matches, terms, and a workbook ready for work."""

import json
import shutil
import subprocess
import zipfile
from datetime import date

import openpyxl
import polars as pl
import pytest
from lxml import etree

from corpusal import Project
from corpusal.formats import Brief, read_segments, write_segments, write_table
from corpusal.formats.brief import is_right_to_left, language_name
from corpusal.store.outputs import logged_outputs

TEST = ("The committee approved the plan on Monday.", "El comité aprobó el plan el lunes.")
EXCLUDED = "The merger with our rival is still a secret."
MEMORY = {
    "Close the main valve before you leave": "Cierre la válvula principal antes de salir",
    "Ask the support team about this pump": "Escriba a ana@example.com sobre esta bomba",
    "They all agreed to it that day": "El comité aprobó el plan el lunes",
    "Send the signed form to bob@example.com today": "Envíe hoy el formulario firmado",
}
# A line of the pool: its source, document and note.
POOL = [
    ("Close the main valve before you start", r"C:\Users\ann\manual.docx", "On a\nsign"),
    ("Ask the support team about this valve", "/home/ann/site/help.html", "By bob@example.com"),
    ("They all agreed to it that night", "cnn/2009/09/29/104", f"After: {TEST[0].upper()}"),
    ("Send the signed form to us today", "card_4111111111111111.txt", f"Like “{TEST[1]}”"),
    ("Clean the pump and the filter", None, f"Comes before: {EXCLUDED}"),
    ("Save", "clients/acme/app.json", "x" * 40_000),
    *(("Open", None, f"Menu {min(number, 7)}") for number in range(1, 10)),
    (EXCLUDED, None, None),
]
TERMS = ["valve,válvula", "valve,llave", "pump,bomba", "filter,ana@example.com", f"form,{TEST[1]}"]


@pytest.fixture(scope="module")
def stocked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("package")

    def file(name, lines):
        (folder / name).write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
        return folder / name

    project = Project.create(folder / "project", source="en", target="es")
    project.add_pool(file("pool.txt", [source for source, _, _ in POOL]))
    lines = pl.DataFrame([line[1:] for line in POOL], ["document", "note"], orient="row")
    with project._database.writing() as db:
        query = """
            UPDATE private.pool_line p SET document = l.document, note = l.note
            FROM lines l WHERE l.position = p.position
        """
        db.run(query, lines=lines.with_row_index("position", 1))
        db.run("UPDATE private.origin SET name = '/home/ann/crawl/pool.txt'")  # as a glob names it
    project.add_labeled(file("l.en", MEMORY), file("l.es", MEMORY.values()))
    project.add_test(file("t.en", TEST[:1]), file("t.es", TEST[1:]))
    project.add_glossary(file("terms.csv", ["en,es", *TERMS]))
    project.exclude("source LIKE 'The merger%'")
    project.select(sentences=7, strategy="random")
    return project.folder


@pytest.fixture
def project(stocked, tmp_path):
    return Project(shutil.copytree(stocked, tmp_path / "project"))


def exported(project, path, **options):
    project.export(path, **options)
    return pl.read_parquet(path).sort("id")


def test_each_row_has_its_aids_and_nothing_private_or_held_out(project, tmp_path, notes):
    table = exported(project, tmp_path / "a.parquet", with_metadata=True)
    assert table.columns == [
        *("id", "source", "target", "comment", "order", "note", "document"),
        *("match", "match_source", "match_target", "terms"),
        *("batch", "rank", "score", "strategy", "words", "state", "vendor"),
    ]
    menus = "Menu 1 | Menu 2 | Menu 3 | Menu 4 | Menu 5 (and 2 more)"
    assert table.select("note", "document", "terms").rows() == [
        ("On a sign", "manual.docx", "valve = válvula / llave"),
        (None, "help.html", "valve = válvula / llave"),
        (None, "cnn/2009/09/29/104", None),
        (None, None, None),
        (None, "pool.txt", "pump = bomba"),
        ("x" * 1000 + "…", "app.json", None),
        (menus, "pool.txt", None),
    ]
    matches = table.select("match", "match_source", "match_target").rows()
    assert matches == [(100 * 6 // 7, *next(iter(MEMORY.items()))), *[(None, None, None)] * 6]
    for left_out in ("4 notes", "1 document name", "1 match", "2 glossary terms"):
        assert f"Left out {left_out}" in notes.text
    (output,) = logged_outputs(project._database)
    assert sorted(output.contents) == [1, 2, 3, 4, 5, 6, 7, 9]


@pytest.mark.slow
def test_empty_columns_are_left_out_and_bare_leaves_all(project, tmp_path, cli):
    basic = ["id", "source", "target", "comment", "order"]
    cli("export", "-o", tmp_path / "a.parquet", "--bare")
    assert pl.read_parquet(tmp_path / "a.parquet").columns == basic
    project.enter_translations({1: "Cierre la válvula principal antes de empezar"})
    table = exported(project, tmp_path / "b.parquet", pending_only=True)
    assert table.columns == [*basic, "note", "document", "terms"]


def fill_in(path):
    book = openpyxl.load_workbook(path)
    for row in book.active.iter_rows(min_row=2):
        if row[1].value == "Open":
            row[2].value, row[3].value = "Abrir", "A verb?"
    book.save(path)


@pytest.mark.slow
@pytest.mark.parametrize("program", ["openpyxl", "soffice"])
def test_a_workbook_comes_back_untouched_and_filled_in(project, tmp_path, program):
    if program == "soffice" and not shutil.which("soffice"):
        pytest.skip("needs LibreOffice")
    path = tmp_path / "a.xlsx"
    project.export(path, due="2027-01-31", instructions="Spanish")
    untouched = project.import_translations(path)
    assert [(skip.reason, skip.count) for skip in untouched.skipped] == [("empty", 7)]
    assert (untouched.read, untouched.action) == (7, None)
    fill_in(path)
    if program == "soffice":
        profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
        command = ["soffice", profile, "--convert-to", "xlsx", "--outdir", tmp_path / "saved", path]
        subprocess.run(command, check=True, capture_output=True, timeout=300)
        path = tmp_path / "saved" / "a.xlsx"
    assert project.import_translations(path).read == 7
    rows = project.sql("SELECT source, target, comment, status FROM returns").rows()
    assert rows == [("Open", "Abrir", "A verb?", "accepted")]


@pytest.mark.slow
def test_a_vendor_gets_only_its_own_brief_and_gets_it_again(project, tmp_path):
    north, south = project.split_batch(1, {"north": "0.1", "south": "0.1"})
    project.export(tmp_path / "n.xlsx", vendor="north", due="2027-01-31", instructions="Use tú.")
    project.update_order(south.reference, instructions="Use usted.")
    project.export(tmp_path / "again.xlsx", order=north.reference)
    lines = [row[0] for row in openpyxl.load_workbook(tmp_path / "again.xlsx")["Brief"].values]
    assert lines[: lines.index("")] == [
        "Translate from English into Spanish.",
        f"Order {north.reference}, due 2027-01-31.",
        "Instructions: Use tú.",
    ]
    project.export(tmp_path / "train.xlsx", labeled=True)
    (sheet,) = openpyxl.load_workbook(tmp_path / "train.xlsx")
    assert (next(sheet.values), sheet.protection.sheet) == (("id", "source", "target"), False)


ROWS = pl.DataFrame(
    {
        "id": [1, 2],
        "source": ["One", "=Two"],
        "target": None,
        "comment": None,
        "order": ["ORD1-00AA", "ORD2-00BB"],
        "match": [80, None],
        "match_source": ["Ones", None],
        "match_target": ["واحد", None],
    }
)
BRIEFS = [Brief("ORD1-00AA", date(2027, 1, 31), "=Be\nbrief"), Brief("ORD2-00BB")]


def package(path, source="en", target="ar"):
    write_segments([ROWS], path, source=source, target=target, briefs=BRIEFS)
    return path


def test_only_the_target_and_the_comment_can_be_changed(tmp_path):
    book = openpyxl.load_workbook(package(tmp_path / "a.xlsx"))
    sheet = book.active
    assert sheet is book.worksheets[0] and list(next(sheet.values)) == ROWS.columns
    cells = [cell for row in sheet for cell in row]
    assert {c.coordinate for c in cells if not c.protection.locked} == {"C2", "D2", "C3", "D3"}
    assert all(c.alignment.wrap_text for c in cells if c.row > 1 and c.column_letter in "BCDGH")
    assert (sheet.freeze_panes, sheet.auto_filter.ref) == ("A2", "A1:H3")
    assert (sheet["B3"].value, sheet["B3"].data_type) == ("=Two", "s")
    guard = sheet.protection  # each flag says what is forbidden
    assert guard.sheet and not (guard.password or guard.hashValue)
    assert not (guard.formatColumns or guard.formatRows or guard.autoFilter)
    assert [row[0] for row in book["Brief"].values][:4] == [
        "Translate from English into Arabic.",
        "Order ORD1-00AA, due 2027-01-31.",
        "Instructions: =Be\nbrief",
        "Order ORD2-00BB.",
    ]
    (prompt,) = sheet.data_validations.dataValidation
    assert "Arabic" in prompt.prompt and str(prompt.sqref) == "C2"


def test_rows_are_high_enough_for_their_text_and_can_grow(tmp_path):
    rows = ROWS.with_columns(source=pl.Series(["word " * 40, '<row r="1" customHeight="1"']))
    write_segments([rows], tmp_path / "a.xlsx", source="en", target="es", briefs=BRIEFS)
    sheet = openpyxl.load_workbook(tmp_path / "a.xlsx").active
    assert sheet.row_dimensions[2].height >= 15 * 200 / sheet.column_dimensions["B"].width
    assert sheet["B3"].value == rows["source"][1]
    written = zipfile.ZipFile(tmp_path / "a.xlsx").read("xl/worksheets/sheet1.xml")
    assert not any(row.get("customHeight") for row in etree.XML(written).iter("{*}row"))


@pytest.mark.parametrize(
    ("source", "target", "columns"),
    [("en", "ar", "CH"), ("he", "en", "BG"), ("fa", "ur", "BCGH"), ("en", "es", "")],
)
def test_columns_run_from_the_right_where_their_language_does(tmp_path, source, target, columns):
    path = package(tmp_path / "a.xlsx", source, target)
    row = openpyxl.load_workbook(path).active[3]
    assert "".join(c.column_letter for c in row if c.alignment.readingOrder == 2) == columns
    rows = pl.concat(read_segments(path, source=source, target=target, purpose="returns"))
    assert rows.select("id", "source", "target").rows() == [("1", "One", None), ("2", "=Two", None)]


@pytest.mark.parametrize(
    ("code", "name", "is_reversed"),
    [
        ("pt_BR", "Portuguese (Brazil)", False),
        ("zh-Hant-TW", "Chinese (Traditional, Taiwan)", False),
        ("es-419", "Spanish (Latin America)", False),
        ("heb", "Hebrew", True),
        ("dv", "Divehi", True),
        ("yi", "Yiddish", True),
        ("pa", "Punjabi", False),
        ("pa-PK", "Punjabi (Pakistan)", True),
        ("ur-Latn", "Urdu (Latin)", False),
        ("qaa", "qaa", False),
    ],
)
def test_names_and_directions_of_languages(code, name, is_reversed):
    assert (language_name(code), is_right_to_left(code)) == (name, is_reversed)


@pytest.mark.parametrize("name", ["a.xlf", "a.xlf2", "a.tmx"])
def test_bilingual_files_carry_the_brief(tmp_path, name):
    assert "Due 2027-01-31. =Be brief" in package(tmp_path / name).read_text(encoding="utf-8")


def test_other_tables_do_not_repeat_the_brief(tmp_path, notes):
    first = package(tmp_path / "a.jsonl").read_text(encoding="utf-8").splitlines()[0]
    assert list(json.loads(first)) == ROWS.columns
    assert "a.jsonl has no room for the due date or instructions" in notes.text


def test_any_other_table_stays_plain(tmp_path):
    (sheet,) = openpyxl.load_workbook(write_table(ROWS, tmp_path / "queries.xlsx"))
    assert not sheet.protection.sheet
