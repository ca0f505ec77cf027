"""The layout, as plain text. To accept a change: UPDATE_SNAPSHOTS=1 pytest tests/tui"""

import os
import re
from pathlib import Path
from unittest.mock import patch

import pytest

from corpusal import Project
from corpusal.errors import OverwriteError
from corpusal.runtime.progress import Task

pytestmark = pytest.mark.slow

SNAPSHOTS = Path(__file__).parent / "snapshots"


def check(user, name):
    screen = re.sub(r"[A-Z][a-z]{2} \d\d \d\d:\d\d", "Jan 01 00:00", user.screen)
    screen = re.sub(r"(ORD\d+)-[0-9A-F]{4}", r"\1-0000", screen)
    screen = screen.partition("\n")[2] + "\n"  # without the tabs, so that a new page moves nothing
    stored = SNAPSHOTS / f"{name}.txt"
    if os.environ.get("UPDATE_SNAPSHOTS"):
        stored.write_text(screen, encoding="utf-8")
    assert screen == stored.read_text(encoding="utf-8")


def test_pages_look_as_they_did(drive, stocked):
    async def scenario(user):
        for key, page in {"1": "overview", "2": "launch", "5": "curves", "4": "batches"}.items():
            await user.press(key)
            check(user, f"{page}-80x24")
        await user.resize(160, 48)
        check(user, "batches-160x48")

    drive(stocked.folder, scenario, size=(80, 24))


def test_returns_and_orders_look_as_they_did(drive, delivered):
    delivered.update_order(2, due="2020-01-31", invoiced="2.50", vendor_reference="INV-7")

    async def scenario(user):
        await user.press("0")
        check(user, "returns-80x24")
        await user.press("o", "j")
        check(user, "orders-80x24")
        await user.resize(160, 48)
        check(user, "returns-160x48")

    drive(delivered.folder, scenario, size=(80, 24))


def test_the_palette_the_help_and_the_mouse_reach_the_pages(drive, stocked, monkeypatch):
    def report(self, name, *, force):  # the real one draws for seconds
        if not force:
            raise OverwriteError("it has changed", "index.html")
        return "index.html"

    monkeypatch.setattr(Project, "report", report)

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
        assert user.app.page.LABEL == "Returns"
        await user.press("5")
        await user.pilot.click("KeyBar", offset=(2, 0))
        await user.rest()
        assert "─ N-gram coverage ─" in user.screen
        await user.press("r")
        assert "index.html exists, and may hold somebody's work." in user.screen
        await user.press("enter")
        assert user.told == [("information", "Wrote index.html")]

        with patch.object(user.app, "tasks", [Task("Training")]):  # the tabs leave it no room
            user.app.show_activity()
            await user.rest()
            assert user.screen.endswith("● Training")

    drive(stocked.folder, scenario, size=(80, 24))
