"""The reads behind the pages, against the public views and sums written out."""

import os
from statistics import median_low

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from corpusal import Project
from corpusal.errors import UsageError

pytestmark = pytest.mark.slow  # the shared project takes seconds to make


@pytest.fixture(scope="module")
def shop(stocked_folder):
    return Project(stocked_folder)


@pytest.fixture(scope="module")
def everything(shop):
    columns = "id, source, target, state, flag, words, copies, origin"
    return shop.sql(f"SELECT {columns} FROM sentences ORDER BY id").to_dicts()


@settings(max_examples=30)
@given(
    start=st.none() | st.integers(-5, 1510) | st.just(2**40),
    backward=st.booleans(),
    search=st.sampled_from(["", "THE", "contrat", "%", "'"]),
    state=st.sampled_from([None, "pool", "pending", "labeled", "test"]),
    limit=st.integers(1, 60),
)
def test_a_page_is_a_slice_of_the_view(shop, everything, start, backward, search, state, limit):
    rows = [
        row
        for row in everything
        if state in (None, row["state"])
        and search.lower() in f"{row['source']}\n{row['target'] or ''}".lower()
        and (start is None or (row["id"] <= start if backward else row["id"] >= start))
    ]
    page = shop.sentences(start=start, backward=backward, search=search, state=state, limit=limit)
    assert page.to_dicts() == (rows[-limit:] if backward else rows[:limit])


def test_an_empty_project_has_an_empty_page_and_wrong_values_are_named(project):
    assert project.sentences().is_empty()
    assert project.sentences(backward=True).is_empty()
    with pytest.raises(UsageError, match="one of pool, pending"):
        project.sentences(state="bought")


def test_a_rank_is_the_place_in_the_sorted_scores(shop):
    sentence = shop.selections()["sentence_id"][5]
    ranks = shop.ranks(1, sentence)
    assert {rank.strategy for rank in ranks} == {"dwds", "sss"}
    for rank in ranks:
        order = shop.sql(
            "SELECT sentence_id FROM scores WHERE experiment = 'live' AND strategy = ?"
            " ORDER BY score DESC, sentence_id",
            [rank.strategy],
        )["sentence_id"].to_list()
        assert (rank.rank, rank.scored) == (order.index(sentence) + 1, len(order))
    arm = "trial/random/1"
    assert not shop.ranks(1, shop.selections(1, experiment=arm)["sentence_id"][0], experiment=arm)


def test_the_nearest_labeled_sentence_was_labeled_before_the_batch(project, write):
    project.add_labeled(write("own.tsv", ["open the door\tabre", "feed a cat\tda de comer"]))
    project.add_pool(write("pool.txt", ["open the red door", "open the red door now"]))
    project.select("random", sentences=2)
    project.enter_translations({4: "abre la puerta roja ya"})
    nearest = project.nearest_labeled(1, 3)
    assert (nearest.source, nearest.target) == ("open the door", "abre")
    assert nearest.overlap == 4 / 9  # open, the, door and "open the", of 4 + 3 + 2


def test_histograms_count_the_batch_and_the_rest_of_the_pool(shop, everything):
    found = shop.histograms(bins=24)
    pool, batch = (
        [row["words"] for row in everything if row["state"] == state]
        for state in ("pool", "pending")
    )
    for histogram in found.values():
        assert (sum(histogram.pool), sum(histogram.batch)) == (len(pool), len(batch))
    words = found["words"]
    assert list(words.batch[1:-1]) == [batch.count(n) for n in range(words.low + 1, words.high)]
    assert words.pool_median == median_low(pool)
    assert found["score"].batch_median > found["score"].pool_median


def test_readiness_depends_on_the_job(shop, project):
    def lacks(action, **options):
        return {s.name: s.lacks for s in shop.readiness(action, **options).strategies}

    assert "needs a model" in lacks("select")["lc"]
    assert "needs a model" not in (lacks("iterate")["lc"] or "")
    assert "does not go with --no-train" in lacks("simulate", train=False)["lc"]
    assert "no model yet" in shop.readiness("evaluate").lacks
    assert "pool is empty" in project.readiness("select").lacks


def test_every_ready_query_runs(shop):
    rows = {title: shop.sql(query).height for title, query in shop.example_queries().items()}
    assert rows["Spending by batch"] == 1
    assert rows["Top picks by batch"] == 5


def test_a_write_is_noticed_and_a_read_is_not(project, write):
    os.utime(project.folder / "corpusal.duckdb", (1, 1))
    before = project.modified()
    project.status()
    assert project.modified() == before
    project.add_pool(write("pool.txt", ["Open the door."]))
    assert project.modified()[1] > before[1]
