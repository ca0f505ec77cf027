"""The whole loop, by the keys that a user would press."""

import csv
import threading

import pytest

from corpusal import Project
from corpusal.demo.sample import generate_pairs
from corpusal.project.jobs import Jobs

pytestmark = pytest.mark.slow


def read_rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def test_an_empty_folder_is_walked_to_its_first_batch(drive, tmp_path, write):
    pool = write("tickets.txt", generate_pairs(200, 2)["source"].to_list())
    folder = tmp_path / "new"

    async def scenario(user):
        await user.until("There is no project here yet")
        await user.fill(source="english", target="es", rate="0.25")
        await user.press("enter")
        assert "'english' is not a language code" in user.screen
        await user.fill(source="en")
        await user.press("enter")
        await user.until("Add the untranslated text")

        await user.press("enter")  # the next step, which is to add text
        await user.fill(file="nowhere.txt")
        await user.press("enter")
        assert "nowhere.txt: " in user.screen
        await user.fill(file=pool)
        await user.press("enter")
        assert "read 200, kept 200" in user.screen
        await user.press("escape")
        assert "200 sentences" in user.screen

        await user.press("enter")  # and now to choose a batch
        await user.until("Ready to start")
        await user.fill(budget="a lot")
        await user.press("enter")
        assert user.told[-1] == ("error", "Budget must be a whole number from 1 up, not 'a lot'.")
        await user.fill(budget="60")
        await user.press("enter")
        await user.until("Job 1: done")
        await user.press("o")
        assert "Batch 1 · coverage · draft" in user.screen
        assert Project(folder).selections()["source"][0] in user.screen

    drive(folder, scenario, size=(80, 24), opens=False)
    (batch,) = Project(folder).batches()
    assert 55 <= batch.words <= 60
    assert batch.cost == batch.words * 0.25


def test_inspect_reject_export_and_import(drive, stocked, tmp_path):
    before = stocked.selections()
    second, third = before.row(1, named=True), before.row(2, named=True)

    async def scenario(user):
        await user.press("4", "j")
        assert f"Pick 2 · sentence {second['sentence_id']}" in user.screen
        assert f"{second['match']}% match" in user.screen
        new = second["new_ngrams"][0]
        assert f"{new['ngram']} ×{new['pool']}" in user.screen
        sss = next(r for r in stocked.ranks(1, second["sentence_id"]) if r.strategy == "sss")
        assert f"{sss.rank:,} of 1,300" in user.screen
        assert stocked.nearest_labeled(1, second["sentence_id"]).source[:20] in user.screen
        assert "median" in user.screen

        await user.press("space", "space", "x")
        assert "Reject 2 sentences?" in user.screen
        await user.press("enter")
        assert user.screen.count("rejected") == 2

        await user.press("e")
        await user.fill(file="out.tsv")
        await user.press("enter")
        assert "Batch 1 · dwds · sent" in user.screen
        sent = read_rows(tmp_path / "out.tsv")
        assert not {second["source"], third["source"]} & {row["source"] for row in sent}
        assert {row["source"] for row in sent} - set(before["source"])  # the refill

        filled = read_rows(stocked.fill(tmp_path / "filled.tsv").files[0])
        lines = [f"{row['id']}\t{row['source']}\t{row['target']}" for row in filled[:5]]
        stranger = "999999\tNot ours.\tNo es nuestra."
        (tmp_path / "out.tsv").write_text("\n".join(["id\tsource\ttarget", *lines, stranger]))
        await user.press("e")
        await user.fill(file="out.tsv")
        await user.press("enter")
        assert "out.tsv exists" in user.screen  # and the translator's work is still in it
        await user.press("escape", "i")
        await user.fill(file="out.tsv")
        await user.press("enter")
        assert "6 rows read · 5 new" in user.screen
        assert "1 skipped" in user.screen
        assert f"Batch 1 is waiting for {len(sent)} of {len(sent)}" in user.screen
        assert stocked.status().labeled.sentences == 100
        await user.press("enter")
        assert stocked.status().labeled.sentences == 105
        assert "Batch 1 · dwds · partly returned" in user.screen

        await user.press("g", "t", *"!!", "enter")
        assert stocked.selections()["target"][0] == f"{filled[0]['target']}!!"

    drive(stocked.folder, scenario, size=(160, 48))
    rejected = stocked.selections().filter(state="rejected")["sentence_id"]
    assert rejected.to_list() == [second["sentence_id"], third["sentence_id"]]


def test_a_batch_is_searched_sorted_and_cancelled(drive, stocked):
    picks = stocked.selections()

    async def scenario(user):
        await user.press("4")
        table = user.find("#picks")
        await user.press("s", "s", "S")
        assert table.current["words"] == picks["words"].max()
        await user.pilot.click(table, offset=(3, 1))  # the header of the ranks
        await user.pilot.click(table, offset=(30, 4))
        assert table.current["rank"] == 3

        await user.press("slash")
        word = max(picks["source"][0].lower().split(), key=len)
        await user.fill(search=word.upper())
        found = sum(word in source.lower() for source in picks["source"])
        assert 0 < len(table.rows) == found < picks.height
        await user.press("escape", "m")
        assert "no model yet" in user.told[-1][1]
        await user.press("C", "enter", "x")
        assert "Reject 1" not in user.screen

    drive(stocked.folder, scenario)
    assert stocked.batch().state == "cancelled"


def test_a_simulation_is_launched_and_its_curves_follow_it(drive, stocked, monkeypatch):
    def launch(jobs, job):  # a process, as the first test starts, would load every library again
        threading.Thread(target=jobs.run, args=[job]).start()
        return job

    monkeypatch.setattr(Jobs, "launch", launch)

    async def scenario(user):
        await user.press("2", "j", "j", "j", "j")
        assert "! lc needs a model" in user.screen
        await user.press("ctrl+r")
        assert user.told[-1][0] == "error"
        assert not stocked.jobs()

        await user.press("l", "l", "k", "k", "space")  # simulate, with dwds too
        await user.pilot.click("JobForm #train")
        await user.fill(budget=200, rounds=2, name="second")
        await user.press("ctrl+r", "5")
        await user.until(lambda: ("information", "Job 1 (simulate) is done.") in user.told)
        await user.until(
            lambda: user.find("#run").chosen == "second" and user.find("#curves").lines
        )

        chart = user.find("#curves")
        await user.press("m")
        points = stocked.curves("second").filter(metric="ngram_coverage", strategy="dwds")
        assert [line.name for line in chart.lines] == ["random", "coverage", "dwds"]
        assert chart.lines[2].x == points["words_bought"].to_list()
        assert chart.lines[2].y == points["value"].to_list()
        assert chart.lines[2].low == points["low"].to_list()
        await user.press("x", "x")
        assert chart.lines[2].x == [0, 1, 2]
        assert f"{points['value'][-1]:.1f}" in user.screen
        await user.press("e")
        assert "Nothing has been measured yet" in user.screen

    drive(stocked.folder, scenario)


def test_a_refill_is_sent_and_a_correction_keeps_its_bidi_marks(drive, stocked, tmp_path):
    stocked.export(tmp_path / "first.tsv")
    first, second = stocked.selections()["sentence_id"][:2]
    stocked.reject(1, [first])
    target = "Abre \u2066menu\u2069 ya"
    stocked.enter_translations({second: target})

    async def scenario(user):
        await user.press("enter", "enter")
        assert stocked.status().next_step.advice == "Take batch 1 back"
        await user.press("6")
        await user.fill(search=f"#{second}")
        await user.press("enter", "t", "!", "enter")

        table, fetch, moved = user.find("#sentences"), stocked.sentences, threading.Event()
        table.reload(lambda **page: moved.wait(10) and fetch(**page))
        table.move_to(table.cursor + 2)
        moved.set()
        await user.rest()
        assert table.current["id"] == second + 2

    drive(stocked.folder, scenario)
    assert stocked.sentences(start=second)["target"][0] == f"{target}!"


def test_the_corpus_is_paged_searched_and_restored(drive, stocked, write):
    stocked.add_pool(write("junk.txt", ["12 + 34 = 46"]))

    async def scenario(user):
        await user.press("6")
        table = user.find("#sentences")
        for _ in range(3):
            table.move_to(table.cursor + 450)
            await user.rest()
        assert table.current["id"] == 1351
        await user.press("G")
        assert table.current["id"] == 1501
        await user.fill(search="#700")
        await user.press("enter", "k")
        assert table.current["id"] == 699

        await user.press("x")
        assert (table.current["id"], table.current["state"]) == (699, "excluded")
        await user.fill(search="")
        await user.press("enter", "f", "j")
        assert len(table.rows) == 2
        assert "12 + 34 = 46" in user.screen
        await user.press("r")
        assert [row["id"] for row in table.rows] == [699]

    drive(stocked.folder, scenario, size=(80, 24))
    assert stocked.sentences(start=1501)["state"].to_list() == ["pool"]
