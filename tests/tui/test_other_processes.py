"""The app shares its project: with jobs, with a second shell, and with programs that hog it."""

import asyncio
import json
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from corpusal import CorpusalError
from corpusal.runtime.progress import task
from corpusal.tui.widgets.grid import Grid

pytestmark = pytest.mark.slow

HOG = "import duckdb, sys; held = duckdb.connect(sys.argv[1]); print(flush=True); input()"


def hog(project):
    arguments = [sys.executable, "-c", HOG, project.folder / "corpusal.duckdb"]
    process = subprocess.Popen(arguments, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    process.stdout.readline()
    return process


def test_a_second_shell_selects_and_queries_while_the_app_is_open(drive, stocked):
    def shell(*arguments):
        command = [sys.executable, "-m", "corpusal", "-C", stocked.folder, *arguments]
        return subprocess.run(command, check=True, capture_output=True, timeout=120).stdout

    async def scenario(user):
        await asyncio.to_thread(shell, "select", "--strategy", "random", "--sentences", "7")
        query = "SELECT count(*) AS n FROM batches WHERE experiment = 'live'"
        assert json.loads(await asyncio.to_thread(shell, "sql", query, "--json")) == [{"n": 2}]
        await user.until("batch 2: 7 sentences")
        await user.press("3")
        assert "strategy=random" in user.screen

    drive(stocked.folder, scenario)


def test_a_poll_that_ends_while_the_app_closes_leaves_the_page_alone(drive, stocked, monkeypatch):
    apps = []

    async def scenario(user):
        await user.press("3")
        apps.append(user.pilot.app)

    async def poll_while_closing(grid):
        if apps and grid.id == "jobs":
            app = apps.pop()
            monkeypatch.setattr(app.page, "jobs_polled", lambda: apps.append("touched"))
            await app._poll()
            apps.append("polled")

    monkeypatch.setattr(Grid, "on_unmount", poll_while_closing, raising=False)
    drive(stocked.folder, scenario)
    assert apps == ["polled"]


def test_a_busy_database_gives_a_message_and_the_app_catches_up(drive, stocked):
    async def scenario(user):
        await user.until(f"(process {holder.pid})")
        holder.communicate(b"\n")
        await user.until("Send batch 1 out")
        with hog(stocked) as second:
            await user.pilot.press("4")
            await user.until(lambda: user.told, rest=False)
            second.communicate(b"\n")
        assert f"(process {second.pid})" in user.told[0][1]
        await user.until("Pick 1 · sentence")

    with hog(stocked) as holder:
        drive(stocked.folder, scenario, opens=False, timeout=0.2)


def test_a_job_shows_its_loss_is_cancelled_and_resumes_past_quitting(drive, stocked, monkeypatch):
    def long_training(self, **arguments):
        with task("Training en-es", 1000, "updates") as work:
            while True:
                work.advance(10 * (work.done < 500), loss=900 / (work.done + 100))
                time.sleep(0.01)

    async def scenario(user):
        await user.press("3")
        await user.until("500/1,000 updates · loss 1.50")
        await user.until("Training loss")
        assert user.find("#loss").lines[0].y[0] == 9
        assert "50% Training" in user.screen
        await user.press("c")
        await user.until("Job 1: cancelled")
        await user.press("r")

    monkeypatch.setattr(type(stocked), "score", long_training)
    with ThreadPoolExecutor() as threads:
        threads.submit(stocked.run_job, "score")
        try:
            drive(stocked.folder, scenario)
        finally:
            if stocked.job(1).pid == os.getpid():
                stocked.cancel_job(1)

    async def later(user):
        await user.press("3")
        await user.until("Job 1: done")  # its own process ran the real `score`
        with pytest.raises(CorpusalError):
            stocked.run_job("select", strategy="[/b]", words=5)
        await user.until(lambda: "Job 2 (select) failed. There is no strategy" in str(user.told))
        await user.press("k")
        assert "There is no strategy '[/b]'" in user.screen

    drive(stocked.folder, later)
