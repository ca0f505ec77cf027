"""Running a job: starting its process, recording its progress, and noticing a cancellation."""

import json
import os
import signal
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

import portalocker

from corpusal.errors import CancelledError, CorpusalError, UsageError
from corpusal.runtime.jobs.record import (
    CANCEL,
    CURVES,
    LOCK,
    LOG,
    Job,
    JobState,
    Progress,
    append_log,
    now,
    read_record,
    write_record,
)
from corpusal.runtime.progress import Task, Watcher, watching

_HEARTBEAT_SECONDS = 0.25
_GRACE_SECONDS = 3  # for the work to notice a cancellation before it is interrupted
_LOCK_SECONDS = 2  # watchers hold the lock for an instant
_LOG_SECONDS = 30  # between two lines on the same task


@contextmanager
def running(folder: Path) -> Iterator[Job]:
    """Run the block as the job in `folder`: hold its lock, and record progress and outcome."""
    lock = portalocker.Lock(
        folder / LOCK, timeout=_LOCK_SECONDS, check_interval=0.02, fail_when_locked=False
    )
    taken = UsageError(f"Job {folder.name} has been started by another process.")
    try:
        lock.acquire()
    except portalocker.LockException:
        raise taken from None
    try:
        job = read_record(folder)
        if job is None or job.state != "starting":
            raise taken
        with _recording(replace(job, state="running", pid=os.getpid()), folder):
            yield job
    finally:
        lock.release()


def launch(folder: Path, python_arguments: Sequence[str]) -> None:
    """Start a detached Python process, which must enter `running(folder)`."""
    job = read_record(folder)
    with (folder / LOG).open("ab") as log:
        process = subprocess.Popen(
            [sys.executable, "-P", *python_arguments],
            cwd=job.directory if job and Path(job.directory).is_dir() else folder,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
        )

    def reap() -> None:
        code = process.wait()
        job = read_record(folder)
        if code and job and job.state == "starting" and job.started_at <= launched_at:
            message = "Its process could not start. See its log."
            write_record(replace(job, state="failed", ended_at=now(), message=message), folder)

    launched_at = now()
    threading.Thread(target=reap, daemon=True).start()


@contextmanager
def _recording(job: Job, folder: Path) -> Iterator[None]:
    recorder = _Recorder(job, folder)
    try:
        with watching(recorder):
            recorder.begin()
            yield
    except (CancelledError, KeyboardInterrupt):
        recorder.end("cancelled", "Cancelled. Finished work is kept.")
        if recorder.cancelled:
            raise recorder.cancellation() from None
        raise
    except CorpusalError as error:
        recorder.end("failed", str(error))
        raise
    except BaseException as error:
        recorder.log(traceback.format_exc().rstrip())
        recorder.end("failed", f"{type(error).__name__}: {error}")
        raise
    recorder.end("done")


class _Recorder(Watcher):
    """Keeps the state in memory. A thread writes it out, so that reports cost the work little."""

    def __init__(self, job: Job, folder: Path) -> None:
        self.cancelled = False
        self._job, self._folder = job, folder
        self._message = ""
        self._logged_at: dict[Task, float] = {}  # the open tasks
        self._figures: dict[tuple[Task, str], float] = {}
        self._interruptible = threading.current_thread() is threading.main_thread()
        self._ended = threading.Event()
        self._heartbeat_thread = threading.Thread(target=self._heartbeat, daemon=True)

    def begin(self) -> None:
        self._write(self._job)
        options = ", ".join(f"{name}={value}" for name, value in self._job.arguments.items())
        self.log(f"Started {self._job.action}({options}) as process {self._job.pid}.")
        self.cancelled = (self._folder / CANCEL).exists()
        self._heartbeat_thread.start()
        self._raise_if_cancelled()

    def end(self, state: JobState, message: str = "") -> None:
        self._ended.set()
        if self._heartbeat_thread.is_alive():
            self._heartbeat_thread.join()
        self.log(message or "Done.")
        last = message or self._message
        self._write(replace(self._job, state=state, ended_at=now(), message=last, progress=()))

    def cancellation(self) -> CancelledError:
        number = self._job.number
        return CancelledError(
            f"Job {number} was cancelled. `corpusal jobs resume {number}` goes on."
        )

    def log(self, message: str) -> None:
        with suppress(OSError):  # on a full disk, the work's own error is the one to show
            append_log(self._folder, message)

    def started(self, task: Task) -> None:
        self._raise_if_cancelled()
        self._logged_at[task] = time.monotonic()
        self.log(task.title)

    def advanced(self, task: Task) -> None:
        self._raise_if_cancelled()
        for figure, value in task.figures.items():
            if self._figures.get((task, figure)) != value:
                self._figures[task, figure] = value
                point = {"task": task.title, "done": task.done, "figure": figure, "value": value}
                with suppress(OSError), (self._folder / CURVES).open("a", encoding="utf-8") as file:
                    file.write(json.dumps(point, default=float) + "\n")
        if time.monotonic() - self._logged_at.get(task, time.monotonic()) >= _LOG_SECONDS:
            self._logged_at[task] = time.monotonic()
            self.log(str(_progress(task)))

    def finished(self, task: Task) -> None:
        if self._logged_at.pop(task, None) and task.figures:
            self.log(str(_progress(task)))

    def noted(self, message: str) -> None:
        self._message = message
        self.log(message)

    def _raise_if_cancelled(self) -> None:
        if self.cancelled:
            raise self.cancellation()

    def _heartbeat(self) -> None:
        while not self.cancelled:
            if self._ended.wait(_HEARTBEAT_SECONDS):
                return
            progress = tuple(map(_progress, list(self._logged_at)))
            job = replace(self._job, message=self._message, progress=progress)
            if job != self._job:
                self._write(job)
            self.cancelled = (self._folder / CANCEL).exists()
        if not self._ended.wait(_GRACE_SECONDS) and self._interruptible:
            _interrupt_main_thread()

    def _write(self, job: Job) -> None:
        self._job = job
        with suppress(OSError):
            write_record(job, self._folder)


def _interrupt_main_thread() -> None:
    """Send this process SIGINT, to stop work that is blocked in a wait or a query."""
    if sys.platform == "win32":
        signal.raise_signal(signal.SIGINT)
    else:
        signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)


def _progress(task: Task) -> Progress:
    return Progress(task.title, task.done, task.total, task.unit, dict(task.figures))
