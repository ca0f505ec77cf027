"""The layout, as plain text. To accept a change: UPDATE_SNAPSHOTS=1 pytest tests/tui"""

import os
import re
from pathlib import Path

import pytest

SNAPSHOTS = Path(__file__).parent / "snapshots"


def check(user, name):
    screen = re.sub(r"[A-Z][a-z]{2} \d\d \d\d:\d\d", "Jan 01 00:00", user.screen)
    screen = screen.partition("\n")[2] + "\n"  # without the tabs, so that a new page moves nothing
    stored = SNAPSHOTS / f"{name}.txt"
    if os.environ.get("UPDATE_SNAPSHOTS"):
        stored.write_text(screen, encoding="utf-8")
    assert screen == stored.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("size", "pages"),
    [
        ((80, 24), {"1": "overview", "2": "launch", "4": "batches", "5": "curves"}),
        ((160, 48), {"4": "batches"}),
    ],
    ids=["80x24", "160x48"],
)
def test_pages_look_as_they_did(drive, stocked, size, pages):
    async def scenario(user):
        for key, page in pages.items():
            await user.press(key)
            check(user, f"{page}-{size[0]}x{size[1]}")

    drive(stocked.folder, scenario, size=size)


def test_the_palette_the_help_and_the_mouse_reach_the_pages(drive, stocked):
    async def scenario(user):
        await user.pilot.click("#tab-batches")
        await user.rest()
        await user.press("question_mark")
        assert "Reject the marked, or this one, and refill" in user.screen
        await user.press("escape", "ctrl+p")
        await user.pilot.press(*"export")
        await user.until("Export the batch")
        await user.press("enter")
        await user.until("Export batch 1")
        await user.press("escape", "right_square_bracket")
        assert user.app.page.LABEL == "Curves"
        await user.pilot.click("KeyBar", offset=(2, 0))
        await user.rest()
        assert "─ N-gram coverage ─" in user.screen

    drive(stocked.folder, scenario, size=(80, 24))
