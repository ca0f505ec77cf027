"""Entries with one source and different contexts, from `add` to `export --labeled`."""

import re
import runpy
import shutil
import subprocess
from decimal import Decimal
from pathlib import Path

import polars as pl
import polib
import pytest

from corpusal import Project
from corpusal.ledger.contexts import OTHER_CONTEXT, UNCLEAR

pytestmark = pytest.mark.slow

SPANISH = {
    ("Open", "verb"): "Abrir",
    ("Open", "status"): "Abierto",
    ("Open", None): "Abra",
    ("Close the window", None): "Cierra la ventana",
}


def catalogue(entries, language="es"):
    return f'msgid ""\nmsgstr "Language: {language}\\n"\n\n' + "".join(
        f'msgctxt "{context}"\n' * bool(context) + f'msgid "{source}"\nmsgstr "{target}"\n\n'
        for (source, context), target in entries.items()
    )


def translations(project):
    rows = project.sql("SELECT source, context, target FROM sentences WHERE target NOT NULL").rows()
    return {(source, context): target for source, context, target in rows}


@pytest.fixture(scope="module")
def sent(tmp_path_factory):
    folder = tmp_path_factory.mktemp("contexts")
    project = Project.create(folder / "project", source="en", target="es", rate="0.10")
    (folder / "en.po").write_text(catalogue(dict.fromkeys(SPANISH, ""), "en"))
    project.add_pool(folder / "en.po")
    project.select(words=100)
    for name in ("order.tsv", "order.xlf"):
        project.export(folder / name)
    return folder


@pytest.fixture
def ordered(sent, tmp_path):
    return Project(shutil.copytree(sent / "project", tmp_path / "copy"))


@pytest.fixture
def filled(sent):
    table = pl.read_csv(sent / "order.tsv", separator="\t")
    return table.with_columns(
        target=pl.Series([SPANISH[k] for k in table["source", "context"].rows()])
    )


def take(project, table, **options):
    table.write_csv(path := project.folder.parent / "back.csv")
    return project.import_translations(path, **options)


def test_they_are_ordered_billed_and_returned_apart(ordered, filled, tmp_path):
    imported = take(ordered, filled)
    assert imported.words == 6
    assert translations(ordered) == SPANISH
    assert ordered.sql("SELECT accepted_cost FROM orders").item() == Decimal("0.6")
    again = Project.create(tmp_path / "again", source="en", target="es")
    for name in ("all.tmx", "all.xlf", "all.tsv"):
        ordered.export(tmp_path / name, labeled=True)
        again.add_labeled(tmp_path / name)
        assert translations(again) == SPANISH
    ordered.undo(imported.action)
    assert translations(ordered) == {}


def test_rows_with_no_id_are_told_by_their_context_or_their_line(ordered, filled, write):
    unclear = take(ordered, filled.select("source", "target").sort("target"), dry_run=True)
    assert unclear.accepted == 1
    assert [(skip.reason, skip.count) for skip in unclear.skipped] == [(UNCLEAR, 3)]
    imported = take(ordered, filled.drop("id", "order").reverse())
    assert translations(ordered) == SPANISH
    ordered.undo(imported.action)
    ordered.import_translations(write("a.en", filled["source"]), write("a.es", filled["target"]))
    assert translations(ordered) == SPANISH


def test_a_tool_that_numbers_units_anew_keeps_them_apart(ordered, sent, filled, write):
    targets = iter(filled["target"])
    text = (sent / "order.xlf").read_text()
    text = re.sub('<target state="new">', lambda _: f"<target>{next(targets)}", text)
    head, *units = text.removesuffix("</body>\n</file>\n</xliff>\n").split("<trans-unit")
    head = head.replace("<xliff", '<xliff xmlns:sdl="http://sdl.com/FileTypes/SdlXliff/1.0"')
    back = "<trans-unit".join([head, *reversed(units)]) + "</body></file></xliff>"
    assert ordered.import_translations(write("back.sdlxliff", back)).comments == 0
    assert translations(ordered) == SPANISH


def test_another_context_is_not_taken_for_the_one_that_was_ordered(ordered, filled, write):
    swapped = filled.with_columns(pl.col("context").replace({"verb": "status", "status": "verb"}))
    (skipped,) = take(ordered, swapped, dry_run=True).skipped
    assert (skipped.reason, skipped.count) == (OTHER_CONTEXT, 2)
    ordered.import_translations(write("es.po", catalogue(SPANISH | {("Open", "golf"): "Open"})))
    assert translations(ordered) == SPANISH


def test_one_is_removed_and_the_others_recovered_from_the_second_copy(ordered, sent, filled, write):
    ordered.add_labeled(write("golf.po", catalogue({("Open", "golf"): "Torneo"})))
    database = ordered.folder / "corpusal.duckdb"
    behind = database.read_bytes()
    assert ordered.remove("golf.po") == 1
    take(ordered, filled)
    for damaged in (behind, b"lost"):
        database.write_bytes(damaged)
        Project.recover(ordered.folder)
        assert translations(Project(ordered.folder)) == SPANISH
    assert Project(ordered.folder).add_pool(sent / "en.po").new == 0


def test_notes_documents_and_surrounding_text_keep_no_sentences_apart(project, write):
    rows = ["source,document,note,context", "Yes,a,one,Did you go?", "Yes,b,two,Was it open?"]
    project.add_pool(write("talk.csv", [*rows, "Yes,b,,Well"]))
    project.add_pool(write("app.csv", [rows[0], "Open,a,,verb", "Open,b,,verb", "Open,b,,status"]))
    assert project.sql("SELECT source, context, copies FROM sentences ORDER BY id").rows() == [
        ("Yes", None, 3),
        ("Open", "verb", 2),
        ("Open", "status", 1),
    ]


def test_a_memory_covers_an_entry_that_has_one_meaning(project, write):
    project.add_labeled(write("memory.csv", "en,es\nSave,Guardar\nOpen,Abrir\n"))
    entries = {("Open", "verb"): "", ("Open", "status"): "", ("May", None): "Mayo"}
    for key in ("save", "toolbar.save"):  # the second version renames the key
        project.add_pool(
            write("es.po", catalogue(entries | {("Save", key): "", ("May", "can"): ""}))
        )
    project.select(words=100)
    pending = project.sql("SELECT context FROM sentences WHERE state = 'pending' ORDER BY id")
    assert pending.rows() == [("verb",), ("status",), ("can",)]


def test_masked_copies_keep_their_contexts_and_a_private_context_stays_home(
    project, write, tmp_path
):
    entries = [("Write to ana@mail.es today", "verb"), ("Write to ana@mail.es today", "bo@mail.es")]
    project.add_pool(write("en.po", catalogue(dict.fromkeys(entries, ""), "en")))
    project.mask(where="true")
    project.select(words=100)
    project.export(tmp_path / "order.tsv")
    table = pl.read_csv(tmp_path / "order.tsv", separator="\t")
    assert table.sort("id")["context"].to_list() == ["verb", None]


def test_the_manuals_way_back_into_a_catalogue(project, write, tmp_path, monkeypatch):
    link = 'Why not <a href="%(url)s">add one</a>?', '¿Por qué no <a href="%(url)s">añadir uno</a>?'
    bought = SPANISH | {
        (link[0], None): link[1],
        ("It is done. Go home.", None): "Está hecho. Vete a casa.",
        ("%d file", None): "%d archivo",
        ("%d files", None): "%d archivos",
    }
    po = polib.pofile(catalogue(dict.fromkeys(SPANISH, "") | {("Wait", None): "Espere"}))
    po.metadata["Content-Type"] = "text/plain; charset=UTF-8"
    po += [
        polib.POEntry(msgid=link[0]),
        polib.POEntry(msgid="It is done.\nGo home.\n"),
        polib.POEntry(msgid="%d file", msgid_plural="%d files", msgstr_plural={0: "", 1: ""}),
    ]
    monkeypatch.chdir(tmp_path)
    po.save("es.po")
    project.add_pool("es.po")
    project.select(words=100)
    project.export("order.jsonl")
    order = pl.read_ndjson("order.jsonl")
    take(
        project,
        order.with_columns(
            target=pl.Series([bought[k] for k in order["source", "context"].rows()])
        ),
    )
    project.export("bought.tmx", labeled=True)

    page = (Path(__file__).parents[2] / "docs/formats.md").read_text(encoding="utf-8")
    [code] = re.findall(r"```python\n(# fill_po.py.*?)```", page, re.DOTALL)
    monkeypatch.setattr("sys.argv", ["fill_po.py", "bought.tmx", "es.po"])
    runpy.run_path(str(write("fill_po.py", code)))
    filled = polib.pofile("es.po")
    assert [entry.msgstr or entry.msgstr_plural for entry in filled] == [
        *SPANISH.values(),
        "Espere",
        link[1],
        "Está hecho. Vete a casa.\n",
        {0: "%d archivo", 1: "%d archivos"},
    ]
    assert not filled.fuzzy_entries()
    if shutil.which("msgfmt"):
        subprocess.run(["msgfmt", "es.po"], check=True)
