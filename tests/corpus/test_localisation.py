"""Localisation files, from `add` to `import` and `evaluate`."""

import re

import polars as pl
import pytest
import sacrebleu
from lxml import etree

from corpusal import Project
from corpusal.corpus import staging, upgrading
from corpusal.errors import InputError
from corpusal.text import junk, keys, tokenising

pytestmark = pytest.mark.slow

HELLO = "Hello {{name}}, you have %d new items"
SPLIT = "Close the window %s. Then wait for {user} to come."


def catalogue(language, *entries):
    return f'msgid ""\nmsgstr "Language: {language}\\n"\n\n' + "\n\n".join(entries)


def xliff(units, root=""):
    head = f'<xliff version="1.2" {root}><file source-language="en" target-language="es">'
    return f"{head}<body>{''.join(units)}</body></file></xliff>"


def translations(project):
    return dict(project.sql("SELECT source, target FROM sentences WHERE target NOT NULL").rows())


@pytest.mark.parametrize(("own", "other"), [("zh_CN", "zh_TW"), ("pt_BR", "pt_PT")])
def test_a_folder_gives_only_the_projects_variety(tmp_path, write, notes, own, other):
    project = Project.create(tmp_path / "project", source="en", target=own)
    write(f"po/{own}.po", catalogue(own, 'msgid "Default"\nmsgstr "默认"'))
    write(f"po/{other}.po", catalogue(other, 'msgid "Default"\nmsgstr "預設"'))
    project.add_labeled(tmp_path / "po")
    assert project.sql("SELECT target FROM translations").rows() == [("默认",)]
    assert f"the languages found are {other}" in notes.text


def test_a_string_keeps_all_its_notes_and_placeholders_are_not_counted(project, write):
    entries = [f'#. {note}\nmsgid "May"\nmsgstr ""' for note in ("month", "verb", "name")]
    project.add_pool(write("en.po", catalogue("en", *entries, f'msgid "{HELLO}"\nmsgstr ""')))
    stored = project.sql("SELECT sentence_id, note FROM private.pool_line ORDER BY position")
    assert stored.rows() == [(1, "month"), (1, "verb"), (1, "name"), (2, None)]
    assert project.sql("SELECT words FROM sentences ORDER BY id").rows() == [(1,), (5,)]
    words = project.sql("SELECT ngram FROM ngram_counts WHERE n = 1")["ngram"]
    assert set(words) == {"may", "hello", ",", "you", "have", "new", "items"}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (
            "a.xlf",
            xliff(["<trans-unit><source>navbar.home</source><target>Inicio</target></trans-unit>"]),
        ),
        ("a.po", catalogue("es", 'msgid "SAVE_BUTTON"\nmsgstr "Guardar"')),
        ("a.csv", "en,es\nmenu.file.open,Abrir\n"),
    ],
)
def test_keys_for_sources_are_refused(project, write, name, text):
    for add in (project.add_labeled, project.add_pool):
        with pytest.raises(InputError, match="sources are a program's keys"):
            add(write(name, text))


@pytest.fixture
def ordered(project, write, tmp_path, once):
    def make():
        project.add_pool(write("pool.txt", [HELLO, SPLIT]))
        project.select(sentences=2)
        project.export(tmp_path / "order.xlf")

    return once(make)


def test_codes_come_back_though_a_tool_empties_and_reorders_them(ordered, tmp_path):
    tree = etree.parse(tmp_path / "order.xlf")
    unit = tree.find(".//{*}trans-unit[@id='1']")
    for code in unit.iter("{*}ph"):
        code.tag, code.text = "x", None
        del code.attrib["equiv-text"]
    target = '<target>Hay <x id="2"/> objetos nuevos, <x id="1"/></target>'
    unit.replace(unit.find("{*}target"), etree.fromstring(target))
    tree.write(tmp_path / "back.xlf")
    assert ordered.import_translations(tmp_path / "back.xlf").words == 5
    assert translations(ordered) == {HELLO: "Hay %d objetos nuevos, {{name}}"}


def test_a_row_returned_as_two_units_is_joined_once_both_are_done(ordered, write):
    def returned(status):
        texts = [
            ("Close the window @.", "Cierra la ventana @.", "ManuallyConfirmed"),
            ("Then wait for @ to come.", "Luego espera a que venga @.", status),
        ]
        units = (
            f'<trans-unit id="{n}" mq:status="{state}"><source>{source}</source>'
            f"<target>{target}</target></trans-unit>".replace("@", '<ph id="1">{}</ph>')
            for n, (source, target, state) in enumerate(texts, 1)
        )
        return ordered.import_translations(write("a.mqxliff", xliff(units, 'xmlns:mq="MQXliff"')))

    assert [skip.reason for skip in returned("MachineTranslated").skipped] == ["partly translated"]
    assert returned("ManuallyConfirmed").accepted == 1
    assert translations(ordered) == {
        SPLIT: "Cierra la ventana %s. Luego espera a que venga {user}."
    }


def test_a_source_whose_placeholder_was_edited_is_not_taken(ordered, write):
    rows = ["id\tsource\ttarget", f"1\t{HELLO.replace('%d', '%s')}\tHola {{{{name}}}}, tienes %s"]
    (skipped,) = ordered.import_translations(write("a.tsv", rows)).skipped
    assert skipped.reason == "source differs from the one with this id"


def test_an_upgrade_counts_again_all_but_what_was_sent(tmp_path, write, monkeypatch):
    def made(name):
        project = Project.create(tmp_path / name, source="en", target="es")
        project.add_pool(write("pool.txt", pool))
        project.add_test(
            write("test.tsv", ["en\tes", "The door is open.\tLa puerta está abierta."])
        )
        project.select(sentences=1, where="id = 1")
        project.export(tmp_path / f"{name}.xlf")
        project.select(sentences=1, where="id = 2")
        return project

    pool = [HELLO, SPLIT, "Open %s now", "Open %s now", "Open it", "Yes , it is - now"]
    pool += ['Read <a href="/a">the terms</a>', "[installed]", "The <b>door</b> is open."]
    today = made("today")
    with monkeypatch.context() as before:
        before.setattr(staging, "count_words", lambda texts: texts.str.count_matches(" ") + 1)
        before.setattr(tokenising, "prose_of", lambda texts: texts)
        before.setattr(keys, "without_tags", lambda texts: texts)
        before.setattr(junk, "_GOINGS_ON", ".")
        old = made("old")
    flags = "SELECT id, flag FROM sentences WHERE flag NOT NULL"
    assert old.sql(flags).rows() == [(7, "stage direction")]
    monkeypatch.setattr(upgrading, "migrate", lambda db: [upgrading.COUNTED_AGAIN])
    upgrading.upgrade(old._database)
    for query in (
        "FROM ngram_counts ORDER BY ALL",
        "SELECT id, words FROM sentences ORDER BY id",
        flags,
    ):
        assert old.sql(query).equals(today.sql(query))
    assert old.sql(flags).rows() == [(8, "matches a dev or test sentence")]
    assert old.sql("SELECT words FROM selections ORDER BY batch").rows() == [(7,), (8,)]


def test_masking_drops_no_placeholder(project, write):
    project.add_pool(write("pool.txt", ["Write to %s@corp.de now", "Ask ana@corp.de for %s now"]))
    assert project.mask("true") == 1
    sold = project.sql("SELECT source FROM sentences WHERE state = 'pool'")
    assert sold.rows() == [("Ask {EMAIL} for %s now",)]


def test_every_reference_of_a_wmt_test_set_counts(project, write):
    sources = ["The door is open now.", "Close the window, please.", "We will wait here."]
    first = ["La puerta está abierta ahora.", "Cierra la ventana, por favor.", "Esperaremos aquí."]
    second = ["Ahora la puerta está abierta.", None, "Nosotros vamos a esperar aquí."]
    output = ["Ahora la puerta está abierta.", "Cierre la ventana.", "Vamos a esperar aquí."]
    documents = "".join(
        f'<doc id="{n}"><src lang="en"><seg id="1">{source}</seg></src>'
        + "".join(f'<ref lang="es"><seg id="1">{text}</seg></ref>' for text in texts if text)
        + "</doc>"
        for n, (source, *texts) in enumerate(zip(sources, first, second, strict=True))
    )
    project.add_test(write("wmt.xml", f"<dataset>{documents}</dataset>"))
    others = project.sql("SELECT other_targets FROM test_sets ORDER BY position").to_series()
    assert others.equals(pl.Series([[second[0]], [], [second[2]]]))
    scores = project.evaluate_hypotheses(write("output.txt", output)).scores
    for name, peer in {
        "bleu": sacrebleu.BLEU,
        "chrf": sacrebleu.CHRF,
        "ter": sacrebleu.TER,
    }.items():
        metric = peer()
        assert scores[name].value == pytest.approx(
            metric.corpus_score(output, [first, second]).score
        )
        assert scores[name].signature == metric.get_signature().format()
    assert re.match("nrefs:var", scores["beer"].signature)
