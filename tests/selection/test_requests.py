"""Budgets, and the ways of narrowing a selection."""

from decimal import Decimal

import pytest

from corpusal import Project
from corpusal.demo.sample import generate_pairs
from corpusal.errors import BudgetError, EmptyPoolError, InputError, UsageError

pytestmark = pytest.mark.slow

MODEL_FREE = ["coverage", "random", "dwds", "sss"]


@pytest.fixture
def stocked(project, tmp_path, once):
    def make():
        generate_pairs(300, seed=1).write_parquet(tmp_path / "pairs.parquet")
        project.add_corpus(tmp_path / "pairs.parquet", labeled=30, test=10)

    return once(make)


def picked(project, batch=None):
    return project.selections(batch)["source"].to_list()


def test_random_follows_its_seed(stocked):
    def draw(seed):
        stocked.score("random", seed=seed)
        return stocked.sql("SELECT score FROM scores ORDER BY sentence_id")["score"].to_list()

    assert draw(1) != draw(2) != draw(1) == draw(1)


def test_money_is_exact(project, write):
    project.add_pool(write("u.txt", ["one two three", "four five six seven"]))
    assert project.select(money=0.3).cost == Decimal("0.3")


def test_the_overall_budget_counts_pending_batches(tmp_path, write):
    project = Project.create(tmp_path / "p", source="en", target="es", rate="0.5", budget=3)
    project.add_pool(write("u.txt", ["aa bb cc dd", "ee ff gg hh", "ii jj kk ll"]))
    project.select(words=4)
    with pytest.raises(BudgetError, match=r"1\.00 is left.*buys 2 words"):
        project.select(words=4)
    with pytest.raises(BudgetError, match=r"would cost 4\.00, over its budget of 3"):
        project.select(sentences=1)
    project.cancel(1)
    assert project.select(sentences=1).batch == 2


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({}, UsageError, "one budget"),
        ({"words": 5, "sentences": 5}, UsageError, "one budget"),
        ({"words": 0}, UsageError, "from 1 up"),
        ({"money": "lots"}, UsageError, "must be a number"),
        ({"money": "nan"}, UsageError, "from 0 up"),
        ({"words": 2}, BudgetError, "shortest has 3 words"),
        ({"strategy": "dwsd", "words": 5}, UsageError, "Did you mean dwds"),
        ({"strategy": "dwds", "words": 5, "options": {"lamda": 1}}, UsageError, "mean lambda"),
        (
            {"strategy": "dwds", "words": 5, "options": {"k": "inf"}},
            UsageError,
            "be a finite number",
        ),
        ({"words": 5, "where": "words > 99"}, EmptyPoolError, "meets the condition"),
        ({"strategy": "sss", "words": 5, "purpose": "test"}, UsageError, "at random"),
    ],
)
def test_a_wrong_request_opens_no_batch(project, write, arguments, error, message):
    project.add_pool(write("u.txt", ["one two three"]))
    with pytest.raises(error, match=message):
        project.select(**arguments)
    assert project.batches() == []


@pytest.mark.parametrize("strategy", ["coverage", "sss"])
def test_near_copies_are_not_paid_for(project, write, strategy):
    project.add_labeled(write("l.tsv", ["Wait 5 minutes.\tEspere 5 minutos."]))
    near = ["wait 10 minutes", "Turn to page 1,200.", "Turn to page 3!", "H1N1 flu", "H5N1 flu"]
    project.add_pool(write("u.txt", near))
    project.select(strategy, words=100)
    assert sorted(source[:4] for source in picked(project)) == ["H1N1", "H5N1", "Turn"]
    with pytest.raises(EmptyPoolError, match="--near-copies"):
        project.select(strategy, words=100)
    assert project.select(strategy, words=100, near_copies=True).sentences == 2


def test_where_and_like_steer_the_batch(project, write):
    law = [f"The court rules on {topic}" for topic in ("tax", "land", "debt", "fraud")]
    project.add_pool(write("law.txt", law))
    project.add_pool(write("food.txt", ["Stir the soup slowly", "Bake the bread well"]))
    project.select(sentences=1, like=write("client.txt", ["Bake the bread", "Cut the bread"]))
    project.select(sentences=1, where="origin = 'food.txt'")
    project.select(sentences=1)
    expected = [["Bake the bread well"], ["Stir the soup slowly"], law[:1]]
    assert [picked(project, batch) for batch in (1, 2, 3)] == expected


def test_a_shortlist_is_all_that_the_strategy_sees(stocked):
    stocked.select("coverage", sentences=12)
    best = set(stocked.selections()["sentence_id"])
    stocked.cancel(1)
    stocked.select("sss", sentences=5, shortlist=12)
    assert (
        set(stocked.sql("SELECT sentence_id FROM scores WHERE iteration = 1").to_series()) == best
    )
    assert set(stocked.selections()["sentence_id"]) < best


def test_scores_made_elsewhere_serve_every_later_batch(project, write):
    project.add_pool(write("u.txt", ["First one", "Second one", "Third one", "Unscored one"]))
    project.import_scores("qe", write("qe.csv", ["id;score", "1;-0,5", "2.0;7", "3;1e-3"]))
    project.select("qe", sentences=1)
    project.select("qe", sentences=5)
    assert [picked(project, 1), picked(project, 2)] == [["Second one"], ["Third one", "First one"]]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("2\thigh", "line 3: the score 'high' is not a number"),
        ("2\tnan", "line 3: the score 'nan'"),
        ("9\t1", "line 3: this project has no sentence 9"),
        ("1\t2", "line 3: sentence 1 has a score already"),
    ],
)
def test_faulty_outside_scores_store_nothing(project, write, row, message):
    project.add_pool(write("u.txt", ["First one", "Second one"]))
    with pytest.raises(InputError, match=message):
        project.import_scores("qe", write("qe.tsv", ["id\tscore", "1\t0.5", row]))
    assert project.sql("FROM scores").is_empty()
