import shutil
import subprocess
import zipfile

import pytest

from corpusal.errors import InputError
from corpusal.formats import read_lines

CATALOGUE = r"""msgid ""
msgstr ""
"Language: es_ES\n"
"Content-Type: text/plain; charset=ISO-8859-15\n"

msgctxt "price"
msgid "Pay "
"\"5 €\""
msgstr "Paga «5 €»"

msgid "a file"
msgid_plural "%d files"
msgstr[0] "un archivo"
msgstr[1] "%d archivos"

#, fuzzy
msgid "Open"
msgstr "Cerrar"

msgid "New"
msgstr ""

#~ msgid "Old"
#~ msgstr "Viejo"
"""


def test_a_catalogue(save, read):
    path = save("es.po", CATALOGUE.encode("iso8859-15"))
    assert read(path, show="line source target skip") == [
        (6, 'Pay "5 €"', "Paga «5 €»", None),
        (11, "a file", "un archivo", None),
        (11, "%d files", "%d archivos", None),
        (16, "Open", "Cerrar", "fuzzy entry"),
        (20, "New", None, None),
        (23, "Old", "Viejo", "obsolete entry"),
    ]
    assert read(path, purpose="pool", show="source target skip")[3] == ("Open", None, None)
    assert read(path, purpose="pool", show="source skip")[5] == (None, "obsolete entry")
    assert read(path, languages="es en")[0] == ("Paga «5 €»", 'Pay "5 €"')
    with pytest.raises(InputError, match="the languages found are es_ES"):
        read(path, languages="en fr")


@pytest.mark.parametrize(
    ("text", "message"),
    [('msgid "a"\nmsgstr "Abre la', "cut off"), ('msgid "a"\nnonsense "b"\n', "not valid PO")],
)
def test_a_broken_catalogue_is_placed(save, read, text, message):
    with pytest.raises(InputError, match=f"line 2: .*{message}"):
        read(save("a.po", text))


def catalogue(language, entries, rules=""):
    header = f'"Language: {language}\\n"\n"Content-Type: text/plain; charset=UTF-8\\n"\n'
    rules = rules and f'"Plural-Forms: {rules};\\n"\n'
    return f'msgid ""\nmsgstr ""\n{header}{rules}\n{entries}\n'


@pytest.mark.parametrize("name", ["django.po", "django.pot"])
def test_a_catalogue_in_the_source_language(save, read, name):
    entries = 'msgid "Open"\nmsgstr ""\nmsgid "Color"\nmsgstr "Colour"\n#~ msgid "a"\n#~ msgstr ""'
    path = save(name, catalogue("en", entries))
    assert read(path, purpose="pool", show="source target skip") == [
        ("Open", None, None),
        ("Colour", None, None),
        (None, None, "obsolete entry"),
    ]
    with pytest.raises(InputError, match="no translations from en to es"):
        read(path)


SLOVENE = "nplurals=4; plural=(n%100==1 ? 1 : n%100==2 ? 2 : n%100==3 || n%100==4 ? 3 : 0)"


@pytest.mark.parametrize(
    ("language", "rules", "forms", "expected"),
    [
        ("sl", SLOVENE, "datotek datoteka datoteki datoteke", ["datoteka", "datotek"]),
        ("ru", "", "файл файла файлов", ["файл", "файлов"]),
        ("ar", "", "zero one two few many other", ["one", "few"]),
        ("ja", "nplurals=1; plural=0", "ファイル", ["ファイル", "ファイル"]),
        ("es", "nplurals=INTEGER; plural=EXPRESSION", "uno varios", ["uno", "varios"]),
        ("es", "nplurals=2; plural=n/0", "uno varios", ["uno", "varios"]),
    ],
)
def test_plural_order(save, read, language, rules, forms, expected):
    entry = 'msgid "%d file"\nmsgid_plural "%d files"\n'
    entry += "".join(f'msgstr[{n}] "{form}"\n' for n, form in enumerate(forms.split()))
    path = save("a.po", catalogue(language, entry, rules))
    pairs = list(zip(["%d file", "%d files"], expected, strict=True))
    assert read(path, languages=f"en {language}") == pairs


@pytest.mark.parametrize(
    ("entry", "note"),
    [
        ('#note\nmsgid "May"\nmsgstr "mayo"', "note"),
        ('#msgid "old"\n#msgstr "viejo"\nmsgid "May"\nmsgstr "mayo"', None),
        ('#-------\n#:a.py:1\n#,c-format\n#|msgid "M"\nmsgid"May"\nmsgstr\t"mayo"\n#.', None),
        ('msgid\n"M" "ay"\n  msgstr ""\n"mayo" # the end\n#~', None),
        (
            '#. Translators: a\n#.month\nmsgctxt "date"\nmsgid "May"\nmsgstr "mayo"',
            "Translators: a month",
        ),
    ],
)
def test_whatever_msgfmt_accepts(save, read, entry, note):
    path = save("a.po", catalogue("es", entry))
    if shutil.which("msgfmt"):
        subprocess.run(["msgfmt", "-o", path.with_suffix(".mo"), path], check=True)
    assert read(path, show="source target note skip") == [("May", "mayo", note, None)]


@pytest.mark.parametrize("name", ["zh_TW.po", "zh_Hant/LC_MESSAGES/app.po"])
def test_a_catalogue_with_no_language_is_known_by_its_name(save, read, name):
    path = save(name, 'msgid "Default"\nmsgstr "預設"')
    assert read(path, languages="en zh-HK") == [("Default", "預設")]
    with pytest.raises(InputError, match="the languages found are zh_"):
        read(path, languages="en zh-CN")


@pytest.mark.parametrize(("other", "own"), [("zh_TW", "zh_CN"), ("pt_PT", "pt_BR"), ("fr", "es")])
def test_an_archive_of_catalogues(tmp_path, read, notes, other, own):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("1.po", catalogue(other, 'msgid "a"\nmsgstr "wrong"'))
        archive.writestr("2.po", catalogue(own, 'msgid "a"\nmsgstr "right"'))
    assert read(tmp_path / "a.zip", languages=f"en {own}", show="target skip") == [
        (None, "in other languages"),
        ("right", None),
    ]
    assert f"the languages found are {other}" in notes[0]


DATASET = """<dataset id="d"><collection id="c">
<doc id="one"><src lang="en"><p><seg id="1">a &amp; b</seg><seg id="2">c</seg></p></src>
<ref lang="de" translator="A"><p><seg id="1">g</seg></p></ref>
<ref lang="es" translator="B"><p><seg id="2">y</seg><seg id="1">x</seg></p></ref>
<ref lang="es" translator="C"><p><seg id="1">v</seg><seg id="2">w</seg></p></ref>
<hyp lang="es" system="s"><p><seg id="1">machine</seg></p></hyp></doc>
<doc id="two"><src lang="en"><p><seg id="1">d</seg></p></src></doc>
</collection></dataset>"""


def test_wmt_xml(save, read):
    path = save("a.xml", DATASET)
    rows = [("a & b", "x", "one"), ("c", "y", "one"), ("d", None, "two")]
    assert read(path, show="source target document") == rows
    assert read(path, show="other_targets skip") == [
        (["v"], None),
        (["w"], None),
        (None, "no reference"),
    ]
    assert read(path, target_column="C", show="other_targets")[0] == (None,)
    assert read(path, target_column="C")[:2] == [("a & b", "v"), ("c", "w")]
    assert read(path, languages="de en")[0] == ("g", "a & b")
    with pytest.raises(InputError, match="the languages found are de, en, es"):
        read(path, languages="en fr")


def sgml(root, *documents):
    body = "".join(
        f'<DOC docid="{name}" sysid={system}>\n<p>\n<seg id=1> {text} </seg>\n</p>\n</DOC>\n'
        for name, system, text in documents
    )
    return f'<{root} srclang="any" trglang="es">\n{body}</{root}>\n'


SOURCES = sgml("srcset", ("one", "src", "AT&T <3"), ("two", "src", "two\nlines"))


def test_wmt_sgml(save, read):
    references = [("one", "A", "x"), ("two", "A", "y"), ("one", "B", "v"), ("two", "B", "w")]
    paths = save("src.sgm", SOURCES), save("ref.sgm", sgml("refset", *references))
    assert read(*paths, show="line source target document") == [
        (4, "AT&T <3", "x", "one"),
        (9, "two lines", "y", "two"),
    ]
    assert read(*paths, show="other_targets") == [(["v"],), (["w"],)]
    assert read(paths[0], save("ref.txt", "x\ny\n")) == read(*paths)
    assert read(paths[0], purpose="pool") == [("AT&T <3", None), ("two lines", None)]
    assert read_lines(paths[1]) == ["x", "y"]
    with pytest.raises(InputError, match="is in es, not en"):
        read(*paths[::-1])


@pytest.mark.parametrize(
    ("reference", "message"),
    [
        (sgml("refset", ("two", "A", "y"), ("one", "A", "x")), "in the same order"),
        (sgml("refset", ("one", "A", "x")), "it has 2 .* has 1"),
        (sgml("refset", ("one", "A", "x"))[:-10], "cut off"),
        (sgml("refset", ("one", "A", "x")).replace("</seg>", ""), "line 4: .*never closed"),
    ],
)
def test_sgml_that_does_not_align(save, read, reference, message):
    with pytest.raises(InputError, match=message):
        read(save("src.sgm", SOURCES), save("ref.sgm", reference))
