import csv
import io
import json
import random

import polars as pl
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from corpusal.errors import InputError, UsageError
from corpusal.formats import Layout, read_table

PAIRS = [("Open it, please.", "Ábrela; por favor."), ('He said "no".', "Dijo «no»."), ("Go", "Ve")]


def delimited(rows, delimiter=",", **options):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, **options).writerows(rows)
    return text.getvalue()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    ("name", "delimiter"),
    [("a.csv", ","), ("a.CSV", ";"), ("a.csv", "\t"), ("a.tsv", "\t"), ("a.txt", "\t")],
)
@pytest.mark.parametrize("header", [[("source", "target")], []])
def test_saved_by_a_spreadsheet(save, read, name, delimiter, encoding, header):
    assert read(save(name, delimited(header + PAIRS, delimiter).encode(encoding))) == PAIRS


@pytest.mark.parametrize(
    "header",
    [
        ("English", "Spanish"),
        ("EN", "ES"),
        (" Source ", " TARGET"),
        ("en-US", "es_MX"),
        ("eng_Latn", "spa_Latn"),
        ("Inglés", "Español"),
        ("Source text", "Translation"),
        ("src", "tgt"),
        ("Source (en-GB)", "Target (es-419)"),
        ("English (US)", "Spanish (Latin America)"),
        ("sentence_en", "sentence_es"),
        ("sourceText", "targetText"),
        ("text", "Traducción"),
        ("Target (English)", "Source (Spanish)"),
    ],
)
def test_headers_in_either_order(save, read, header):
    rows = [header, *PAIRS]
    assert read(save("a.csv", delimited(rows))) == PAIRS
    assert read(save("a.csv", delimited(row[::-1] for row in rows))) == PAIRS


@pytest.mark.parametrize("delimiter", [",", ";", "\t"])
@pytest.mark.parametrize(
    "above",
    [
        [["Batch 7 translations"], []],
        [["Translation", ""], ["", ""]],
        [["Exported:", "2024-01-02"], ["Source:", "the help desk"], []],
        [["Text", "Text"]],
    ],
)
def test_title_rows_and_empty_rows(save, read, notes, above, delimiter):
    rows = [*above, ["source", "target"], PAIRS[0], ["", ""], [], [" "], *PAIRS[1:], ["", ""]]
    path = save("a.csv", delimited(rows, delimiter))
    assert read(path) == PAIRS
    assert "title row" in notes[0]
    assert read(path, show="line")[0] == (len(above) + 2,)


@pytest.mark.parametrize(
    "text",
    [
        'sep=;\nsource;target\n"a, b";x\nc;y\n',
        'source, target\n"a, b", x\nc, y\n',
        'source,target,\n"a, b",x,\nc,y,\n,,\n',
        ',source,target\n,"a, b",x\n,c,y\n',
        '"source","target"\r"a, b","x"\r"c","y"\r',
        '```csv\nsource,target\n"a, b",x\nc,y\n```\n',
        "source|target\na, b|x\nc|y\n",
        'source,note,target,French\n"a, b",?,x,f\nc,,y,g\n',
        'source,target,Spanish\n"a, b",,x\nc,,y\n',
        'source language,target language,source text,target text\nen,es,"a, b",x\nen,es,c,y\n',
        'en,es-MX,es\n"a, b",m,x\nc,n,y\n',
        'Target,Source\nEnglish,Spanish\n"a, b",x\nc,y\n',
        'id,source,target\n,en,es\n1,"a, b",x\n2,c,y\n',
        '1.05,"a, b",x\n1.02,c,y\n',
    ],
)
def test_layouts(save, read, text):
    assert read(save("a.csv", text)) == [("a, b", "x"), ("c", "y")]


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        (
            '"Go away\tVete\nStay\tQuédate\nNow," he said\tAhora\n',
            [('"Go away', "Vete"), ("Stay", "Quédate"), ('Now," he said', "Ahora")],
        ),
        ('"Go\tVete\nNow."\tAhora\n', [('"Go', "Vete"), ('Now."', "Ahora")]),
        ('a\t"Vete\nb\tYa."\n', [("a", '"Vete'), ("b", 'Ya."')]),
        ('"Go\tVete"\nb\tc\n', [('"Go', 'Vete"'), ("b", "c")]),
        ('"Hello."\t"Hola."\nb\tc\n', [('"Hello."', '"Hola."'), ("b", "c")]),
        ('"Yes, sir"\tx\nNo, sir\ty\n', [('"Yes, sir"', "x"), ("No, sir", "y")]),
        ('"a" or "b"\tx\n', [('"a" or "b"', "x")]),
        # As spreadsheets quote.
        ('"He said ""no""."\tx\n"b"\ty\n', [('He said "no".', "x"), ("b", "y")]),
        ('"Yes, sir"\tx\nb\ty\n', [("Yes, sir", "x"), ("b", "y")]),
        ('"source"\t"target"\n"a"\t"x"\n', [("a", "x")]),
        ('a\t"two\n\nlines"\nb\ty\n', [("a", "two\n\nlines"), ("b", "y")]),
        ('source\ttarget\n"two\nlines"\t"a\tb"\n', [("two\nlines", "a\tb")]),
        ('source\ttarget\n"a\tb"\tx\n', [("a\tb", "x")]),
    ],
)
def test_quotes_in_tsv(save, read, text, rows):
    assert read(save("a.tsv", text)) == rows


@example([("z", "a\tb")] * 2, "\t", csv.QUOTE_MINIMAL)
@given(
    st.lists(st.tuples(*[st.text('ab ,;"\n\t', max_size=6).map("z{}z".format)] * 2), min_size=1),
    st.sampled_from([",", ";", "\t"]),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_whatever_the_csv_module_writes(save, read, pairs, delimiter, quoting):
    if delimiter == "\t" and any("\t" in cell for pair in pairs for cell in pair):
        # With line breaks too, each line can look like a whole row of a raw TSV, and is read so.
        pairs = [tuple(cell.replace("\n", " ") for cell in pair) for pair in pairs]
    rows = [(n, *pair) for n, pair in enumerate(pairs)]
    text = delimited([("id", "source", "target"), *rows], delimiter, quoting=quoting)
    assert read(save("a.csv", text)) == pairs


def test_a_row_with_a_stray_delimiter_is_set_aside(save, read):
    path = save("a.csv", 'source,target\n"a\nb",x\nYes, sir,Sí\nc\nsource,target\n')
    assert read(path, show="line target skip") == [
        (2, "x", None),
        (4, "sir", "more cells than the other rows"),
        (5, None, None),
        (6, "target", "repeated header"),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "Open the door\nYes, sir\nWait; then go\n",
        'Open the door\n"Yes, sir"\nWait; then go\n',
        "text\nOpen the door\nYes, sir\nWait; then go\n",
        'My sentences\n\nEnglish\nOpen the door\n"Yes, sir"\nWait; then go\n',
        '1,Open the door\n2,"Yes, sir"\n3,Wait; then go\n',
        'item,utterance\n1,Open the door\n2,"Yes, sir"\n3,Wait; then go\n',
        'text,label\nOpen the door,a\n"Yes, sir",b\nWait; then go,c\n',
        'source,text\nBBC,Open the door\nBBC,"Yes, sir"\nCNN,Wait; then go\n',
        'English,French\nOpen the door,a\n"Yes, sir",b\nWait; then go,c\n',
    ],
)
def test_a_pool_in_a_table(save, read, text):
    lines = ["Open the door", "Yes, sir", "Wait; then go"]
    assert read(save("a.csv", text), purpose="pool") == [(line, None) for line in lines]


@pytest.mark.parametrize(
    ("text", "message", "layout"),
    [
        ("English,French\na,x\n", "'English', 'French'.*--target-column", {"target_column": "fr"}),
        ("de,fr\na,x\n", "--source-column", {"source_column": "de", "target_column": "2"}),
        ("en,es-MX,es-AR\na,w,x\n", "could each be the target", {"target_column": "es-AR"}),
        ("a,b,x\n", "--source-column and --target", {"source_column": "1", "target_column": "3"}),
        ("p,q,r\na,b,x\n", "3 column", {"source_column": "p", "target_column": "R"}),
        ("a, x\n", "--format text.*--delimiter", {"delimiter": ","}),
        ("a~x\n", "1 column", {"delimiter": "~"}),
    ],
)
def test_an_ambiguous_table_names_the_flag_that_settles_it(save, read, text, message, layout):
    path = save("a.csv", text)
    with pytest.raises(InputError, match=message):
        read(path)
    assert read(path, **layout) == [("a", "x")]


def test_a_table_with_a_header_needs_no_extension(save, read):
    assert read(save("a.txt", delimited([("source", "target"), *PAIRS], ";"))) == PAIRS


@pytest.mark.parametrize("delimiter", ",;")
def test_a_tsv_that_was_saved_with_another_delimiter(save, read, delimiter):
    assert read(save("a.tsv", delimited(PAIRS, delimiter)), purpose="pool") == PAIRS


def test_a_comma_in_a_number_does_not_make_columns_of_prose(save, read):
    lines = ["Yes, sir", "No, thanks", "Pay 1,000 now"]
    assert read(save("a.tsv", "\n".join(lines)), purpose="pool") == [(x, None) for x in lines]
    with pytest.raises(InputError, match="could be punctuation"):
        read(save("a.csv", "\n".join(lines)), purpose="pool")


def test_a_languages_name_under_the_header_is_data(save, read):
    assert read(save("a.csv", "source,target\nFrench,Francés\n")) == [("French", "Francés")]


def test_header_flags(save, read, notes):
    path = save("a.csv", "foo,bar\na,x\n")
    assert read(path) == [("foo", "bar"), ("a", "x")]
    assert "column 1 as source, column 2 as target" in notes[0]
    assert read(path, header=True) == [("a", "x")]
    assert read(save("a.csv", "English,Spanish\na,x\n"), header=False)[0] == ("English", "Spanish")


@pytest.mark.parametrize(
    "row", [("English", "Inglés"), ("Text", "Texto"), ("Translation", "Traducción"), ("No", "No")]
)
def test_a_pair_that_looks_like_a_header_is_data(save, read, row):
    rows = [PAIRS[0], row, *PAIRS * 3, ("my", "mi")]
    assert read(save("a.tsv", delimited(rows, "\t"))) == rows


def test_a_first_pair_that_looks_like_a_header(save, read):
    path = save("a.tsv", "Text\tTexto\na\tx\n")
    with pytest.raises(InputError, match="--no-header"):
        read(path)
    assert read(path, header=False) == [("Text", "Texto"), ("a", "x")]


def test_indonesian_is_not_an_id(save, read):
    path = save("a.csv", "en,id\na,x\n")
    assert read(path, languages="en id", show="id source target") == [(None, "a", "x")]
    path = save("a.csv", "id,source,target\n1,a,x\n")
    assert read(path, languages="en id", show="id source target") == [("1", "a", "x")]


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("Notes;Target;ID;Source\nok;y;12.0;b\n;;3;a\n", [("12.0", "b", "y"), ("3", "a", None)]),
        ("id,target\n1,x\n", [("1", None, "x")]),
        ("1,x\n2,y\n", [("1", None, "x"), ("2", None, "y")]),
        ("1,a,x\n2,b,\n", [("1", "a", "x"), ("2", "b", None)]),
        ("1,a,\n2,b,\n", [("1", "a", None), ("2", "b", None)]),
        ("id,source,target\n", []),
        ("", []),
    ],
)
def test_returns(save, read, text, rows):
    assert read(save("a.csv", text), purpose="returns", show="id source target") == rows


def test_a_draft_or_a_comment_is_never_the_translation(save, read):
    path = save("a.csv", "id,source,target,draft\n1,a,,machine\n")
    assert read(path, purpose="returns") == [("a", None)]
    with pytest.raises(InputError, match="--target-column"):
        read(save("a.csv", "id,source,draft\n1,a,machine\n"), purpose="returns")


EXPORTED = ["id", "source", "target", "comment", "order", "note", "document", "match"]
EXPORTED += ["match_source", "match_target", "terms", "before", "after", "draft"]


@pytest.mark.parametrize("seed", range(12))
def test_an_exports_columns_in_any_order(save, read, seed):
    names = random.Random(seed).sample(EXPORTED, len(EXPORTED))
    row = {name: f"the {name}" for name in names} | {"id": "1", "order": "ORD1-ABCD"}
    row |= {"target": "", "comment": ""} if seed % 2 else {}
    for path in save("a.csv", delimited([names, row.values()])), save("a.jsonl", json.dumps(row)):
        assert read(path, purpose="returns", show="id source target comment order note") == [
            ("1", "the source", row["target"] or None, row["comment"] or None, "ORD1-ABCD", None)
        ]


@pytest.mark.parametrize(
    "name", ["match_target", "Spanish (draft)", "es_notes", "es (MT)", "Target (old)", "reference"]
)
def test_an_empty_target_is_not_filled_from_beside_it(save, read, name):
    path = save("a.csv", f"id,source,target,{name}\n1,a,,x\n")
    assert read(path, purpose="returns") == [("a", None)]


def test_a_return_without_its_header_is_not_guessed(save, read):
    with pytest.raises(InputError, match="--target-column"):
        read(save("a.csv", "1,a,,machine\n2,b,,draft\n"), purpose="returns")


def test_every_comment_of_a_return_is_kept(save, read):
    text = "id,target,comment,note,Reviewer's notes\n1,x,'-5?,ours,Fine\n2,y,,ours,\n"
    assert read(save("a.csv", text), purpose="returns", show="comment") == [
        ("-5? | Fine",),
        (None,),
    ]


@pytest.mark.parametrize("name", ["note", "Notes", "Comment", "description", "Developer comments"])
def test_a_pool_strings_note(save, read, name):
    path = save("a.csv", f"key,{name},en\nm5,The month,May\nok, ,OK\n")
    assert read(path, purpose="pool", show="source note") == [("May", "The month"), ("OK", None)]


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("msgctxt,msgid,comment\nmonth,May,Short\n", [("May", "Short", "month")]),
        ("id,utterance,context\n1,May,month\n", [("May", None, "month")]),
        ("id,utterance,context\n1,May,When was it?\n", [("May", "When was it?", None)]),
        ("msgctxt,msgid\nThe month.,May\n", [("May", None, "The month.")]),
        ("id,description\n1,A red door\n", [("A red door", None, None)]),
        ("Description\nOpen\n", [("Description", None, None), ("Open", None, None)]),
    ],
)
def test_notes_do_not_take_the_place_of_the_text(save, read, text, rows):
    assert read(save("a.csv", text), purpose="pool", show="source note context") == rows


@pytest.mark.parametrize(
    ("text", "languages", "pairs"),
    [
        ("en,es\nIT,TI\n", "en es", [("IT", "TI")]),
        ("source,target\nIT,TI\n", "en es", [("IT", "TI")]),
        ("en,de\nSource,Ziel\n", "en de", [("Source", "Ziel")]),
        ("Source,Target\nEnglish,German\n", "en de", []),
    ],
)
def test_a_second_row_like_a_header(save, read, text, languages, pairs):
    assert read(save("a.csv", text + "a,x\n"), languages=languages) == [*pairs, ("a", "x")]


@pytest.mark.parametrize("purpose", ["pool", "pairs"])
@pytest.mark.parametrize(
    "text",
    [
        "source,en,es\nwiki,Open it,Ábrela\nnews,Go,Ve\n",
        "Spanish,English,Source\nÁbrela,Open it,Moby Dick\nVe,Go,The Times\n",
        "source,target,en,es\nThe web,For kids,Open it,Ábrela\nA book,For all,Go,Ve\n",
        "source,en,translation\nwiki,Open it,Ábrela\nnews,Go,Ve\n",
        "source,text,translation\nwiki,Open it,Ábrela\nnews,Go,Ve\n",
        "source,target,source text,target text\nen,es,Open it,Ábrela\nen,es,Go,Ve\n",
        "source,target,English\nOpen it,Ábrela,Open her\nGo,Ve,See\n",
    ],
)
def test_two_columns_fit(save, read, notes, text, purpose):
    assert read(save("a.csv", text), purpose=purpose) == [("Open it", "Ábrela"), ("Go", "Ve")]
    assert "passed over" in notes[0]


def test_a_pools_language_wins_over_its_origin(save, read):
    assert read(save("a.csv", "source,en\nwiki,Go\n"), purpose="pool") == [("Go", None)]


VARIANTS = [
    ("zh-CN", "zh_CN", "zh_TW"),
    ("zh-Hans", "zh-CN", "zh-TW"),
    ("zh-TW", "Chinese (Traditional)", "Chinese (Simplified)"),
    ("zh-CN", "Simplified Chinese", "Traditional Chinese"),
    ("zh-CN", "Chinese - Simplified", "Chinese - Traditional"),
    ("zh-CN", "Chinese (PRC)", "Chinese (Taiwan)"),
    ("zh-CN", "Chinese (zh-CN)", "Target (zh-HK)"),
    ("zh-CN", "简体中文", "繁體中文"),
    ("sr-Latn", "Serbian (Latin, Serbia)", "Serbian (Cyrillic)"),
    ("sr-Latn", "sr@latin", "sr-Cyrl"),
]


@pytest.mark.parametrize(
    ("language", "ours", "other"),
    [*VARIANTS, ("pt-BR", "Portuguese (Brazil)", "Portuguese (Portugal)")],
)
def test_only_the_projects_variant_is_read(save, read, notes, language, ours, other):
    path = save("a.csv", delimited([("en", other, ours), ("a", "w", "x"), ("b", "w", "")]))
    assert read(path, languages=f"en {language}") == [("a", "x"), ("b", None)]
    assert f"passed over {other!r}" in notes[0]


def test_an_empty_column_is_not_filled_from_another_region(save, read):
    assert read(save("a.csv", "en,pt-PT,pt-BR\na,w,\n"), languages="en pt-BR") == [("a", None)]


@pytest.mark.parametrize(("language", "ours", "other"), VARIANTS)
def test_another_script_is_never_the_target(save, read, language, ours, other):
    path = save("a.csv", delimited([("id", "source", "target", other), (1, "a", "", "w")]))
    assert read(path, languages=f"en {language}", purpose="returns") == [("a", None)]
    with pytest.raises(InputError, match="no column is named target"):
        read(save("a.csv", delimited([("en", other), ("a", "w")])), languages=f"en {language}")


def test_a_failed_formula_is_not_a_translation(save, read):
    path = save("a.csv", "id,source,target\n1,-5% today,#NAME?\n")
    assert read(path, purpose="returns", show="skip") == [("spreadsheet error in a cell",)]


def test_an_exports_apostrophe_goes_and_an_authors_stays(save, read):
    assert read(save("a.csv", "TARGET,SOURCE,ID\n'=x,'-5%,1\n")) == [("-5%", "=x")]
    assert read(save("a.tsv", "'-5,' he said\tx\n")) == [("'-5,' he said", "x")]


@pytest.mark.parametrize(
    ("text", "message"),
    [('a,x\n"b,y\nc,z\n', "line 3: .*never closed"), ('a,x\n"b" c,y\n', "line 3: .*closing quote")],
)
def test_broken_quotes_in_csv(save, read, text, message):
    with pytest.raises(InputError, match=message):
        read(save("a.csv", f"source,target\n{text}"))


def test_wrong_flags(save, read):
    path = save("a.csv", "source,target\na,x\n")
    with pytest.raises(UsageError, match="one character"):
        read(path, delimiter="::")
    with pytest.raises(UsageError, match="not a format"):
        read(path, format="docx")
    with pytest.raises(InputError, match="--source-column 3 does not name one column"):
        read(path, source_column="3")


RECORDS = [{"id": 7, "translation": {"en": "a", "es": "x"}, "tags": ["t"]}]
RECORDS += [{"id": 8, "translation": {"en": "b", "es": None}, "tags": []}]


def test_records_as_hugging_face_saves_them(save, read, tmp_path):
    pl.DataFrame(RECORDS).write_parquet(tmp_path / "a.parquet")
    for path in (
        save("a.jsonl", "\n \n".join(map(json.dumps, RECORDS))),
        save("a.json", json.dumps(RECORDS, indent=1)),
        tmp_path / "a.parquet",
    ):
        assert read(path, show="id source target") == [("7", "a", "x"), ("8", "b", None)]


def test_json_keys_may_come_and_go(save, read):
    path = save("a.jsonl", '{"source": 1.50}\n{"target": "y", "source": "b"}\n')
    assert read(path) == [("1.50", None), ("b", "y")]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"source": "b', "not valid JSON at column 12"),
        ('"b"', "not an object"),
        ('{"source": "\\ud83d"}', "half a character"),
        pytest.param("[" * 100_000, "nested too deeply", id="deep"),
    ],
)
def test_bad_json_is_placed(save, read, line, message):
    with pytest.raises(InputError, match=f"line 2: .*{message}"):
        read(save("a.jsonl", f'{{"source": "a"}}\n{line}\n'), purpose="pool")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.tsv", "id\tscore\n1\t0.5\n2\t\n"),
        ("a.csv", "Scores\n\n Score ;x;ID\n0.5;a;1\n;b;2\n"),
        ("a.txt", "1\t0.5\n2\t\n"),
        ("a.jsonl", '{"id": 1, "score": 0.5}\n{"id": 2}\n'),
    ],
)
def test_named_columns(save, name, text):
    table = read_table(save(name, text), ["id", "score"], optional=["note"])
    assert table.columns == ["line", "id", "score", "note"]
    assert table.drop("line").rows() == [("1", "0.5", None), ("2", None, None)]


def test_a_missing_named_column(save):
    path = save("a.csv", "nr,score\n1,2\n")
    with pytest.raises(InputError, match="no column is named id; the columns are 'nr', 'score'"):
        read_table(path, ["id", "score"])
    assert read_table(path, ["id", "score"], layout=Layout(id_column="nr")).rows() == [
        (2, "1", "2")
    ]


def test_the_columns_that_are_read_are_named(save, read, notes):
    path = save("a.csv", "title,text,views\nHow to start,Open it,7\n")
    assert read(path, purpose="pool") == [("Open it", None)]
    assert notes == [f"{path}: reading 'text' as source."]


@pytest.mark.parametrize("header", ["ID,Requester,Subject,Description", "ID,Shop,Title,Notes"])
def test_a_pool_whose_header_names_no_text_is_not_read_as_translations(save, read, header):
    path = save("a.csv", f"{header}\n1,Ana Ruiz,No sound,The speaker is dead.\n")
    with pytest.raises(InputError, match="Say which to read with --source-column"):
        read(path, purpose="pool")
    assert read(path, purpose="pool", source_column="4") == [("The speaker is dead.", None)]


def test_a_column_of_customers_is_not_the_text(save, read):
    path = save("a.csv", "ID,Requester,Description\n1,Ana Ruiz,The speaker is dead.\n")
    assert read(path, purpose="pool") == [("The speaker is dead.", None)]
    with pytest.raises(InputError, match="Name the right one with --source-column"):
        read(save("b.csv", "ID,Requester\n1,Ana Ruiz\n"), purpose="pool")
