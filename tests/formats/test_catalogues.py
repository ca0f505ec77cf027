"""A program's strings: their tags and contexts, and the kinds of file that must be converted."""

import re
import shlex
import subprocess
import sys
from html import escape
from pathlib import Path

import polib
import pytest

from corpusal.errors import InputError
from corpusal.formats import Layout, expand_paths, read_terms

LINK = 'Why not <a href="%(url)s">add <b>one</b></a>?'
OPEN, CLOSE = escape('<a href="%(url)s">'), escape("</a>")


def tmx(source, target="x", header="", rest=""):
    sides = f'<tuv lang="en"><seg>{source}</seg></tuv><tuv lang="es"><seg>{target}</seg></tuv>'
    return f"<tmx><header {header}/><body><tu>{rest}{sides}</tu></body></tmx>"


def xliff(source, target="x", file='datatype="xml"', unit="", rest="", root=""):
    texts = f"<source>{source}</source><target>{target}</target>"
    return (
        f'<xliff version="1.2" {root}><file {file}><body>'
        f'<trans-unit id="1" {unit}>{texts}{rest}</trans-unit></body></file></xliff>'
    )


@pytest.mark.parametrize("text", [LINK, "<h1>Save</h1><br/>&nbsp;", "Press <0>Save</0>"])
@pytest.mark.parametrize("purpose", ["pool", "pairs", "returns"])
def test_a_catalogue_keeps_its_tags_as_written(save, read, text, purpose):
    entry = polib.POEntry(msgid=text, msgstr=text + "!")
    files = [save("a.po", str(entry))]
    for number, file in enumerate(['datatype="plaintext"', 'datatype="x-gettext"', ""]):
        files.append(save(f"{number}.xlf", xliff(escape(text), escape(text) + "!", file)))
    for path in files:
        assert read(path, purpose=purpose) == [(text, text + "!")]


def test_angulars_codes_become_its_tags_again(save, read):
    start = '<x id="START_BOLD_TEXT" ctype="x-b" equiv-text="&lt;b&gt;"/>'
    end = '<x id="CLOSE_BOLD_TEXT" ctype="x-b" equiv-text="&lt;/b&gt;"/>'
    target = '<x id="START_BOLD_TEXT"/>Ya<x id="CLOSE_BOLD_TEXT"/>'
    text = xliff(f"Go {start}now{end}", target, 'original="ng2.template"', 'datatype="html"')
    assert read(save("a.xlf", text)) == [("Go <b>now</b>", "<b>Ya</b>")]


def test_codes_that_a_tool_made_of_an_exports_tags_come_back_as_tags(save, read):
    coded = '<bpt id="1">&lt;b&gt;</bpt>{}<ept id="1">&lt;/b&gt;</ept>'
    text = xliff(coded.format("Go"), coded.format("Ve"), 'original="C:\\jobs\\order.xlf"')
    assert read(save("a.mqxliff", text), purpose="returns") == [("<b>Go</b>", "<b>Ve</b>")]


PAIR = f'<bpt i="1">{OPEN}</bpt>{{}}<ept i="1">{CLOSE}</ept>'
MEMOQ = escape(f'<mq:rxt displaytext="a" val="{OPEN}">')
TRADOS = f'<header><sdl:tag id="5"><sdl:bpt>{OPEN}</sdl:bpt></sdl:tag></header><body>'
PHRASE = f'<m:mark id="1"><m:content>{OPEN}</m:content></m:mark>'


@pytest.mark.parametrize(
    "text",
    [
        tmx(f"{OPEN}Go{CLOSE}", f"{OPEN}Ve{CLOSE}"),
        tmx(f"{OPEN}Go{CLOSE}", f"{OPEN}Ve{CLOSE}", 'datatype="html"'),
        tmx(PAIR.format("Go"), PAIR.format("Ve")),
        tmx(PAIR.format("Go"), '<bpt i="1"/>Ve<ept i="1"/>'),
        xliff(f'<g id="1" equiv-text="{OPEN}">Go</g>', '<g id="1">Ve</g>'),
        xliff(f'<ph id="1">{MEMOQ}</ph>Go<ph id="2">{CLOSE}</ph>', '<x id="1"/>Ve<x id="2"/>'),
        xliff(
            '<g id="5">Go</g>',
            '<g id="5">Ve</g>',
            root='xmlns:sdl="http://sdl.com/FileTypes/SdlXliff/1.0"',
        ).replace("<body>", TRADOS),
        xliff(
            "{1>Go&lt;1}",
            "{1>Ve&lt;1}",
            rest=PHRASE,
            root='xmlns:m="http://www.memsource.com/mxlf/2.0"',
        ),
        '<xliff version="2.0"><file><unit id="1"><originalData>'
        f'<data id="s">{OPEN}</data><data id="e">{CLOSE}</data></originalData><segment>'
        '<source><pc id="1" dataRefStart="s" dataRefEnd="e">Go</pc></source>'
        '<target><pc id="1">Ve</pc></target></segment></unit></file></xliff>',
    ],
    ids=["text", "html", "pair", "emptied", "g", "memoq", "trados", "phrase", "pc"],
)
def test_a_placeholder_in_a_tag_is_never_dropped(save, read, text):
    assert read(save("a.xml", text)) == [('<a href="%(url)s">Go</a>', '<a href="%(url)s">Ve</a>')]


@pytest.mark.parametrize("tag", ['<a href="/my%20d/%C3%A9">', '<a id="{%s}">' % ("0" * 36)])
def test_a_memory_still_loses_tags_with_no_placeholder(save, read, tag):
    assert read(save("a.tmx", tmx(f"{escape(tag)}Go{CLOSE}"))) == [("Go", "x")]


@pytest.mark.parametrize(
    ("text", "context", "note"),
    [
        (tmx("a", rest='<prop type="x-context">verb</prop>'), "verb", None),
        (tmx("a", rest='<prop type="x-Context">-1234, 567</prop>'), None, None),
        (tmx("a", rest='<prop type="x-context">We came home.</prop>'), None, "We came home."),
        (tmx("a", rest='<prop type="x-context-pre">b</prop>'), None, None),
        (xliff("a", rest='<note from="meaning">verb</note><note>Short</note>'), "verb", "Short"),
        (xliff("a", rest='<context context-type="x-gettext-msgctxt">verb</context>'), "verb", None),
        (xliff("a", rest='<context context-type="x-heading">Intro</context>'), None, "Intro"),
    ],
    ids=range(7),
)
def test_what_is_a_context_and_what_a_note(save, read, text, context, note):
    assert read(save("a.xml", text), show="context note") == [(context, note)]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", "en,es\n<b>valve</b>&nbsp;,<i>válvula</i>\n"),
        ("a.po", 'msgid "<b>valve</b>&nbsp;"\nmsgstr "válvula"'),
    ],
)
def test_a_term_has_no_markup(save, name, text):
    (terms,) = read_terms(save(name, text), "en", "es", Layout())
    assert (terms["source"][0].strip(), terms["target"][0]) == ("valve", "válvula")


STRINGS = '/* verb */\n"pump.mount" = "Mount the pump";\n'
SUBTITLE = "1\n00:00:01,000 --> 00:00:02,000\nOne line\nand two\n"


@pytest.mark.parametrize(
    ("name", "content", "advice"),
    [
        ("a.strings", STRINGS.encode("utf-16"), "prop2po"),
        ("a.txt", STRINGS, "prop2po"),
        ("en.yml", "title: Welcome back\n", "yaml2po"),
        ("a.srt", SUBTITLE, "sub2po"),
        ("a.en", SUBTITLE, "sub2po"),
        ("a", "WEBVTT\n\n00:01.000 --> 00:02.000\nHi\n", "XLIFF, PO or plain text"),
        ("guide.md", "Run it:\n```\nmake\n```\n", "md2po --no-code-blocks"),
        ("a.mo", polib.POFile().to_binary(), "msgunfmt"),
        ("a.json", '{"text": "Text", "save": "Save"}', "json2po"),
        ("a.json", '{\n  "menu": {\n    "text": "Text"\n  }\n}\n', "json2po"),
        ("a.json", '{"menu": {"text": "Text"},\n "save": "Save"}\n', "json2po"),
        ("a.txt", '{"text": "One"}\n{"text": "Two"}\n', "--format jsonl"),
        ("app_en.arb", '{"save": "Save"}', "arb2po"),
        ("a.ts", '<?xml version="1.0"?><!DOCTYPE TS><TS version="2.1"></TS>', "ts2po"),
        ("a.html", "<p>Hello</p>", "html2po"),
        ("en.lang", "menu.open=Open\nmenu.save=Save\nmenu.quit=Quit\n", "keys with their strings"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 12 else "",
)
def test_a_structured_file_is_refused_with_the_way_to_convert(save, read, name, content, advice):
    with pytest.raises(InputError, match=advice):
        read(save(name, content), purpose="pool")
    with pytest.raises(InputError):
        read(save(name, content), save(f"other/{name}", content))


@pytest.mark.parametrize(
    ("name", "content", "texts"),
    [
        ("a.strings", STRINGS, ["Mount the pump"]),
        ("a.json", '{"text": "Text", "menu": {"save": "Save"}}', ["Text", "Save"]),
    ],
    ids=["strings", "json"],
)
def test_the_advice_gives_the_text_alone(save, read, name, content, texts):
    path = save(name, content)
    with pytest.raises(InputError) as refusal:
        read(path, purpose="pool")
    program, *arguments = shlex.split(re.findall("`(.*?)`", str(refusal.value))[1])
    arguments = [name if each == "FILE" else each for each in arguments]
    program = Path(sys.executable).with_name(program)
    subprocess.run([program, *arguments], cwd=path.parent, check=True, capture_output=True)
    assert read(path.with_name("text.pot"), purpose="pool") == [(text, None) for text in texts]


def test_what_only_looks_structured_is_read(save, read):
    assert read(save("a.md", "# One\n"), purpose="pool", format="text") == [("# One", None)]
    assert read(save("a.en", "Yes\n"), save("a.arb", "نعم\n"), languages="en arb") == [
        ("Yes", "نعم")
    ]
    lines = ["Note: it is hot", "Warning: wait", "Tip: see example.org"]
    assert len(read(save("a.txt", "\n".join(lines)), purpose="pool")) == 3
    assert read(save("a.json", '{"source": "a", "target": "x"}')) == [("a", "x")]


def test_a_folder_is_read_without_the_catalogues_compiled_from_it(save, tmp_path):
    original, _ = save("es/app.po", ""), save("es/app.mo", "")
    assert expand_paths(tmp_path) == [original]
