import os
import signal
import threading
import time
from dataclasses import replace

import pytest

from corpusal.errors import BudgetError, CancelledError, UsageError
from corpusal.runtime.jobs import JobBoard, launch, running
from corpusal.runtime.jobs.record import write_record
from corpusal.runtime.progress import note, task

pytestmark = pytest.mark.slow

WORK = """
import signal, sys, time
from pathlib import Path
from corpusal.runtime.jobs import running
from corpusal.runtime.progress import task

signal.signal(signal.SIGINT, signal.default_int_handler)
sys.modules["corpusal.runtime.jobs.running"]._GRACE_SECONDS = 0.5
with running(Path(sys.argv[1])) as job, task("Training", 9000, "updates") as work:
    for step in range(1, 9000):
        work.advance(loss=1 / step)
        time.sleep(job.arguments["pause"])
"""


@pytest.fixture
def board(tmp_path):
    board = JobBoard(tmp_path / "jobs")
    yield board
    for job in board.all():
        if job.active:
            board.cancel(job.number)


def wait_for(board, condition):
    deadline = time.monotonic() + 120
    while not condition(job := board.get(1)):
        assert time.monotonic() < deadline, job
        time.sleep(0.02)
    return job


def start(board, pause=0.01):
    board.create("train", {"pause": pause})
    launch(board.folder(1), ["-c", WORK, str(board.folder(1))])
    return wait_for(board, lambda job: job.progress and job.progress[0].done)


def test_another_process_sees_progress_and_loss_and_can_cancel_and_resume(board):
    job = start(board)
    (progress,) = job.progress
    assert (job.state, progress.title, progress.total) == ("running", "Training", 9000)
    assert board.curves(1)[0] == {"task": "Training", "done": 1, "figure": "loss", "value": 1}
    with pytest.raises(UsageError, match="nothing to resume"):
        board.reopen(1)

    assert board.cancel(1).state in ("cancelling", "cancelled")
    assert wait_for(board, lambda job: not job.active).state == "cancelled"
    assert "Started train(pause=0.01)" in board.log(1)

    board.reopen(1)
    launch(board.folder(1), ["-c", WORK, str(board.folder(1))])
    assert wait_for(board, lambda job: job.progress).pid != job.pid


def test_work_that_never_reports_is_interrupted(board):
    start(board, pause=600)
    board.cancel(1)
    assert wait_for(board, lambda job: not job.active).state == "cancelled"


def test_a_killed_job_shows_as_died(board):
    os.kill(start(board).pid, signal.SIGKILL)
    job = wait_for(board, lambda job: not job.active)
    assert (job.state, job.resumable, job.progress) == ("died", True, ())


def test_a_recycled_process_id_is_not_taken_for_the_job(board):
    job = board.create("train", {})
    write_record(replace(job, state="running", pid=os.getpid()), board.folder(1))
    assert board.get(1).state == "died"
    with pytest.raises(UsageError, match="not running"):
        board.cancel(1)


def test_a_process_that_cannot_start_fails_the_job(board):
    board.create("train", {})
    launch(board.folder(1), ["-c", "import no_such_module"])
    assert wait_for(board, lambda job: not job.active).state == "failed"
    assert "no_such_module" in board.log(1)


def test_each_ending_is_recorded(board):
    with running(board.folder(board.create("select", {}).number)):
        assert board.get(1).state == "running"
        note("Opened batch 1.")
    for error in (BudgetError("Too dear."), KeyboardInterrupt(), ZeroDivisionError("oops")):
        with pytest.raises(type(error)), running(board.folder(board.create("select", {}).number)):
            raise error
    assert [(job.state, job.message) for job in board.all()] == [
        ("done", "Opened batch 1."),
        ("failed", "Too dear."),
        ("cancelled", "Cancelled. Finished work is kept."),
        ("failed", "ZeroDivisionError: oops"),
    ]
    assert "Traceback" in board.log(4)


def test_a_job_cancelled_before_it_starts_does_no_work(board):
    board.cancel(board.create("select", {}).number)
    with pytest.raises(CancelledError), running(board.folder(1)), task("Buying"):
        pytest.fail("the work ran")
    assert board.get(1).state == "cancelled"


def test_a_finished_job_is_not_run_twice(board):
    with running(board.folder(board.create("select", {}).number)):
        pass
    with pytest.raises(UsageError, match="another process"), running(board.folder(1)):
        pytest.fail("the work ran")


def test_jobs_made_at_once_get_their_own_numbers(board):
    threads = [threading.Thread(target=board.create, args=("select", {})) for _ in range(8)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert [job.number for job in board.all()] == list(range(1, 9))
