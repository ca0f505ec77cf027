import csv
import errno
import gzip
import json
import os
import re
from pathlib import Path

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree
from translate.storage import tmx, xliff, xliff2

from corpusal.errors import InputError
from corpusal.formats import read_table, write_segments, write_table

NAMES = ["a.tsv", "a.csv", "a.xlsx", "a.jsonl", "a.parquet", "a.tmx", "a.xlf", "a.xlf2"]
TRICKY = ["=Total", "-5% today", "@home", "'Tis late", "007", "'=x", '"Hi."', '"Go', "<b>&amp;"]
TRICKY += ['a, "b"; c', "می\u200cروم", "]]>", "NA", "null", "👩\u200d💻", "source"]


def batch(sources, targets=None, **extras):
    ids = range(1, len(sources) + 1)
    return pl.DataFrame({"id": ids, "source": sources, "target": targets, **extras})


def export(path, *frames, **options):
    return write_segments(frames, path, source="en", target="es", **options)


@pytest.mark.parametrize("name", [*NAMES, "a.tsv.gz", "a.tmx.xz", "a.csv.bz2", "a.parquet.gz"])
def test_a_round_trip_changes_nothing(tmp_path, read, name):
    targets = [None, *TRICKY[:-1]]
    frame = batch(TRICKY, targets, before="Context", draft="Machine", score=0.5)
    assert export(tmp_path / name, frame[:0], frame[:3], frame[3:]) == [tmp_path / name]
    expected = [
        (str(n), *pair, None) for n, pair in enumerate(zip(TRICKY, targets, strict=True), 1)
    ]
    for purpose in ("returns", "pairs"):
        assert read(tmp_path / name, purpose=purpose, show="id source target skip") == expected


TEXTS = st.text(
    st.sampled_from("\"'=-,;<&_ x") | st.characters(categories=["L", "M", "N", "P", "S"]),
    min_size=1,
    max_size=8,
).filter(lambda text: text == text.strip())


@pytest.mark.parametrize("name", NAMES)
@settings(max_examples=25)
@given(st.lists(st.tuples(TEXTS, TEXTS), min_size=1, max_size=5))
def test_any_text_survives_a_round_trip(tmp_path, read, name, pairs):
    export(tmp_path / name, batch(*map(list, zip(*pairs, strict=True))))
    assert read(tmp_path / name, purpose="returns") == pairs


@pytest.mark.parametrize("name", NAMES)
def test_an_untouched_export_holds_no_translation(tmp_path, read, name):
    export(tmp_path / name, batch(["a"], draft="Machine", before="b", after=None))
    assert read(tmp_path / name, purpose="returns") == [("a", None)]
    export(tmp_path / name, batch(["a"])[:0])
    assert read(tmp_path / name, purpose="returns") == []


@pytest.mark.parametrize("name", [*NAMES, "a.en"])
def test_exports_hold_no_line_breaks_or_control_characters(tmp_path, read, name):
    export(tmp_path / name, batch(["a\x0bb\rc\u2028d\x85e\tf\ng\uffffh"]))
    assert read(tmp_path / name, purpose="pool") == [("a b c d e f g h", None)]


def test_no_csv_cell_is_a_formula(tmp_path):
    export(tmp_path / "a.csv", batch(TRICKY, TRICKY, before=" =1+1", score=-1.5))
    with (tmp_path / "a.csv").open(encoding="utf-8-sig", newline="") as file:
        header, *rows = csv.reader(file)
    assert header == ["id", "source", "target", "before", "score"]
    assert [row[1] for row in rows[:5]] == ["'=Total", "'-5% today", "'@home", "'Tis late", "007"]
    assert not any(cell.lstrip()[0] in "=+-@" for row in rows for cell in row[:4])
    assert rows[0][4] == "-1.5"


@pytest.mark.parametrize("sizes", [[0], [1], [0, 2, 0, 3]])
def test_json_is_one_array(tmp_path, sizes):
    row = {"id": 1, "source": 'a "b"],', "target": "ñ"}
    frames = [pl.DataFrame([row] * 3).head(size) for size in sizes]
    write_segments(frames, tmp_path / "a.json", source="en", target="es")
    assert json.loads((tmp_path / "a.json").read_bytes()) == [row] * sum(sizes)


def test_tsv_is_exact_for_programs(tmp_path):
    frame = batch(['- He said "no"', '"No"'])
    write_segments([frame], tmp_path / "a.tsv", source="en", target="es", exact=True)
    assert (tmp_path / "a.tsv").read_text() == (
        'id\tsource\ttarget\n1\t- He said "no"\t\n2\t"""No"""\t\n'
    )


@pytest.mark.parametrize(
    ("name", "store"),
    [("a.tmx", tmx.tmxfile), ("a.xlf", xliff.xlifffile), ("a.xlf2", xliff2.Xliff2File)],
)
def test_translate_toolkit_reads_the_export_and_fills_it_in(tmp_path, read, name, store):
    path = tmp_path / name
    targets = [None, *TRICKY[:-1]]
    export(path, batch(TRICKY, targets, before="Context", draft="Machine", rank=1))
    document = store.parsefile(str(path))
    assert [(unit.source, unit.target or None) for unit in document.units] == list(
        zip(TRICKY, targets, strict=True)
    )
    if name == "a.tmx":
        document.units[0].settarget("Hecho", "es")
    else:
        document.units[0].target = "Hecho"
    path.write_bytes(bytes(document))
    assert read(path, purpose="returns", show="id target skip")[0] == ("1", "Hecho", None)


def test_the_format_chooses_the_version_of_xliff(tmp_path):
    export(tmp_path / "1.xlf", batch(["a"]))
    export(tmp_path / "2.xlf", batch(["a"]), format="xliff2")
    roots = [etree.parse(tmp_path / name).getroot() for name in ("1.xlf", "2.xlf")]
    assert [root.get("version") for root in roots] == ["1.2", "2.0"]
    assert [root.find(".//{*}note") for root in roots] == [None, None]


@pytest.mark.parametrize(
    ("name", "targets", "written"),
    [
        ("x", ["y", None], {"x.en": "a\nb\n", "x.es": "y\n\n"}),
        ("x.v2.en", ["y", "z"], {"x.v2.en": "a\nb\n", "x.v2.es": "y\nz\n"}),
        ("x.en", None, {"x.en": "a\nb\n"}),
        ("x.es", None, {"x.en": "a\nb\n", "x.es": "\n\n"}),
        ("x.txt", ["y", "z"], {"x.txt": "a\nb\n", "x.en": "a\nb\n", "x.es": "y\nz\n"}),
    ],
)
def test_aligned_text(tmp_path, name, targets, written):
    paths = export(tmp_path / name, batch(["a", "b"], targets, draft="Machine"))
    assert {path.name: path.read_text() for path in paths} == written
    assert sorted(tmp_path.iterdir()) == sorted(paths)


def test_compressed_aligned_text(tmp_path):
    paths = export(tmp_path / "new" / "x.en.gz", batch(["a"], ["y"]))
    assert [(path.name, gzip.decompress(path.read_bytes())) for path in paths] == [
        ("x.en.gz", b"a\n"),
        ("x.es.gz", b"y\n"),
    ]


@pytest.mark.parametrize("name", [*NAMES, "a.en", "a.tsv.gz"])
def test_a_failure_leaves_the_old_file(tmp_path, name):
    def frames():
        yield batch(["a"], ["x"])
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    (tmp_path / name).write_text("old")
    with pytest.raises(InputError, match="the disk is full"):
        write_segments(frames(), tmp_path / name, source="en", target="es")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_names_that_cannot_be_written(tmp_path):
    with pytest.raises(InputError, match=r"does not write \.docx files"):
        export(tmp_path / "a.docx", batch(["a"]))
    (tmp_path / "a.tsv").mkdir()
    with pytest.raises(InputError, match="Is a directory"):
        export(tmp_path / "a.tsv", batch(["a"]))


@pytest.mark.parametrize("name", NAMES[:5])
def test_any_table(tmp_path, name):
    frame = pl.DataFrame(
        {"text": ["=1+1", None], "n": [-1, 2], "words": [["a"], []], "x": float("nan")}
    )
    path = write_table(frame, tmp_path / name)
    assert read_table(path, ["n", "text"]).drop("line").rows() == [("-1", "=1+1"), ("2", None)]
    if name in ("a.tsv", "a.csv"):
        assert "'=1+1" in path.read_text()


XML = ["a.xlf", "a.xlf2", "a.tmx"]
CODED = ['Hi {{ a | b:"<" }} & %s, %s', "Plain <g0>text</g0> <b>x</b>", "{2} of {}"]


def package():
    return batch(
        CODED,
        ['%s, {{ a | b:"<" }} {0}', None, "{} de {2}"],
        order=["ORD1-00AA", "ORD2-00BB", "ORD1-00AA"],
        note=["A greeting, as in ORD9-0000", None, None],
        document="a & b.doc",
        match=[85, None, None],
        match_source=["Hi %s", None, None],
        match_target=["Hola %s", None, None],
        terms="valve = válvula",
        brief=["Due <soon>", "Due later", "Due <soon>"],
        comment=None,
        before="b",
        draft="%s {x}",
        score=0.5,
    )


@pytest.mark.parametrize("name", XML)
def test_a_package_comes_back_unchanged_and_with_no_comment(tmp_path, read, name):
    export(tmp_path / name, package())
    expected = package().select(
        pl.col("id").cast(pl.String), "source", "target", "order", "comment"
    )
    rows = read(tmp_path / name, purpose="returns", show="id source target order comment")
    assert sorted(rows) == expected.rows()
    assert read(tmp_path / name, purpose="pool", show="note")[0] == (package()["note"][0],)
    text = (tmp_path / name).read_text()
    copies = 1 if name == "a.tmx" else 2  # on the file, and on its first unit
    assert text.count("Due &lt;soon&gt;") == text.count("Due later") == copies


@pytest.mark.parametrize(
    ("name", "store"),
    [("a.tmx", tmx.tmxfile), ("a.xlf", xliff.xlifffile), ("a.xlf2", xliff2.Xliff2File)],
)
def test_a_package_goes_through_translate_toolkit(tmp_path, read, name, store):
    path = tmp_path / name
    export(path, package())
    before = read(path, purpose="returns", show="id source target order")
    document = store.parsefile(str(path))
    document.units[0].addnote("Note: which one?")
    path.write_bytes(bytes(document))
    assert read(path, purpose="returns", show="id source target order") == before
    assert read(path, purpose="returns", show="comment")[0] == ("Note: which one?",)


@pytest.mark.parametrize("name", XML)
def test_placeholders_are_codes_with_the_same_ids_on_both_sides(tmp_path, name):
    export(tmp_path / name, batch(["%s %d %s"], ["%d %s %s {0}"]))
    codes = etree.parse(tmp_path / name).iter("{*}ph")
    assert "".join(code.get("id") or code.get("x") for code in codes) == "123" + "2134"


@pytest.mark.parametrize("name", XML[:2])
def test_the_order_survives_the_loss_of_notes_and_ours_stay_no_comments(tmp_path, read, name):
    path = tmp_path / name
    export(path, package())
    tree = etree.parse(path)
    assert [file.get("original") for file in tree.iter("{*}file")] == ["ORD1-00AA", "ORD2-00BB"]
    etree.strip_attributes(tree, "from", "category")
    tree.write(path)
    assert read(path, purpose="returns", show="comment") == [(None,)] * 3
    etree.strip_elements(tree, "{*}note")
    tree.write(path)
    orders = [order for (order,) in read(path, purpose="returns", show="order")]
    assert orders == sorted(package()["order"])


@pytest.mark.parametrize("name", XML[:2])
def test_a_tool_that_keeps_the_last_source_target_and_note_sees_the_unit(tmp_path, name):
    """OmegaT's XLIFF filters go by an element's name alone, wherever in the unit it stands."""
    frame = package().with_columns(source=pl.lit("Hi & bye"), target=None)
    unit = next(etree.parse(export(tmp_path / name, frame)[0]).iter("{*}trans-unit", "{*}unit"))
    (source,), (target,), (note,) = (unit.iter(f"{{*}}{n}") for n in ("source", "target", "note"))
    assert (source.text, target.text, len(target), len(note)) == ("Hi & bye", None, 0, 0)
    assert note.text.splitlines() == [
        "Order reference: ORD1-00AA",
        "Order brief: Due <soon>",
        "Memory match, percent: 85",
        "Memory match, source: Hi %s",
        "Memory match, target: Hola %s",
        "Machine draft to post-edit: %s {x}",
        "Source note: A greeting, as in ORD9-0000",
        "Source document: a & b.doc",
        "Glossary terms: valve = válvula",
        "Previous sentence: b",
        "Metadata, score: 0.5",
    ]


@pytest.mark.parametrize("name", XML[:2])
@pytest.mark.parametrize("between", ["\n", "\r\n      ", " "])
def test_a_line_added_to_the_exported_note_is_the_comment(tmp_path, read, name, between):
    tree = etree.parse(path := export(tmp_path / name, package()[:1])[0])
    *_, note = tree.iter("{*}note")
    note.text = note.text.replace("\n", between) + "\nMachine draft: useless"
    next(tree.iter("{*}file")).set("original", "job 7")
    tree.write(path)
    rows = read(path, purpose="returns", show="order comment")
    assert rows == [("ORD1-00AA", "Machine draft: useless")]


@pytest.mark.parametrize("name", XML)
def test_a_match_with_no_target_and_a_brief_of_several_lines(tmp_path, read, name):
    frame = package()[:1].with_columns(target=None, match_target=None, brief=pl.lit("Be\nbrief"))
    text = (path := export(tmp_path / name, frame)[0]).read_text()
    assert "Hi %s" in text and not re.search("match(, |-)target", text)
    rows = read(path, purpose="returns", show="source target order comment")
    assert rows == [(CODED[0], None, "ORD1-00AA", None)]


def test_tmx_has_matches_and_drafts_as_properties(tmp_path):
    unit = etree.parse(export(tmp_path / "a.tmx", package())[0]).find(".//tu")
    properties = {prop.get("type"): prop.text for prop in unit.iter("prop")}
    assert (properties["x-match"], properties["x-match-target"]) == ("85", "Hola %s")
    assert (properties["x-machine-draft"], len(unit.findall("note"))) == ("%s {x}", 1)


@pytest.mark.parametrize("name", XML[:2])
def test_a_file_with_suggestions_as_elements_still_comes_back(save, read, name):
    """An earlier release wrote these, and such orders may still be out."""
    text = (Path(__file__).with_name("released") / name).read_text(encoding="utf-8")
    columns = {"purpose": "returns", "show": "id source target skip order comment"}
    assert read(save(name, text), **columns) == [("1", "Open it", None, None, "ORD1-00AA", None)]
    filled = text.replace("></target>", ">Ábrelo</target>")
    assert read(save(name, filled), **columns)[0][2:4] == ("Ábrelo", None)
