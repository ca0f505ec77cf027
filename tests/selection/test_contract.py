"""What every strategy promises, on a real project with small real models."""

import shutil
import site
from pathlib import Path

import numpy as np
import polars as pl
import pytest

from corpusal import Project
from corpusal.demo.sample import generate_pairs
from corpusal.selection.registry import strategy_class, strategy_names
from corpusal.selection.strategy import Need

pytestmark = pytest.mark.slow

PAIRS = generate_pairs(150, seed=1).select("source", "target")
LABELED, TEST, POOL = PAIRS[:40], PAIRS[40:50], PAIRS[50:]
# No word or n-gram of these occurs twice or anywhere else. Their ids do not follow the alphabet.
ALIKE = [f"{start}qa {start}qe {start}qi" for start in ("zz", "xx", "kk", "yy", "jj")]
STRATEGIES = strategy_names()

every_strategy = pytest.mark.parametrize("strategy", STRATEGIES)


@pytest.fixture(scope="module", autouse=True)
def engine(tmp_path_factory, executor):
    folder = tmp_path_factory.mktemp("plug-in")
    shutil.copy(Path(__file__).with_name("word_table_engine.py"), folder)
    (info := folder / "word_table_engine-1.0.dist-info").mkdir()
    (info / "METADATA").write_text("Name: word-table-engine\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text(
        "[corpusal.engines]\nword-table = word_table_engine:WordTableEngine\n"
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(folder)
        list(executor.map(site.addsitedir, [str(folder)]))  # it may be running already
        patch.setattr("corpusal.runtime.local.LocalExecutor", lambda workers: executor)
        yield


@pytest.fixture(scope="module")
def create(tmp_path_factory):
    """Makes an empty project whose settings name the engine, word vectors and a transformer."""
    from corpusal.embeddings.masked_lm import train_masked_lm
    from corpusal.embeddings.presets import MASKED_PRESETS, from_preset

    models = tmp_path_factory.mktemp("embedders")
    shape = {"layers": 1, "width": 32, "heads": 2, "vocabulary": 200, "stream_tokens": 32}
    preset = from_preset(MASKED_PRESETS, "small", shape)
    train_masked_lm(LABELED["source"].to_list(), models / "masked", preset)
    random = np.random.default_rng(0)
    words = PAIRS["source"].str.to_lowercase().str.extract_all(r"\w+").explode().unique().sort()
    vectors = {word: random.standard_normal(8).round(3) for word in words}
    vectors |= dict.fromkeys(" ".join(ALIKE).split(), np.eye(8)[0])
    rows = (" ".join([word, *map(str, vector)]) for word, vector in vectors.items())
    (models / "words.vec").write_text("\n".join(rows))

    def create():
        folder = tmp_path_factory.mktemp("contract") / "project"
        Project.create(folder, source="en", target="es", rate="0.10")
        with (folder / "corpusal.toml").open("a") as settings:
            settings.write(
                '\n[engine]\nname = "word-table"\n'
                f"[strategies.ss-bow]\nvectors = '{models / 'words.vec'}'\n"
                f"[strategies.ss-ce]\nmodel = '{models / 'masked'}'\n"
                f"[strategies.ss-pe]\nmodel = '{models / 'masked'}'\n"
            )
        return Project(folder)

    return create


def add(project, role, name, rows):
    path = project.folder.parent / f"{name}.parquet"
    rows.write_parquet(path)
    getattr(project, f"add_{role}")(path, **({"hide_translations": True} if role == "pool" else {}))


def stock(project, pool):
    add(project, "labeled", "owned", LABELED)
    add(project, "test", "held", TEST)
    add(project, "pool", "first", pool[:70])
    add(project, "pool", "second", pool[70:])
    project.exclude("id % 9 = 0 AND state = 'pool'")
    project.train(reverse=True)
    return project.folder


@pytest.fixture(scope="module")
def with_references(create):
    return stock(create(), POOL)


@pytest.fixture(scope="module")
def without_references(create):
    return stock(create(), POOL.select("source"))


@pytest.fixture
def copy(tmp_path):
    return lambda folder, name="copy": Project(shutil.copytree(folder, tmp_path / name))


@pytest.fixture
def project(with_references, copy):
    return copy(with_references)


def pool_of(project, where="true"):
    return project.sql(f"SELECT id, words FROM sentences WHERE state = 'pool' AND {where}")


def scores_of(project):
    return project.sql("SELECT sentence_id, score FROM scores WHERE iteration = 0 ORDER BY 1")


def picks_of(project):
    return project.selections()["sentence_id"].to_list()


def test_all_twelve_built_in_strategies_are_covered():
    assert len(STRATEGIES) >= 12


@every_strategy
def test_each_candidate_is_scored_and_budgets_are_kept_and_used(project, strategy):
    pool = pool_of(project)
    first = project.select(strategy, words=101)
    scores = scores_of(project)
    assert scores["sentence_id"].to_list() == sorted(pool["id"])
    assert scores["score"].is_finite().all()
    assert scores["score"].n_unique() > 1
    by_money = project.select(strategy, money="3.05")
    project.select(strategy, words=10**6, near_copies=True)

    bought = project.sql("SELECT batch, sentence_id, words FROM selections")
    assert bought["sentence_id"].sort().equals(pool["id"].sort())  # each once, and only the pool's
    for batch, budget in ((first, 101), (by_money, 30)):
        shortest_left = bought.filter(pl.col("batch") > batch.batch)["words"].min()
        assert batch.words == bought.filter(batch=batch.batch)["words"].sum()
        assert budget - shortest_left < batch.words <= budget


@every_strategy
def test_a_request_gives_the_same_batch_with_hidden_references_or_none(
    with_references, without_references, copy, strategy
):
    def outcome(folder, name):
        project = copy(folder, name)
        batch = project.select(strategy, words=80, seed=3)
        return batch.signature, picks_of(project), scores_of(project).rows()

    assert outcome(with_references, "one") == outcome(without_references, "other")


@every_strategy
def test_where_is_kept_by_the_batch_and_by_its_refill(project, strategy):
    where = "origin LIKE '%second.parquet' AND id % 2 = 0"
    allowed = set(pool_of(project, where)["id"])
    project.select(strategy, sentences=4, where=where)
    picks = project.selections()
    assert picks.height == 4
    assert picks["score"].is_sorted(descending=True)
    project.reject(1, picks["sentence_id"][:2])
    assert len(set(picks_of(project)) & allowed) == 6


@every_strategy
def test_ties_go_to_the_lower_id(project, create, monkeypatch, strategy):
    if Need.EMBEDDINGS in strategy_class(strategy).needs:
        project = create()  # with nothing labeled, every sentence is equally far
    if strategy == "random":  # its draws never tie
        monkeypatch.setattr(strategy_class(strategy), "score", lambda _, c: np.ones(len(c.ids)))
    add(project, "pool", "alike", pl.DataFrame({"source": ALIKE}))
    project.select(strategy, sentences=3, where="origin LIKE '%alike.parquet'")
    assert scores_of(project)["score"].n_unique() == 1
    assert project.selections()["source"].to_list() == ALIKE[:3]
