import re

import polars as pl
import pytest

from corpusal import Project
from corpusal.errors import EmptyPoolError, UsageError
from corpusal.models import cache
from corpusal.runtime.hardware import GpuRoom

pytestmark = pytest.mark.slow

PICKS = "SELECT experiment, batch, sentence_id, source FROM selections ORDER BY 1, 2, rank"


def test_arms_share_a_start_and_see_only_the_references_they_bought(project, calls, pairs):
    before = project.sql("FROM sentences ORDER BY id")
    start = set(before.filter(state="labeled")["source"])
    pool = set(before.filter(state="pool")["source"])
    project.simulate("random,lc,rttl", sentences=10, rounds=2, ceiling=True)

    truth = dict(pairs.rows())
    picks = project.sql(PICKS)
    expected = [start, start | pool]
    for _, own in picks.group_by("experiment"):
        expected += [start | set(own.filter(pl.col("batch") <= n)["source"]) for n in (1, 2)]
    trained = calls("train")
    forward = [(sources, targets) for sources, targets in trained if sources[0] in truth]
    assert sorted(sorted(sources) for sources, _ in forward) == sorted(map(sorted, expected))
    assert all(targets == [truth[line] for line in sources] for sources, targets in forward)
    assert [len(sources) for sources, _ in trained if sources[0] not in truth] == [40, 50]
    decoded = [line for (lines,) in calls("translate") for line in lines if line in pool]
    assert len(decoded) == 120 + 110 + 110  # once at the start, then once for each of two arms

    assert project.sql("FROM sentences ORDER BY id").equals(before)
    assert project.batches() == project.models() == []
    assert project.sql("SELECT count(*) FROM scores").item() == 60
    assert project.sql("SELECT count(*) FROM hypotheses WHERE test_set IS NULL").item() < 100
    assert project.selections(2, experiment="sim1/lc/1")["hypothesis"].null_count() == 0
    summary = project.summary().filter(metric="bleu")
    assert summary.select("strategy", "rounds").rows() == [("random", 2), ("lc", 2), ("rttl", 2)]

    project.simulate("random,lc,rttl", sentences=10, rounds=2, ceiling=True)
    assert calls("train") == calls("translate") == []

    project.delete_experiment("sim1/rttl/1")
    assert len(list(project.folder.glob("models/sim1/*"))) == 7
    assert len(project.delete_experiment("sim1")) == 3
    assert list(project.folder.glob("models/*")) == project.simulations() == []
    assert project.sql("SELECT count(*) FROM hypotheses").item() == 0
    project.undo()  # nothing depends on the corpus any more


def test_coverage_equals_a_count_by_hand(project, calls):
    def ngrams(text, orders):
        tokens = re.findall(r"\w+|\S", text.lower())
        return [tuple(tokens[i : i + n]) for n in orders for i in range(len(tokens) - n + 1)]

    project.simulate("coverage", words=100, rounds=1, train=False)
    sources = project.sql("SELECT source, state FROM sentences")
    owned = [*sources.filter(state="labeled")["source"], *project.sql(PICKS)["source"]]
    for metric, orders in {"word_coverage": [1], "ngram_coverage": [1, 2, 3]}.items():
        known = {ngram for text in owned for ngram in ngrams(text, orders)}
        needed = [
            g for text in sources.filter(state="test")["source"] for g in ngrams(text, orders)
        ]
        point = project.curves().filter(metric=metric, iteration=1)
        assert point["value"].item() == pytest.approx(
            100 * sum(g in known for g in needed) / len(needed)
        )
    assert calls("train") == []


def test_an_arm_buys_what_live_would_and_can_be_extended(project, notes):
    options = {"words": 80, "train": False}
    project.simulate("dwds:k=2", rounds=1, **options)
    project.simulate("dwds:k=2,random", rounds=2, seeds=2, **options)
    (simulation,) = project.simulations()
    assert [arm.batches for arm in simulation.arms] == [2, 2, 2, 2]
    for _ in range(2):
        project.select("dwds", words=80, options={"k": 2})
    picks = {
        name: own["sentence_id"].to_list()
        for (name,), own in project.sql(PICKS).group_by("experiment")
    }
    assert picks["sim1/dwds:k=2/1"] == picks["sim1/dwds:k=2/2"] == picks["live"]
    assert picks["sim1/random/1"] != picks["sim1/random/2"]

    with pytest.raises(UsageError, match="differs in its budget"):
        project.simulate("random", words=90, train=False, name="sim1")
    second = project.simulate("random", rounds=1, **options)
    assert (second.name, second.pool) == ("sim2", 120)  # pending sentences are back in the pool


def test_the_start_stays_frozen_when_live_moves_on(project, calls):
    project.simulate("random", sentences=5, rounds=1, name="early")
    labeled = project.sql("SELECT id FROM sentences WHERE state = 'labeled'")["id"]
    bought = project.select(sentences=50).batch
    project.enter_translations(dict.fromkeys(project.selections(bought)["sentence_id"], "nuevo"))
    project.enter_translations({labeled[0]: "nuevo"})
    calls("train")
    project.simulate("random", sentences=5, rounds=2, name="early")
    ((_, targets),) = calls("train")
    assert len(targets) == 50
    assert "nuevo" not in targets


def test_random_buys_on_to_multiples_of_the_total(project):
    options = {"sentences": 15, "rounds": 2, "train": False}
    project.simulate(random_to="1.33,2", **options)
    curves = project.curves().filter(metric="ngram_coverage")
    assert curves.filter(strategy="random")["sentences_bought"].to_list() == [0, 15, 30, 40, 60]
    assert curves.filter(strategy="coverage")["sentences_bought"].to_list() == [0, 15, 30]
    assert project.summary(against="coverage").filter(strategy="random")["gain"].max() < 0
    assert project.simulate(random_to=[1.33, 2], **options).name == "sim1"
    with pytest.raises(UsageError, match="differs in its rounds or --random-to"):
        project.simulate(name="sim1", **options)
    with pytest.raises(UsageError, match="needs random"):
        project.simulate("coverage", random_to=[2], **options)
    with pytest.raises(UsageError, match="no curve there"):
        project.summary(against="dwds")
    for wrong in ("1", "2,1.5", "two", "nan", "inf"):
        with pytest.raises(UsageError, match="rising numbers above 1"):
            project.simulate(random_to=wrong, **options)


def test_until_empty_ends_at_the_ceiling(project):
    project.simulate("random", sentences=70, until_empty=True, ceiling=True, train=False)
    curves = project.curves().filter(metric="ngram_coverage")
    assert curves.filter(strategy="random")["sentences_bought"].to_list() == [0, 70, 120]
    assert curves["value"][-1] == curves["value"][-2]
    assert 110 / 160 < project.summary()["ceiling_share"][-1] <= 1


def test_a_pool_without_references_gives_coverage_curves_only(tmp_path, write, configure, pairs):
    Project.create(tmp_path / "project", source="en", target="es")
    project = configure()
    project.add_pool(write("pool.en", pairs["source"][:50]))
    project.add_test(
        write("test.en", pairs["source"][50:60]), write("test.es", pairs["target"][50:60])
    )
    with pytest.raises(EmptyPoolError, match="--no-train"):
        project.simulate(words=50)
    assert project.simulations() == []
    project.simulate("random", words=50, rounds=1, train=False)
    start, after = project.curves().filter(metric="word_coverage")["value"]
    assert 0 == start < after


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--strategies lc --words 9 --no-train", "does not go with --no-train"),
        ("--strategies coverge --words 9", "Did you mean coverage"),
        ("--strategies dwds:kk=2 --words 9", "no setting 'kk'"),
        ("--strategies , --words 9", "Name the strategies"),
        ("--words 9 --sentences 9", "one budget"),
        ("--words 9 --rounds 2 --until-empty", "either"),
        ("--words 9 --name ../x", "cannot name a simulation"),
        ("--words 9 --test-set news", "no set 'news'"),
    ],
)
def test_mistakes_leave_nothing_behind(project, cli, arguments, message):
    assert message in cli("simulate", *arguments.split(), code=1).stderr
    assert project.simulations() == []


def test_live_cannot_be_deleted_and_has_no_report_yet(cli):
    assert "cannot be deleted" in cli("experiment", "delete", "live", code=1).stderr
    assert "Nothing has been measured" in cli("report", code=1).stderr


def test_an_arm_draws_from_a_part_of_the_pool_up_to_its_own_multiple(project):
    part = "random:to=2:where=id % 2 = 0"
    project.simulate(["random", part], sentences=5, rounds=1, random_to=[4], train=False, name="s")
    bought = project.curves("s").filter(metric="word_coverage", iteration=2)
    assert dict(bought.select("strategy", "sentences_bought").rows()) == {"random": 20, part: 10}
    query = "SELECT DISTINCT sentence_id % 2 FROM selections WHERE experiment = ?"
    assert project.sql(query, [f"s/{part}/1"]).item() == 0
    assert project.summary("s", against=part).filter(strategy="random")["gain"].count() == 2
    with pytest.raises(UsageError, match="to= is for random"):
        project.simulate("coverage:to=2", sentences=5, random_to=[4], train=False)


def test_a_round_trains_as_many_models_at_once_as_fit(project, executor, monkeypatch):
    def obtain(database, specs, *others):
        waves.append(len({spec.key for spec in specs}))
        return real(database, specs, *others)

    waves, real = [], cache.obtain
    monkeypatch.setattr(cache, "obtain", obtain)
    monkeypatch.setattr(executor, "room", GpuRoom(memory=0, free=10, processes=2))
    monkeypatch.setattr("corpusal.engines.Engine.training_memory", lambda _: 5)
    project.simulate("random", sentences=5, rounds=1, seeds=2)
    assert waves[-1] == 2


def test_the_aim_is_named_only_if_a_strategy_follows_it(project, notes):
    project.aim(labeled=True)
    project.simulate("random,dwds", sentences=3, rounds=1, train=False, name="a")
    assert "aim" not in notes.text
    project.simulate("coverage", sentences=3, rounds=1, train=False, name="b")
    assert "The aim of coverage is text like" in notes.text
