"""Several target languages: what they share, what stays apart, and one budget between them."""

import shutil
from collections import Counter
from decimal import Decimal

import duckdb
import polars as pl
import pytest

from corpusal import Project
from corpusal.demo.sample import generate_pairs
from corpusal.errors import BudgetError, InputError, ProjectError, UsageError

pytestmark = pytest.mark.slow

SOURCES = generate_pairs(400, seed=7)["source"].unique(maintain_order=True).to_list()
POOL = SOURCES[100:]
SETTINGS = """
[languages.de]
rate = 0.2
[languages.es]
weight = 2
"""


def translated(code, source):
    return f"{code} {source[::-1]}"


def table(path, sources, *codes):
    columns = {code: [translated(code, source) for source in sources] for code in codes}
    pl.DataFrame({"en": sources, **columns}).write_csv(path)
    return path


def configure(project, text):
    with (project.folder / "corpusal.toml").open("a") as file:
        file.write(text)
    return Project(project.folder)


@pytest.fixture(scope="module")
def prepared(tmp_path_factory):
    """French has 100 labeled sentences, German 10 of those and 5 of the pool, Spanish none."""
    folder = tmp_path_factory.mktemp("languages")
    project = Project.create(
        folder / "p", source="en", target="fr,de,es", rate="0.1", budget=1000, currency="EUR"
    )
    project.add_labeled(table(folder / "french.csv", SOURCES[:100], "fr"))
    project.add_labeled(table(folder / "german.csv", SOURCES[90:105], "de"))
    project.add_pool(table(folder / "pool.csv", POOL))
    project.aim(pool=True)
    return configure(project, SETTINGS).folder


@pytest.fixture
def project(prepared, tmp_path):
    return Project(shutil.copytree(prepared, tmp_path / "p"))


@pytest.fixture
def empty(tmp_path):
    return Project.create(tmp_path / "empty", source="en", target=["fr", "de"], rate="0.1")


def states(project, code):
    return dict(project.in_language(code).sql("SELECT source, state FROM sentences").rows())


def answer(path, code):
    rows = pl.read_csv(path).select("id", "source", "order")
    return rows.with_columns(target=pl.Series([translated(code, s) for s in rows["source"]]))


def test_a_further_language_is_as_a_project_of_its_own(project, prepared, tmp_path):
    alone = Project.create(tmp_path / "alone", source="en", target="de", rate="0.2")
    alone.add_labeled(prepared.parent / "german.csv")
    alone.add_pool(prepared.parent / "pool.csv")
    project.in_language("fr").select("dwds", words=200)  # which must change nothing for German
    queries = (
        "SELECT source, target, state, flag, words, copies, origin FROM sentences",
        "FROM ngram_counts",
        "SELECT rank, source, round(score, 9), cost FROM selections",
    )
    found = []
    for view in (alone, project.in_language("DE")):
        view.select("dwds", words=100)
        view.select(words=100, aim=False)
        found.append([sorted(view.sql(query).rows(), key=repr) for query in queries])
    assert found[0] == found[1]
    assert project.check().problems == ()


def test_the_split_is_the_greedy_over_sentences_and_languages(tmp_path):
    """Written out: weight × Σ (#(s|U) − 1) / (1 + #(s|L))² / words / rate."""
    pool = [" ".join(s.lower().strip(".?!").replace(",", "").split()) for s in POOL]
    pool = [source for source in dict.fromkeys(pool) if source.replace(" ", "").isalpha()][:80]
    owned = {"fr": pool[:20], "de": pool[:3], "es": []}
    worth = {"fr": 1 / 0.1, "de": 1 / 0.2, "es": 2 / 0.1}
    project = Project.create(tmp_path / "p", source="en", target="fr,de,es", rate="0.1")
    project.add_pool(table(tmp_path / "pool.csv", pool))
    for code in ("fr", "de"):
        project.add_labeled(table(tmp_path / f"{code}.csv", owned[code], code))
    for name in ("pool.csv", "fr.csv"):  # whose lines, with no capitals, read like chat
        project.set_personal(name, False)
    project = configure(project, SETTINGS)
    project.select_all(sentences=30, aim=False, near_copies=True)

    def ngrams(source):
        words = source.split()
        return [tuple(words[i : i + n]) for n in (1, 2, 3) for i in range(len(words) - n + 1)]

    def counts(sources):
        return Counter(ngram for source in sources for ngram in ngrams(source))

    demand = {code: counts(set(pool) - set(own)) for code, own in owned.items()}
    picks = []
    for _ in range(30):
        labeled = {code: counts(own) for code, own in owned.items()}
        gains = {
            (code, source): worth[code]
            * sum((demand[code][s] - 1) / (1 + labeled[code][s]) ** 2 for s in {*ngrams(source)})
            / len(source.split())
            for code in owned
            for source in pool
            if source not in owned[code]
        }
        picks.append(best := max(gains, key=lambda pair: round(gains[pair], 9)))
        owned[best[0]] = [*owned[best[0]], best[1]]
    assert {*project.sql("SELECT language, source FROM selections").rows()} == {*picks}
    assert len({code for code, _ in picks}) == 3


def test_the_loop_on_the_command_line(project, cli, tmp_path):
    assert "text like your labeled text" in cli("aim", "--labeled").stdout
    plan = cli("plan", "--money", "200").stdout
    assert "% → " in plan and "With a part of the budget" in plan
    shown = cli("select", "--money", "200").stdout
    assert "times as much in es as in fr" in " ".join(shown.split())
    costs = dict(project.sql("SELECT language, cost FROM batches").rows())
    assert 197 < sum(costs.values()) <= 200 and costs["es"] > costs["de"]
    assert all(f"{cost:.2f}" in shown for cost in costs.values())

    assert "--batch 1 -o batch-1.de.xlsx" in cli("status").stdout
    (tmp_path / "batch.es.csv").write_text("somebody's work")
    cli("export", "-o", tmp_path / "batch.csv", code=1)
    assert {order.state for order in project.orders()} == {"draft"}
    cli("export", "-o", tmp_path / "batch.csv", "--force")
    assert {path.name for path in tmp_path.glob("*.csv")} == {f"batch.{c}.csv" for c in costs}
    answer(tmp_path / "batch.de.csv", "de").write_csv(tmp_path / "done.csv")
    assert "done.csv (de): read" in cli("import", tmp_path / "done.csv", "--accept-doubtful").stdout
    billed = project.sql("SELECT language, accepted_cost::DOUBLE FROM orders").rows()
    assert dict(billed) == dict.fromkeys(costs, 0) | {"de": costs["de"]}

    status = cli("status").stdout
    assert f"In all {sum(costs.values()):.2f} EUR, of a budget of 1,000.00 EUR." in status
    assert "Next in de: Choose a batch: corpusal --target de select" in status
    assert "the other languages take" in cli("--target", "de", "status").stdout
    assert "corpusal --target es" in cli("batch", "show", code=1).stderr
    assert "not into it" in cli("--target", "it", "status", code=1).stderr
    reference = project.in_language("es").orders()[0].reference
    assert f"{reference} (es)" in cli("order", "list").stdout
    assert "(es, batch 1, cancelled)" in cli("order", "cancel", reference).stdout
    cli("report")
    page = (project.folder / "reports" / "languages" / "report.html").read_text()
    assert 'href="de/report.html"' in page and f"{costs['de']:.2f}" in page


def test_a_return_never_lands_in_another_language(project, tmp_path):
    project.select_all(sentences=30, same=True)
    project.export_all(tmp_path / "out.csv")
    project.export_all(tmp_path / "out.xlf")
    french, german = (answer(tmp_path / f"out.{code}.csv", code) for code in ("fr", "de"))
    reference, de = french["order"][0], project.in_language("de")

    def saved(rows, name="back.csv"):
        rows.write_csv(tmp_path / name)
        return tmp_path / name

    with pytest.raises(InputError, match=f"given as de, but {reference} is for fr"):
        de.import_translations(saved(french))
    with pytest.raises(InputError, match=f"given as de, but {reference} is for fr"):
        project.import_translations(saved(french, "back.de.csv"))
    with pytest.raises(InputError, match=f"given as de, but {reference} is for fr"):
        project.import_translations(saved(french), order=german["order"][0])
    with pytest.raises(InputError, match="Import a file for each"):
        project.import_translations(saved(pl.concat([french, german])))
    with pytest.raises(InputError, match="does not say whether it is in fr or de or es"):
        project.import_translations(saved(french.drop("order")))
    with pytest.raises(InputError, match="it is in fr, and not in de"):
        de.import_translations(tmp_path / "out.fr.xlf")
    with pytest.raises(InputError, match="it is in fr, and not in de"):
        de.import_translations(saved(french.drop("order").rename({"target": "French"})))
    with pytest.raises(UsageError, match="is for fr, not de"):
        de.import_translations(saved(french.drop("order")), order=reference)
    assert project.sql("FROM returns").is_empty()

    by_header = saved(german.drop("order").rename({"target": "German"}))
    assert project.import_translations(by_header, accept_doubtful=True).language == "de"
    assert project.sql("SELECT DISTINCT language, target[:2] FROM returns").rows() == [("de", "de")]


def test_the_same_sentences_in_all_but_where_they_are_owned(project):
    split = project.select_all("sss", money=200, same=True, where="id <= 110")
    bought = {c: {*project.in_language(c).selections()["source"]} for c in project.targets}
    assert bought["fr"] == bought["es"] == {*POOL[:10]}
    assert bought["de"] == {*POOL[5:10]}
    assert "chosen for es" in split.reason
    with pytest.raises(UsageError, match="--same"):
        project.select_all("sss", money=10)


def test_one_test_set_is_bought_for_all(project):
    project.select_all(sentences=30, purpose="test", name="news")
    rows = project.sql("SELECT list(language ORDER BY ALL) FROM selections GROUP BY sentence_id")
    assert rows.to_series().to_list() == [["de", "es", "fr"]] * rows.height != []


def test_the_budget_is_one_for_all_and_minimums_are_kept(project):
    vendors = '[vendors.north]\nminimum = 40\n[languages.fr]\nvendor = "north"\nweight = 1.5\n'
    project = configure(project, vendors)
    french = project.select_all(money=150).shares[0]
    assert french.batch is None and "under north's minimum of 40" in french.why_none
    assert project.sql("SELECT sum(cost) FROM batches").item() > 148
    project.in_language("de").select(words=2500)
    left = 1000 - sum(each.cost for each in project.languages())
    with pytest.raises(BudgetError, match=f"{left:,.2f} is left"):
        project.in_language("fr").select(money=left + 1)
    dear = project.in_language("es")
    with pytest.raises(BudgetError, match="over its budget"):
        dear.select(sentences=100, rate=1)


def test_flags_and_test_text_hold_in_all_languages(project, tmp_path):
    project.select_all("sss", sentences=15, same=True, where="id <= 108")
    fr, de = map(project.in_language, ("fr", "de"))
    lost = fr.selections().filter(pl.col("source").is_in(POOL[:5])).row(0, named=True)
    fr.reject(1, [lost["sentence_id"]])
    assert [states(project, code)[lost["source"]] for code in project.targets] == [
        "excluded", "labeled", "excluded",  # German has paid for it, and keeps it
    ]  # fmt: skip
    assert project.in_language("es").batch().sentences == fr.batch().sentences

    de.add_test(table(tmp_path / "test.csv", [SOURCES[0], POOL[50]], "de"))
    assert [states(project, "fr")[source] for source in (SOURCES[0], POOL[50])] == ["excluded"] * 2
    assert SOURCES[0] not in states(project, "es")
    assert project.exclude(f"id = {lost['sentence_id']}") == 1
    assert states(project, "de")[lost["source"]] == "excluded"
    assert project.exclude("id = 200") == 1
    assert project.sql("SELECT DISTINCT state FROM sentences WHERE id = 200").item() == "excluded"
    assert de.restore("id = 200") == 1
    assert project.sql("SELECT DISTINCT state FROM sentences WHERE id = 200").item() == "pool"


def test_removing_one_languages_memory_leaves_the_others(project):
    assert project.remove("french.csv") == 90
    assert Counter(states(project, "de").values()) == {"labeled": 15, "pool": len(POOL) - 5}
    assert set(states(project, "fr")) == set(POOL)
    assert project.check().problems == ()


TMX = """<tmx version="1.4"><header srclang="en"/><body>
<tu><tuv xml:lang="en"><seg>Open the door.</seg></tuv><tuv xml:lang="fr-FR"><seg>Ouvrez la porte.</seg></tuv></tu>
<tu><tuv xml:lang="en"><seg>Good night.</seg></tuv><tuv xml:lang="fr-FR"><seg>Bonne nuit.</seg></tuv>
<tuv xml:lang="de"><seg>Gute Nacht.</seg></tuv><tuv xml:lang="it"><seg>Buona notte.</seg></tuv></tu>
</body></tmx>"""  # noqa: E501
TABLE = "key;Deutsch;English;French\na;;Open the door.;Ouvrez la porte.\nb;Gute Nacht.;Good night.;Bonne nuit."  # noqa: E501
PAIRS = [
    ("de", "Good night.", "Gute Nacht."),
    ("fr", "Good night.", "Bonne nuit."),
    ("fr", "Open the door.", "Ouvrez la porte."),
]
LABELED = "SELECT language, source, target FROM sentences WHERE state = 'labeled' ORDER BY ALL"


@pytest.mark.parametrize(("name", "text"), [("memory.tmx", TMX), ("memory.csv", TABLE)])
def test_one_file_fills_every_language_in_one_action(empty, write, name, text):
    added = empty.add_labeled(path := write(name, text))
    assert [file.language for file in added.files] == ["fr", "de"]
    assert empty.sql(LABELED).rows() == PAIRS
    assert empty.add_labeled(path).action is None
    empty.add_glossary(path)
    assert empty.sql("SELECT language, source, target FROM glossary ORDER BY ALL").rows() == PAIRS
    empty.undo()
    empty.undo()
    assert empty.sql("FROM sentences").is_empty()


def catalogue(code, pairs):
    entries = (f'msgid "{source}"\nmsgstr "{target}"\n' for source, target in pairs.items())
    return "\n".join([f'msgid ""\nmsgstr "Language: {code}\\n"\n', *entries])


def test_a_folder_of_catalogues_is_one_pool(empty, write, tmp_path):
    strings = dict.fromkeys(["Open the door.", "Good night.", "Save all changes."], "")
    for code in ("fr", "de"):
        own = {source: target for language, source, target in PAIRS if language == code}
        write(f"locale/{code}/LC_MESSAGES/app.po", catalogue(code, strings | own))
    empty.add_pool(tmp_path / "locale")
    assert empty.sql(LABELED).rows() == PAIRS
    query = "SELECT language, source, copies FROM sentences WHERE state = 'pool' ORDER BY ALL"
    assert empty.sql(query).rows() == [
        ("de", "Open the door.", 1), ("de", "Save all changes.", 1), ("fr", "Save all changes.", 1),
    ]  # fmt: skip


def test_translations_that_name_no_language_need_one(empty, write):
    pairs = write("pairs.csv", "source,target\nGood night.,Gute Nacht.\n")
    english, french = write("a.en", ["Good night."]), write("a.fr", ["Bonne nuit."])
    for add in (empty.add_labeled, empty.add_pool, empty.add_test, empty.add_glossary):
        with pytest.raises(InputError, match="does not say which of fr, de"):
            add(pairs)
    with pytest.raises(InputError, match="it is in fr, and not in de"):
        empty.in_language("de").add_labeled(english, french)
    empty.in_language("de").add_labeled(pairs)
    empty.add_labeled(english, french)
    assert empty.sql(LABELED).rows() == PAIRS[:2]


def test_a_regional_variant_goes_to_its_own_language_only(tmp_path, write):
    project = Project.create(tmp_path / "p", source="en", target="pt-BR,pt-PT")
    project.add_labeled(write("app.po", catalogue("pt_PT", {"File": "Ficheiro"})))
    assert project.sql(LABELED).rows() == [("pt-PT", "File", "Ficheiro")]
    with pytest.raises(InputError, match="could be pt-BR or pt-PT"):
        project.add_labeled(write("any.po", catalogue("pt", {"Screen": "Tela"})))


def test_a_language_added_later_buys_what_the_first_had_translated(tmp_path, write):
    project = Project.create(tmp_path / "p", source="en", target="fr", rate="0.1")
    project.add_pool(
        write("fr.po", catalogue("fr", {"Good night.": "Bonne nuit.", "Save all": ""}))
    )
    project.add_pool(write("b.en", ["Open the door."]), write("b.fr", ["Ouvrez la porte."]))
    earlier = Project(project.folder)
    project.add_language("de", rate="0.14")
    earlier.add_pool(write("late.txt", ["Close the window."]))  # it knows of one language
    de = Project(project.folder, target="de")
    assert Counter(states(de, "de").values()) == {"pool": 4}
    assert de.select("sss", sentences=4).cost == Decimal("1.40")
    with pytest.raises(UsageError, match="no hidden references"):  # they are French
        de.fill(tmp_path / "filled.csv")
    with pytest.raises(UsageError, match="stands twice"):
        project.add_language("DE")
    assert project.check().problems == ()


@pytest.mark.parametrize("edited", ["de,fr,es", "fr,de,es,it", "it,de,es"])
def test_an_edit_of_the_languages_is_refused(project, edited):
    path = project.folder / "corpusal.toml"
    path.write_text(path.read_text().replace("fr,de,es", edited))
    with pytest.raises(UsageError, match='Set target = "fr,de,es"'):
        Project(project.folder)


def test_recovery_drops_no_language(project):
    project.select_all(money=100)
    path = project.folder / "corpusal.toml"
    path.write_text('source = "en"\ntarget = "fr"\n')
    (project.folder / "corpusal.duckdb").unlink()
    with pytest.raises(ProjectError, match="has work in de, es too"):
        Project.recover(project.folder)


def test_a_snapshot_has_all_languages(project, tmp_path):
    project.select_all(money=100)
    query = "SELECT language, sum(cost) FROM {}batches GROUP BY ALL ORDER BY ALL"
    with duckdb.connect(project.snapshot(tmp_path / "copy.duckdb"), read_only=True) as duck:
        copied = duck.sql(query.format("all_languages.")).fetchall()
    assert copied == project.sql(query.format("")).rows() != []
    assert project.views()["orders"][0] == "language"


def test_a_job_keeps_its_language(project):
    job = project.in_language("de").run_job("select", strategy="sss", sentences=3)
    assert (job.batch, project.jobs()[0].target) == (1, "de")
    with pytest.raises(UsageError, match="works on one"):
        project.run_job("select", sentences=3)


def test_a_memory_fills_no_language_with_its_siblings_text(tmp_path, write):
    project = Project.create(tmp_path / "p", source="en", target="fr,fr-CA")
    units = {
        "Email": {"fr-CA": "Courriel", "fr-FR": "E-mail"},
        "Parking": {"fr-CA": "Stationnement"},
    }
    tuv = '<tuv xml:lang="{}"><seg>{}</seg></tuv>'.format
    body = "".join(
        f"<tu>{tuv('en', source)}{''.join(tuv(*each) for each in own.items())}</tu>"
        for source, own in units.items()
    )
    project.add_labeled(write("m.tmx", f"<tmx><header/><body>{body}</body></tmx>"))
    project.add_labeled(write("m.csv", "en,fr-CA,fr-FR\nWeekend,Fin de semaine,Week-end\n"))
    query = f"SELECT language, list(target ORDER BY source) FROM ({LABELED}) GROUP BY 1 ORDER BY 1"
    assert project.sql(query).rows() == [
        ("fr", ["E-mail", "Week-end"]), ("fr-CA", ["Courriel", "Stationnement", "Fin de semaine"]),
    ]  # fmt: skip


@pytest.mark.parametrize("targets", ["fr", "fr,de,es"])
def test_a_locale_folder_counts_each_string_once_in_every_language(tmp_path, write, targets):
    project = Project.create(tmp_path / "p", source="en", target=targets)
    strings = dict.fromkeys(["Good night.", "Save all changes."], "")
    write("locale/app.pot", catalogue("", strings))
    for code, night in {"fr": "Bonne nuit.", "de": "Gute Nacht.", "it": "Buona notte."}.items():
        text = catalogue(code, strings | {"Good night.": night})
        write(f"locale/{code}.po", text.replace('msgid "Save', f'# For {code}.\nmsgid "Save'))
    project.add_pool(tmp_path / "locale")
    assert project.sql("SELECT DISTINCT copies FROM sentences").item() == 1
    french = project.in_language("fr")
    french.select("sss", sentences=1)
    assert french.outgoing()["note"].to_list() == ["For fr."]


def test_a_files_name_counts_only_where_it_is_plain(empty, write):
    empty.add_labeled(write("c.de-fr.en", ["Good night."]), write("c.de-fr.fr", ["Bonne nuit."]))
    de = empty.in_language("de")
    de.add_pool(write("news.fr-en.en", ["Open the door."]))
    table = "source,target\nOpen the door.,Ouvrez la porte.\n"
    with pytest.raises(InputError, match="it is in fr, and not in de"):
        de.add_labeled(write("memory_fr.csv", table))
    empty.add_labeled(write("memory.fr.csv", table))
    assert empty.sql(LABELED).rows() == PAIRS[1:]


def test_one_language_undoes_and_removes_nothing_of_another(project):
    de = project.in_language("de")
    with pytest.raises(UsageError, match="leave out --target"):
        de.remove("french.csv")
    assert [de.undo().summary.split(":")[0] for _ in range(2)] == ["pool.csv", "german.csv (de)"]
    with pytest.raises(UsageError, match="no add, import or holdout"):
        de.undo()


def test_a_minimum_costs_the_language_that_gains_less(tmp_path):
    project = Project.create(tmp_path / "p", source="en", target="fr,de", rate="0.1")
    project.add_pool(table(tmp_path / "pool.csv", POOL))
    vendors = "[vendors]\nnorth = {minimum = 60}\nsouth = {rate = 0.2, minimum = 40}\n"
    vendors += '[languages]\nfr.vendor = "north"\nde.vendor = "south"\n'
    french, german = configure(project, vendors).select_all(money=75, aim=False).shares
    assert french.cost > 74 and german.batch is None


def test_a_return_with_a_column_for_each_language_leaves_none_behind(project, tmp_path, notes):
    project.select_all(sentences=9, same=True)
    project.export_all(tmp_path / "out.csv")
    rows = answer(tmp_path / "out.fr.csv", "fr").rename({"target": "fr"})
    rows = rows.with_columns(de=pl.Series([translated("de", s) for s in rows["source"]]))
    rows.write_csv(path := tmp_path / "back.csv")  # the French order's file, with a column added
    with pytest.raises(InputError, match=r"into fr and de\. Import it once for each"):
        project.import_translations(path)
    for code, other in ("fr", "de"), ("de", "fr"):
        project.in_language(code).import_translations(path, accept_doubtful=True)
        assert f"{code!r} as target; passed over {other!r}" in notes.text
    query = "SELECT DISTINCT language, target[:2], status FROM returns ORDER BY ALL"
    assert project.sql(query).rows() == [("de", "de", "accepted"), ("fr", "fr", "accepted")]


def test_topics_are_the_same_in_all_languages_and_embedding_needs_one(project):
    found = [each.words for each in project.topics()]
    assert [each.words for each in project.in_language("de").topics()] == found
    query = "SELECT topic FROM sentences WHERE state = 'pool' OR source IN $pool GROUP BY ALL"
    topics = project.sql(query, {"pool": POOL})["topic"]
    assert sorted(topics) == [*range(1, len(found) + 1)]
    with pytest.raises(UsageError, match="works on one of them"):
        project.embed()
