"""The tabs, and the batch that the Batches page shows and splits."""

import re

import polars as pl
import pytest

pytestmark = pytest.mark.slow

WORK = ["Corpus", "Topics", "Plan", "Launch", "Jobs", "Batches", "Returns", "Curves", "SQL"]


def tabs(user):
    return re.findall("[A-Za-z]+", user.screen.partition("\n")[0])


def test_tabs_follow_the_work_and_rank_appears_once_it_is_used(drive, delivered):
    async def scenario(user):
        assert tabs(user) == ["Overview", *WORK]
        await user.press("left_square_bracket")
        assert user.app.page.LABEL == "SQL"
        await user.press("escape", "8")
        assert user.app.page.LABEL == "Rank"
        await user.press("right_square_bracket")
        assert tabs(user) == ["Home", *WORK, "Rank"]

    drive(delivered.folder, scenario, size=(80, 24))


def test_a_new_batch_replaces_the_old_one_and_its_search(drive, stocked):
    async def scenario(user):
        await user.press("4")
        await user.fill(search="surgeon")
        await user.press("enter", "1")
        stocked.select("random", sentences=7)
        await user.until("batch 2: 7 sen")
        await user.press("4")
        assert "Batch 2 · random" in user.screen
        assert (user.field("search").value, len(user.find("#picks").rows)) == ("", 7)

        await user.press("space")  # marks are work that must not be lost
        stocked.select("random", sentences=3)
        await user.until(lambda: "3" in user.find("#batch").offered)
        assert "Batch 2 · random" in user.screen
        assert "1 marked" in user.screen

    drive(stocked.folder, scenario, size=(80, 24))


def test_a_batch_is_split_and_each_vendor_gets_only_its_share(drive, stocked, tmp_path):
    async def scenario(user):
        await user.press("4", "v")
        await user.fill(**{"vendor-0": "north", "share-0": "most", "share-1": 20, "rate-1": "0.2"})
        await user.press("enter")
        assert "A share is a number" in user.screen
        await user.fill(**{"share-0": "80%"})
        await user.press("enter")
        assert "Vendor 2 is needed." in user.screen
        await user.fill(**{"vendor-1": "south"})
        await user.press("enter")
        assert "Vendor" in user.screen
        for vendor in ("north", "south"):
            await user.press("e")
            assert f"({vendor})" in user.screen
            await user.fill(file=f"{vendor}.tsv")
            await user.press("enter")

    drive(stocked.folder, scenario, size=(80, 24))
    north, south = stocked.orders()
    assert (float(north.rate), float(south.rate)) == (0.1, 0.2)
    assert north.quoted_words == pytest.approx(240, abs=5)
    for order in (north, south):
        sent = pl.read_csv(tmp_path / f"{order.vendor}.tsv", separator="\t")["source"]
        assert sum(len(source.split()) for source in sent) == order.quoted_words


def test_a_held_row_is_readable_on_a_small_screen_and_the_mouse_finds_it(drive, delivered):
    held = delivered.returns(status="held")

    async def scenario(user):
        await user.press("0")
        lines = user.screen.splitlines()[4:12]
        for row, source, target in zip(held.to_dicts(), lines[::2], lines[1::2], strict=False):
            assert row["source"] in source
            assert row["target"] in target
        await user.pilot.click("#returns", offset=(30, 7))  # the lower line of the third row
        await user.rest()
        assert user.find("#returns").current["row_id"] == held["row_id"][2]
        await user.press("G")
        assert held["target"][-1] in user.screen.partition("7 rows")[0].splitlines()[-2]

    drive(delivered.folder, scenario, size=(80, 24))
