"""Small files that would fill the memory. The limits are lowered, so that the files are tiny."""

import io
import json
import zipfile

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter

from corpusal.errors import InputError
from corpusal.formats import limits

LONG = "word " * 4_000


@pytest.fixture
def lowered(monkeypatch):
    for name, value in [
        ("_ANY_RATIO_BELOW", 1 << 20),
        ("LONGEST_LINE", 30_000),
        ("LARGEST_PIECE", 200_000),
        ("MOST_TAGS", 20_000),
    ]:
        monkeypatch.setattr(limits, name, value, raising=False)


def workbook(texts, inline=False, old=b"HERE", new=b"HERE"):
    """With `old` replaced by `new` in its XML, as no library writes a cell that is too long."""
    written, changed = io.BytesIO(), io.BytesIO()
    with xlsxwriter.Workbook(written, {"constant_memory": inline}) as book:
        book.add_worksheet().write_column(0, 0, ["source", *texts])
    with zipfile.ZipFile(written) as parts, zipfile.ZipFile(changed, "w", 8) as archive:
        for name in parts.namelist():
            archive.writestr(name, parts.read(name).replace(old, new))
    return changed.getvalue()


def test_a_workbook_that_unpacks_too_far_is_refused_unread(save, read):
    path = save("a.xlsx", workbook(["HERE"], new=b"a" * (33 << 20)))
    with pytest.raises(InputError, match="over 500 times its size"):
        read(path, purpose="pool")


@pytest.mark.parametrize("inline", [False, True])
@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (b"HERE", b"a" * 30_001, "line 2: a cell or segment is longer than the limit"),
        (b"HERE", b"a" * 300_000, "a row, a cell or a list of styles in xl/"),
        (b"<t>HERE</t>", b"<r/>" * 30_000, "a row, a cell or a list of styles in xl/"),
        (b'<c r="A2"', b"<c/>" * 30_000 + b'<c r="A2"', "in xl/worksheets/sheet1.xml is over"),
        (b"</cellXfs>", b"<xf/>" * 30_000 + b"</cellXfs>", "in xl/styles.xml is over"),
    ],
    ids=["long cell", "huge cell", "runs", "cells", "styles"],
)
def test_a_workbook_with_one_huge_piece(lowered, save, read, inline, old, new, cause):
    with pytest.raises(InputError, match=cause):
        read(save("a.xlsx", workbook(["HERE"], inline, old, new)), purpose="pool")


@pytest.mark.parametrize("inline", [False, True])
def test_a_workbook_may_be_far_larger_than_a_piece(lowered, save, read, inline):
    texts = [f"{number} {LONG[:200]}." for number in range(2_000)]
    assert read(save("a.xlsx", workbook(texts, inline)), purpose="pool") == [
        (text, None) for text in texts
    ]


def parquet(column, **options):
    pq.write_table(pa.table({"source": column}), written := io.BytesIO(), **options)
    return written.getvalue()


def repeating(name):
    column = pa.DictionaryArray.from_arrays([0] * 1000, [LONG])
    units = '<trans-unit id="1"><source>a</source></trans-unit>' * 5_000
    match name:
        case "shared.xlsx":
            return workbook([LONG] * 1000)
        case "dictionary.parquet":
            return parquet(column, store_schema=False)
        case "categorical.parquet":
            return parquet(column)
        case "prefixes.parquet":
            encoding = {"use_dictionary": False, "column_encoding": "DELTA_BYTE_ARRAY"}
            return parquet(column.dictionary_decode(), **encoding)
        case "keys.jsonl":
            return "\n".join(json.dumps({number: "a"}) for number in range(1000))
    return f'<xliff><file original="{LONG}"><body>{units}</body></file></xliff>'


@pytest.mark.parametrize(
    "name",
    [
        *("shared.xlsx", "dictionary.parquet", "categorical.parquet", "prefixes.parquet"),
        *("keys.jsonl", "document.xlf"),
    ],
)
def test_many_references_to_one_text(lowered, monkeypatch, save, read, name):
    monkeypatch.setattr(limits, "_HIGHEST_RATIO", 100)
    with pytest.raises(InputError, match="its cells or segments come to over"):
        read(save(name, repeating(name)), purpose="pool")


@pytest.mark.parametrize("name", ["a.parquet", "a.json", "a.po", "a.tbx", "a.tmx"])
def test_one_long_text_in_any_format(lowered, save, read, name):
    text = LONG * 2
    sections = "".join(f'<langSet lang="{c}"><term>{text}</term></langSet>' for c in ("en", "es"))
    content = {
        "a.parquet": parquet([text]),
        "a.json": json.dumps([{"source": text}]),
        "a.po": f'msgid "{text}"\nmsgstr ""\n',
        "a.tbx": f"<martif><termEntry>{sections}</termEntry></martif>",
        "a.tmx": f'<tmx><tu><note>{text}</note><tuv lang="en"><seg>a</seg></tuv></tu></tmx>',
    }
    with pytest.raises(InputError, match="line 1: a cell or segment is longer than the limit"):
        read(save(name, content[name]), purpose="pool")


def test_a_unit_of_endless_tags(lowered, save, read):
    unit = '<tu><tuv lang="en"><seg>a{}</seg></tuv></tu>'
    many = save("a.tmx", f"<tmx>{unit.format('') * 5_000}</tmx>")
    assert len(read(many, purpose="pool")) == 5_000
    with pytest.raises(InputError, match="one element holds over the limit of 20,000 tags"):
        read(save("b.tmx", f"<tmx>{unit.format('<ph/>' * 300_000)}</tmx>"), purpose="pool")
    with pytest.raises(InputError, match="more inline codes than the limit"):
        read(save("c.tmx", f"<tmx>{unit.format('<ph/>' * 6_000)}</tmx>"), purpose="pool")


def test_parquet_that_is_read_a_few_rows_at_a_time_is_whole(lowered, tmp_path, read):
    texts = [f"Sentence {number}" for number in range(5_000)]
    nested = [{"en": text, "tokens": [1, 2]} for text in texts]
    pl.DataFrame({"tags": [["a"]] * 5_000, "translation": nested}).write_parquet(tmp_path / "a.pq")
    assert read(tmp_path / "a.pq", purpose="pool", show="line source") == [*enumerate(texts, 1)]


def test_a_concept_of_endless_synonyms(save, read):
    section = '<langSet lang="{}">' + "<tig><term>a</term></tig>" * 101 + "</langSet>"
    termbase = (
        f"<martif><termEntry>{section.format('en')}{section.format('es')}</termEntry></martif>"
    )
    with pytest.raises(InputError, match="more synonyms than the limit"):
        read(save("a.tbx", termbase))
