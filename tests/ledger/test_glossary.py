"""Reading glossaries, finding their terms, and querying returns that lack them."""

import json

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from translate.storage import tbx

from corpusal.errors import InputError
from corpusal.formats import read_segments
from corpusal.text.terminology import find_terms, missing_terms


def glossary(*pairs):
    return pl.DataFrame(pairs, {"source": pl.String, "target": pl.String}, orient="row")


def found(terms, text, language="en"):
    (row,) = find_terms(glossary(*((term, "x") for term in terms)), pl.Series([text]), language)
    return [term.source for term in row]


@pytest.mark.parametrize(
    ("terms", "text", "expected"),
    [
        (["pump", "valve"], "The VALVE, the Pump; the valve.", ["valve", "pump"]),
        (["pump", "art"], "Start the pumpkin at pump_id.", []),
        (["valve", "safety valve"], "Open the safety valve.", ["safety valve"]),
        (["valve", "safety valve"], "A valve is no safety valve.", ["valve", "safety valve"]),
        (["safety valve", "valve stem seal"], "safety valve stem seal", ["valve stem seal"]),
        (["shut-off valve"], "the shut off\u00a0valve", ["shut-off valve"]),
        (["safety valve"], "For safety, valve 2 is shut.", []),
        (["C", "C++", ".NET", "a.*"], "Use C++ or .net, at will", ["C++", ".NET"]),
        (["user's guide", "Acme"], "The Acme™ user’s guide", ["Acme", "user's guide"]),
        (["name", "s"], "Hello {name}, %s", []),
        (["Straße", "οδός", "ışık", "izin"], "STRASSE ΟΔΌΣ IŞIK İZİN", None),
        (["soupape", "ecrou"], "l’écrou de la soupape", ["soupape"]),
        (["阀", "安全阀", "USB"], "请打开安全阀和USB接口。", ["安全阀", "USB"]),
        (["バルブ"], "ﾊﾞﾙﾌﾞを開けます", None),
        (["วาล์ว"], "เปิดวาล์วน้ำ", None),
        (["밸브"], "밸브를 여십시오", None),
        (["कम", "पंप"], "कमी वाला पंप", ["पंप"]),
        (["IT", "US", "WHO"], "Send it to us tomorrow.", []),
        (["IT", "US", "it"], "IT is in the US.", ["IT", "US"]),
        (["PUMP", "SAFETY VALVE"], "the pump and its safety valve", None),
        (["valve", "policy", "check valve"], "valves, policies and check valves", None),
        (["setting", "operation", "pump"], "The operator set the pumpkins.", []),
        (["valve", "valves"], "two valves", ["valves"]),
        (["link", "href", "safety valve"], '<a href="link">safety</a> valve', ["safety valve"]),
        (["-", "\u200b"], "a - b", []),
        ([], "no glossary", []),
    ],
)
def test_terms_are_whole_words_in_any_case_and_the_longest_first(terms, text, expected):
    assert found(terms, text) == (terms if expected is None else expected)


@pytest.mark.parametrize(
    ("language", "term", "text"),
    [
        ("ru", "карта", "Откройте настройки карты."),
        ("ru", "обратный клапан", "без обратного клапана"),
        ("de", "Ventil", "mit den Ventilen"),
        ("es-MX", "válvula", "Abra las válvulas."),
    ],
)
def test_a_term_may_be_inflected(language, term, text):
    assert found([term], text, language) == [term]


def test_a_term_is_stored_without_its_markup(project, write):
    project.add_glossary(write("terms.tsv", ["en\tes", "<b>valve</b>&nbsp;\tv&aacute;lvula"]))
    assert project.sql("SELECT source, target FROM private.term").rows() == [("valve", "válvula")]


WORDS = st.lists(st.sampled_from(["aa", "ab", "ba"]), min_size=1, max_size=3).map(tuple)


@settings(max_examples=40)
@given(st.lists(WORDS, max_size=5, unique=True), st.lists(WORDS, min_size=1, max_size=3))
def test_terms_agree_with_a_search_word_by_word(terms, parts):
    words = [word for part in parts for word in part]

    def places(term):
        return [at for at in range(len(words)) if tuple(words[at : at + len(term)]) == term]

    text, first = " ".join(words).upper(), {}
    for term in sorted(filter(places, terms), key=lambda term: (-len(term), places(term)[0])):
        while at := places(term)[:1]:
            first.setdefault(" ".join(term), at[0])
            words[at[0] : at[0] + len(term)] = [None] * len(term)
    assert found(map(" ".join, terms), text) == sorted(first, key=first.get)


@pytest.mark.parametrize(
    ("translation", "inflected", "other"),
    [
        ("válvula", "Abra las VALVULAS.", "Abra el grifo."),
        ("llave", "Tome las llaves.", "Ella lo toma."),
        ("guardar", "Guárdelo ya.", "Grábelo ya."),
        ("válvula de seguridad", "Las válvulas para seguridad", "La válvula de alivio"),
        ("Ventil", "des Sicherheitsventils", "des Hahnes"),
        ("Fuß", "mit den FÜSSEN", "mit den Händen"),
        ("обратный клапан", "без обратного клапана", "без клапана"),
        ("venttiili", "Avaa venttiilejä", "Avaa hana"),
        ("مضخة", "افتح المضخات", "افتح الصمام"),
        ("安全阀", "请打开安全阀。", "请安全地打开阀门。"),
        ("保存する", "ファイルを保存しました", "ファイルを格納する"),
        ("サーバー", "サーバに接続", "ホストに接続"),
        ("저장하다", "파일을 저장합니다", "파일을 보관합니다"),
    ],
)
def test_a_translation_may_be_inflected(translation, inflected, other):
    sources, targets = pl.Series(["a term"] * 2), pl.Series([inflected, other])
    missing = missing_terms(glossary(("term", translation)), sources, targets, "en")
    assert [list(map(str, terms)) for terms in missing] == [[], [f"term = {translation}"]]


TBX_2 = """<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE martif SYSTEM "TBXcoreStructV02.dtd">
<martif type="TBX" xml:lang="en"><text><body>
<termEntry>
  <langSet xml:lang="en-US"><tig><term>valve</term></tig><tig><term>tap</term></tig></langSet>
  <langSet xml:lang="fr"><tig><term>soupape</term></tig></langSet>
  <langSet xml:lang="es-ES"><tig><term>grifo</term></tig></langSet>
  <langSet xml:lang="es-MX">
    <tig><term>llave</term><note>not deprecated</note></tig>
    <ntig><termGrp><term>ventil</term>
      <termNote type="normativeAuthorization">supersededTerm</termNote></termGrp></ntig>
    <ntig><termGrp><term>v<hi>ál</hi>vula</term>
      <termNote type="administrativeStatus">preferredTerm-admn-sts</termNote></termGrp></ntig>
  </langSet>
</termEntry>
<termEntry><langSet xml:lang="en"><tig><term>pump</term></tig></langSet></termEntry>
</body></text></martif>"""
TBX_3 = """<tbx type="TBX-Basic" style="dct" xml:lang="en" xmlns="urn:iso:std:iso:30042:ed-2"
  xmlns:min="http://www.tbxinfo.net/ns/min"><text><body>
<conceptEntry id="c1">
  <langSec xml:lang="es">
    <termSec><term>llave</term></termSec>
    <termSec><term>ventil</term>
      <min:administrativeStatus>deprecatedTerm-admn-sts</min:administrativeStatus></termSec>
    <termSec><term>válvula</term>
      <min:administrativeStatus>preferredTerm-admn-sts</min:administrativeStatus></termSec>
  </langSec>
  <langSec xml:lang="en">
    <termSec><term>valve</term></termSec><termSec><term>tap</term></termSec>
  </langSec>
</conceptEntry>
<conceptEntry id="c2">
  <langSec xml:lang="en"><termSec><term>pump</term></termSec></langSec>
</conceptEntry>
</body></text></tbx>"""


def read(path, target="es-MX"):
    return pl.concat(read_segments(path, source="en", target=target, purpose="pairs"))


@pytest.mark.parametrize(
    ("name", "data"),
    [("a.tbx", TBX_2.encode()), ("a.xml", TBX_3.encode()), ("a.tbx", TBX_3.encode("utf-16"))],
)
def test_tbx_gives_synonyms_the_preferred_first_and_no_deprecated_term(write, name, data):
    units = read(write(name, data))
    assert units.filter(pl.col("skip").is_null()).select("source", "target").rows() == [
        ("valve", "válvula"),
        ("valve", "llave"),
        ("tap", "válvula"),
        ("tap", "llave"),
    ]
    deprecated, missing = units["skip"].drop_nulls()
    assert " is 'supersededTerm'" in deprecated or " is 'deprecatedTerm-admn-sts'" in deprecated
    assert missing == "no term in es-MX"


def test_tbx_that_translate_toolkit_wrote(write):
    store = tbx.tbxfile()
    store.addsourceunit("nuts & bolts").settarget("<tornillería>", "es")
    units = read(write("a.tbx", bytes(store)))
    assert units.select("source", "target").rows() == [("nuts & bolts", "<tornillería>")]


def test_tbx_that_is_cut_off_or_in_other_languages_is_refused(write):
    with pytest.raises(InputError, match="languages found are en, en-US, es-ES, es-MX, fr"):
        read(write("a.tbx", TBX_2), target="de")
    with pytest.raises(InputError, match="cut off"):
        read(write("a.tbx", TBX_2[:-30]))


def terms(project):
    return project.sql("SELECT source, target FROM glossary ORDER BY origin, position").rows()


def test_adding_twice_changes_nothing_and_undo_reverts(project, write, cli):
    lines = ["Term,Translation,Definition", "valve,válvula | llave,a part", "pump,,a machine"]
    said = cli("add", "glossary", write("a.csv", lines)).stdout
    assert "read 2 = kept 1 + skipped 1" in said and "2 new terms" in said
    again = project.add_glossary(write("b.tsv", ["es\ten", "llave\tvalve", "válvula\t valve"]))
    assert (again.action, again.files[0].already_added) == (None, 1)
    assert project.add_glossary(write("c.tbx", TBX_3)).new == 2
    project.undo()
    assert terms(project) == [("valve", "válvula"), ("valve", "llave")]
    with pytest.raises(InputError, match=r"no terms to add \(skipped: blank target\)"):
        project.add_glossary(write("d.csv", ["source,target", "pump, ; "]))


def test_forbidden_terms_are_skipped_and_reported(project, write, cli):
    lines = ["en,es,Status", "valve,válvula,Approved", "valve,grifo,Do not use", "pump,bomba,"]
    lines += ["tap,pila (forbidden),", "banned (user),vetado,"]
    said = cli("add", "glossary", write("a.csv", lines)).stdout
    assert "read 5 = kept 3 + skipped 2" in said and "Status is 'Do not use'" in said
    assert terms(project) == [("valve", "válvula"), ("pump", "bomba"), ("banned (user)", "vetado")]


def test_a_cell_of_endless_synonyms_is_refused(project, write):
    cell = "|".join(f"w{number}" for number in range(101))
    with pytest.raises(InputError, match="more synonyms than the limit of 100"):
        project.add_glossary(write("a.csv", ["en,es", f"{cell},{cell}"]))


def test_a_new_version_of_a_file_says_how_to_drop_the_old(project, write, notes):
    project.add_glossary(write("a.csv", ["en,es", "valve,llave"]))
    project.add_glossary(write("a.csv", ["en,es", "valve,válvula"]))
    assert "`corpusal undo 1`" in notes.text
    project.undo(1)
    assert terms(project) == [("valve", "válvula")]


@pytest.mark.slow
def test_a_missing_term_is_a_query_and_leaves_with_its_glossary(project, write, cli, tmp_path):
    project.add_pool(write("u.txt", ["Open the valve", "Stop the pump now", "Fix 3 of the pump"]))
    path = write("terms.csv", ["en,es", "valve,válvula", "pump,bomba", "pump,pump@example.com"])
    project.add_glossary(path)
    project.select(sentences=3)
    project.export(tmp_path / "out.csv")
    rows = ["1,Open the valve,Abre las válvulas", "2,Stop the pump now,Para el motor"]
    back = write("back.csv", ["id,source,target", *rows, "3,Fix 3 of the pump,Repáralo"])

    strict = project.import_translations(back, strict=True, dry_run=True)
    assert (strict.queries[0].id, strict.queries[0].status) == ("2", "accepted")
    result = project.import_translations(back)
    assert (result.accepted, result.held, result.words) == (2, 1, 7)
    assert [(query.id, query.status, query.problem) for query in result.queries] == [
        ("2", "accepted", "glossary term missing: pump = bomba"),
        ("3", "held", "numbers differ (3 is missing); glossary term missing: pump = bomba"),
    ]
    assert project.import_translations(back).action is None

    removed = json.loads(cli("remove", "--origin", path, "--json").stdout)
    assert str(tmp_path / "out.csv") in removed["still_held"]
    assert (terms(project), project.status().labeled.sentences) == ([], 2)
    assert project.sql("SELECT problem FROM queries ORDER BY line")["problem"].to_list() == [
        "glossary term missing",
        "numbers differ (3 is missing); glossary term missing",
    ]


@pytest.mark.slow
def test_a_glossary_goes_without_harm_to_topics_or_simulations(project, write):
    project.add_pool(write("u.txt", ["The cat is out"]))
    project.add_glossary(path := write("terms.csv", ["en,es", "cat,gato"]))
    with project._database.writing() as db:
        db.run("""
            INSERT INTO private.topic VALUES (1, ['cat'], '');
            INSERT INTO private.start VALUES (1, 2);
            INSERT INTO private.experiment (id, name, start_id) VALUES (1, 'arm', 1)
        """)
    project.remove(path)
    with project._database.reading() as db:
        assert db.rows("SELECT words FROM private.topic") == [(["cat"],)]
    assert terms(project) == []
