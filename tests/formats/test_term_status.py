"""A glossary gives no term that its own fields forbid, or leave in doubt."""

import json

import openpyxl
import polars as pl
import pytest

from corpusal.errors import InputError
from corpusal.formats import Layout, read_terms


def rows(path, **layout):
    return pl.concat(read_terms(path, "en", "es", Layout(**layout)))


def kept(path, **layout):
    return rows(path, **layout).filter(pl.col("skip").is_null())["target"].to_list()


def tbx(*concepts):
    return f'<martif type="TBX"><text><body>{"".join(concepts)}</body></text></martif>'


def concept(*targets, on_concept="", on_language="", on_source=""):
    groups = "".join(f"<tig><term>{term}</term>{said}</tig>" for term, said in targets)
    return (
        f'<termEntry>{on_concept}<langSet xml:lang="en"><tig><term>valve</term>{on_source}</tig>'
        f'</langSet><langSet xml:lang="es">{on_language}{groups}</langSet></termEntry>'
    )


def field(name, value):
    return f'<termNote type="{name}">{value}</termNote>'


# A field's name, a value that lets a term through, and one that does not.
FIELDS = [
    ("forbidden", "false", "true"),
    ("Forbidden", "FALSCH", "WAHR"),
    ("Do not use", "", "✓"),
    ("is_deprecated", "0", "1"),
    ("superseded by", "-", "válvula"),
    ("status", "New", "Pending"),
    ("Status", "", "?"),
    ("Term status", "PREFERRED", "NOT_RECOMMENDED"),
    ("Status", "approved", "not approved"),
    ("Verwendungsstatus", "bevorzugt", "abgelehnt"),
    ("Estado", "aprobado", "en desuso"),
    ("administrativeStatus", "legalTerm-admn-sts", "supersededTerm-admn-sts"),
    ("normativeAuthorization", "standardizedTerm", "proposedTerm"),
    ("processStatus", "finalized", "unprocessed"),
    ("approved", "yes", "no"),
    ("Allowed", "x", ""),
    ("Approved by", "Quality team", "rejected"),
    ("Status date", "2026-01-31", "obsolete"),
    ("Usage", "Do not use for pumps", "Don’t use"),
    ("Term_Info", "CasePermissive;HalfPrefix", "CasePermissive;HalfPrefix;NonTerm"),
    ("Notes", "Old, obsolete, or new", "Deprecated, see the other"),
]


@pytest.mark.parametrize(("name", "good", "bad"), FIELDS)
def test_one_rule_for_tables_and_termbases(save, name, good, bad):
    table = pl.DataFrame({"en": "valve", "es": ["grifo", "válvula"], name: [bad, good]})
    termbase = tbx(concept(("grifo", field(name, bad)), ("válvula", field(name, good))))
    for path in save("a.csv", table.write_csv()), save("a.tbx", termbase):
        assert kept(path) == ["válvula"]
        assert name in rows(path)["skip"][0]


@pytest.mark.parametrize(
    "header",
    [
        "Term [en],Status [en],Term [es],Status [es],Term [fr],Status [fr]",
        "en,en_status,es-MX,es_MX_status,fr,fr_status",
        "English,English status,Spanish,Status (Spanish),French,French status",
        "en,status,es,status,fr,status",
        "en,status,es,status.1,fr,status.2",
        "English,Term_Info,Spanish,Term_Info,French,Term_Info",
    ],
)
def test_only_the_statuses_of_the_two_languages_count(save, header):
    lines = ["a,forbidden,A,,-,", "b,,B,forbidden,-,", "c,,C,,obsolete,forbidden"]
    assert kept(save("a.csv", "\n".join([header, *lines]))) == ["C"]


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("en,es,fr,status", "a,A,-,rejected"),
        ("en,es,IT status", "a,A,rejected"),
        ("status,fr,status,en,status,es", ",-,rejected,a,,A"),
        ("en,es,Approved (es)", "a,A,no"),
        ("term,translation,Spanish (forbidden)", "a,A,B"),
    ],
)
def test_a_status_that_is_not_plainly_another_languages_counts(save, header, row):
    assert kept(save("a.csv", f"{header}\n{row}\n")) == []


def test_a_column_of_forbidden_terms_is_never_the_target(save):
    with pytest.raises(InputError, match="no column is named target or es"):
        rows(save("a.csv", "English,Spanish (do not use)\nvalve,grifo\n"))


def test_a_table_with_no_header_and_terms_that_read_like_statuses(save):
    path = save("a.tsv", "forbidden\tprohibido\tgood\nvalve\tgrifo\tforbidden\n")
    assert kept(path, source_column="1", target_column="2") == ["prohibido"]


def test_labeled_text_has_no_statuses(save, read):
    assert read(save("a.csv", "en,es,status\na,A,draft\n"), show="target skip") == [("A", None)]


def test_true_and_false_as_each_table_format_has_them(save, tmp_path):
    table = pl.DataFrame({"en": "valve", "es": ["grifo", "válvula"], "forbidden": [True, False]})
    table.write_parquet(tmp_path / "a.parquet")
    table.write_excel(tmp_path / "a.xlsx")
    save("a.jsonl", table.write_ndjson())
    save("a.json", json.dumps(table.to_dicts()))
    assert [kept(path) for path in tmp_path.glob("a.*")] == [["válvula"]] * 4


def test_a_flag_beside_an_unknown_column_is_no_translation(save, read):
    path = save("a.jsonl", '{"wording": "Open it", "active": true}')
    assert read(path, purpose="pool") == [("Open it", None)]


@pytest.mark.parametrize("key", ["forbidden", "es-MX"])
def test_a_key_that_comes_after_the_columns_are_set_is_not_lost(save, monkeypatch, key):
    monkeypatch.setattr("corpusal.formats.jsonl.FRAME_ROWS", 1)
    pair = {"en": "valve", "es": "grifo"}
    assert kept(save("a.json", json.dumps([pair, pair | {"score": 1}]))) == ["grifo"] * 2
    with pytest.raises(InputError, match=f"line 2: the key '{key}' is in none of the first"):
        rows(save("a.json", json.dumps([pair, pair | {key: "x"}])))


def test_a_sheet_of_forbidden_terms(tmp_path):
    book = openpyxl.Workbook()
    for title, term in ("Terms", "válvula"), ("Forbidden terms", "grifo"):
        sheet = book.create_sheet(title)
        sheet.append(["en", "es"])
        sheet.append(["valve", term])
    book.save(tmp_path / "a.xlsx")
    assert kept(tmp_path / "a.xlsx") == ["válvula"]


def test_phrases_termbase_gives_its_preferred_term_first(save):
    def marks(forbidden, preferred):
        approved = field("status", "Approved")
        return field("forbidden", forbidden) + field("preferred", preferred) + approved

    terms = [("grifo", marks("true", "false")), ("llave", marks("false", "false"))]
    path = save("a.tbx", tbx(concept(*terms, ("válvula", marks("false", "true")))))
    assert kept(path) == ["válvula", "llave"]


@pytest.mark.parametrize("place", ["on_concept", "on_language", "on_source"])
def test_a_status_counts_at_every_level_of_its_own_concept(save, place):
    status = '<descripGrp><descrip type="Status">Withdrawn</descrip></descripGrp>'
    termbase = tbx(concept(("grifo", ""), **{place: status}), concept(("válvula", "")))
    assert kept(save("a.tbx", termbase)) == ["válvula"]


def test_other_bilingual_files(save):
    entries = [("grifo", "forbidden"), ("válvula", "approved")]
    catalogue = "".join(f'#, {s}\nmsgid "valve"\nmsgstr "{t}"\n\n' for t, s in entries)
    units = "".join(
        f'<trans-unit id="{s}" weblate-flags="terminology, {s}"><source>valve</source>'
        f"<target>{t}</target></trans-unit>"
        for t, s in entries
    )
    memory = "".join(
        f'<tu><tuv xml:lang="en"><seg>valve</seg></tuv><tuv xml:lang="es">'
        f'<prop type="x-status">{s}</prop><seg>{t}</seg></tuv></tu>'
        for t, s in entries
    )
    assert kept(save("es.po", catalogue)) == ["válvula"]
    assert kept(save("a.xlf", f"<xliff><file><body>{units}</body></file></xliff>")) == ["válvula"]
    assert kept(save("a.tmx", f"<tmx><body>{memory}</body></tmx>")) == ["válvula"]


@pytest.mark.parametrize(
    ("name", "good", "bad"),
    [
        ("Verwendung", "erlaubt", "nicht verwenden"),
        ("Durum", "", "yasak"),
        ("用法", "推荐", "禁用"),
        ("Freigabe", "1", "0"),
        ("Usage", "✓", "✗"),
    ],
)
def test_an_unknown_column_that_looks_like_a_status_is_refused(save, name, good, bad):
    table = pl.DataFrame({"en": "valve", "es": ["grifo", "válvula"], name: [bad, good]})
    with pytest.raises(InputError, match=rf"column 3 \('{name}'\) may say .*'{bad}'"):
        rows(save("a.csv", table.write_csv()))
    assert kept(save("b.csv", table.rename({name: "note"}).write_csv())) == ["grifo", "válvula"]


def test_columns_that_are_no_statuses_pass(save):
    lines = [
        "Nr,en,es,fr,Part of speech,Domain,Stand,Kunde,Erklärung,Statut",
        "1,valve,válvula,vanne,noun,pumps,2026-01-31,Acme,Sperrt den Fluss in einem Rohr,",
        "2,open,abrir,ouvrir,verb,,2026-02-01,Acme,,approuvé",
        "3,valve,grifo,robinet,noun,,2026-02-01,Acme,,interdit",
    ]
    assert kept(save("a.csv", "\n".join(lines))) == ["válvula", "abrir"]
