"""Projects that a release made must open whole, and go on."""

import shutil
import tarfile
from pathlib import Path

import duckdb
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from corpusal import Project
from corpusal.errors import DamageError, UntrustedError

pytestmark = pytest.mark.slow


def unpacked(name, folder):
    with tarfile.open(Path(__file__).with_name("released") / f"{name}.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return folder / name


@pytest.fixture
def released(tmp_path):
    return unpacked("format-4", tmp_path)


@pytest.fixture
def eleven(tmp_path):
    return unpacked("format-11", tmp_path)


def then_and_now(released, project, view):
    then = pl.read_parquet(released / "views" / project.folder.name / f"{view}.parquet")
    return then, project.sql(f"FROM {view}").select(then.columns)


NOW_EXCLUDED = {
    "Our records show draft@": "private: email",
    "Nobody has answered pool@": "private: email",
    "2026-01-05": "private: date, identifier",  # as its file is about people
    "Die STRASSE": "private: name",
    "We were told this.": "matches a dev or test sentence",
}


def test_every_view_shows_what_it_showed_but_for_what_leaked(released):
    project = Project(released / "manuals")
    then, now = then_and_now(released, project, "sentences")
    changed = now.join(then, on=("id", "state"), how="anti")
    assert {
        start: changed.filter(pl.col("source").str.starts_with(start))["flag"].item()
        for start in NOW_EXCLUDED
    } == NOW_EXCLUDED
    assert changed.height == len(NOW_EXCLUDED)
    unaffected = {
        "sentences": ~pl.col("id").is_in(changed["id"].to_list()),
        "ngram_counts": pl.col("ngram").is_in(["user", "the user", "file"]),
        "batches": pl.col("batch") != 6,  # the draft, which has lost its private sentence
        "selections": pl.col("batch") != 6,
        "metrics": pl.col("test_set") != "test-2",  # whose lines the model was trained on
    }
    for file in (released / "views" / "manuals").iterdir():
        then, now = then_and_now(released, project, file.stem)
        kept = unaffected.get(file.stem, True)
        assert_frame_equal(now.filter(kept), then.filter(kept), check_row_order=False)
    assert "test-2" not in project.sql("FROM metrics")["test_set"]


def test_what_was_sent_or_paid_for_stays_and_nothing_private_goes_out(released):
    project = Project(released / "manuals")
    states = [project.selections(batch)["state"].item() for batch in (4, 5, 6)]
    assert states == ["returned", "pending", "withdrawn"]
    exported = project.export(released / "again.tsv", since=2, with_context=True)
    assert "@example" not in (released / "again.tsv").read_text()
    assert "2 that went out earlier are left out" in exported.screened
    (sent,) = project.selections(5)["sentence_id"]
    assert project.enter_translations({sent: "Una nota para sent@example.com."}).accepted == 1


def test_a_stored_sample_can_be_removed_by_its_file(released):
    project = Project(released / "manuals")
    project.remove(released / "client.txt")
    assert project.sql("SELECT count(*) FROM private.aim_line").item() == 0
    assert project.reject(3, project.selections(3)["sentence_id"][:1]).sentences == 3


def test_picks_keep_their_reasons_and_the_work_goes_on(released, one_worker):
    project = Project(released / "manuals")
    assert project.selections(1)["hypothesis"].null_count() == 0
    assert project.selections(2)["nearest"].null_count() == 0
    refilled = project.reject(3, project.selections(3)["sentence_id"][:1])
    assert refilled.sentences == 4
    best = project.sql(
        "SELECT max(id) FROM sentences WHERE state = 'pool' AND origin = 'corpus.en'"
    )
    project.select("mine", sentences=1)
    assert project.selections()["sentence_id"].item() == best.item()

    with pytest.raises(UntrustedError, match=r"python3 word_table\.py train"):
        project.train()
    project.trust()
    trained_on = {each.test_set: each.trained_on for each in project.evaluate(1)}
    assert trained_on == {"test": 0, "roads": 0, "test-2": 8}
    more = project.simulate(
        "random,coverage", sentences=5, rounds=2, test_sets=["test"], name="sim"
    )
    assert [arm.batches for arm in more.arms] == [2, 2]
    assert project.iterate("lc", sentences=2).model.pairs == 40 - 8 + 5 + 1


def test_a_three_letter_code_is_tokenised_again_as_its_language(released):
    project = Project(released / "three-letter")
    fresh = Project.create(released / "fresh", source="en", target="es")
    fresh.add_pool(released / "three.txt")
    fresh.add_labeled(released / "three.tsv")
    then, now = then_and_now(released, project, "ngram_counts")
    assert "'s" not in then["ngram"]
    assert now.filter(ngram="it 's").select("pool", "labeled").row(0) == (2, 1)
    assert_frame_equal(now, fresh.sql("FROM ngram_counts"), check_row_order=False)


def test_an_upgrade_keeps_a_backup_that_can_bring_the_project_back(released):
    project = Project(released / "manuals")
    assert project.check().problems == ()
    with duckdb.connect(project.folder / "backups" / "format-4.duckdb", read_only=True) as backup:
        assert backup.sql("SELECT max(version) FROM private.migration").fetchall() == [(4,)]

    project.enter_translations({project.selections(5)["sentence_id"].item(): "Llegó más tarde."})
    views = ("sentences", "orders", "translations", "selections", "models", "metrics")
    before = [project.sql(f"FROM {view}") for view in views]
    (project.folder / "corpusal.duckdb").write_bytes(b"")
    assert Project.recover(project.folder).after.add_again == ()
    for view, then in zip(views, before, strict=True):
        assert_frame_equal(project.sql(f"FROM {view}"), then, check_row_order=False)


def test_a_line_that_was_sent_with_a_placeholder_keeps_its_words(released):
    project = Project(released / "placeholders")
    then, now = then_and_now(released, project, "selections")
    assert now["words"].to_list() == then["words"].to_list()
    assert project.check().problems == ()


def assert_ledger_is_whole(eleven, project):
    """Batch 2's refill, which has had no draft yet, is no longer at the post-editing rate."""
    for view, kept in {
        "returns": True,
        "queries": True,
        "translations": pl.col("batch").is_not_null(),
        "orders": pl.col("batch").is_in([1, 3, 4]),
    }.items():
        then, now = then_and_now(eleven, project, view)
        assert_frame_equal(now.filter(kept), then.filter(kept), check_row_order=False)
    rates = project.sql("SELECT rate::DOUBLE FROM selections WHERE batch = 2 ORDER BY rank")
    assert rates.to_series().to_list() == [0.04] * 4 + [0.1]
    assert project.check().problems == ()


def test_format_11_opens_whole(eleven):
    project = Project(eleven / "shop")
    assert_ledger_is_whole(eleven, project)
    for view in ("test_sets", "glossary", "pool_lines", "translations", "scores"):
        assert_frame_equal(*then_and_now(eleven, project, view), check_row_order=False)
    then, now = then_and_now(eleven, project, "sentences")
    others = pl.col("origin") != "tickets.csv"
    assert_frame_equal(now.filter(others), then.filter(others), check_row_order=False)
    held = now.filter(~others, pl.col("private_kinds").is_not_null()).sort("id")
    assert held["private_kinds"].to_list() == ["name", "address"]
    assert [order.currency for order in project.orders()] == ["EUR"] * len(project.orders())
    project.restore("source LIKE '%pool@%'")
    assert project.sentences(search="pool@")["flag"].item() == "private: email"


@pytest.mark.parametrize("harm", ["missing", "swapped"])
def test_the_second_copy_of_format_11_brings_the_ledger_back(eleven, harm):
    (database := eleven / "shop" / "corpusal.duckdb").unlink()
    if harm == "swapped":
        shutil.copy(eleven / "fork.duckdb", database)
    with pytest.raises(DamageError):
        Project(eleven / "shop")
    Project.recover(eleven / "shop")
    assert_ledger_is_whole(eleven, Project(eleven / "shop"))


@pytest.mark.parametrize(("name", "folder"), [("format-4", "manuals"), ("format-11", "shop")])
def test_a_released_project_gains_a_language(name, folder, tmp_path):
    project = Project(unpacked(name, tmp_path) / folder)
    views = [f"FROM {view}" for view in ("sentences", "ngram_counts", "orders", "translations")]
    before = [sorted(project.sql(query).rows(), key=repr) for query in views]
    project.add_language("nl")
    first, dutch = map(project.in_language, project.targets)
    dutch.select("sss", sentences=3)
    assert [sorted(first.sql(query).rows(), key=repr) for query in views] == before
    assert dutch.sql("FROM translations").is_empty()
    numbers = [order.reference.partition("-")[0] for order in project.orders()]
    assert len(set(numbers)) == len(numbers) == len(first.orders()) + 1
    assert project.check().problems == ()

    # Only the backup from before the upgrade is left, which has one language.
    ledger = project.orders()
    (project.folder / "corpusal.duckdb").unlink()
    assert Project.recover(project.folder).after.problems == ()
    assert project.orders() == ledger
