"""Creating, listing and cancelling a project's jobs, from any process."""

import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import timedelta
from itertools import count
from pathlib import Path
from typing import Any

import portalocker

from corpusal.errors import ProjectError, UsageError
from corpusal.runtime.jobs.record import (
    CANCEL,
    CURVES,
    LOCK,
    LOG,
    Job,
    now,
    read_record,
    write_record,
)

_START_TIMEOUT = timedelta(seconds=60)
_DIED = "Its process ended without a word: it was killed, or the machine went down."


@dataclass(frozen=True)
class JobBoard:
    root: Path

    def folder(self, number: int) -> Path:
        return self.root / str(number)

    def create(self, action: str, arguments: Mapping[str, Any], target: str | None = None) -> Job:
        try:
            self.root.mkdir(parents=True, exist_ok=True)
            for number in count(max(self._numbers(), default=0) + 1):
                with suppress(FileExistsError):  # another process took the number
                    self.folder(number).mkdir()
                    break
            job = Job(number, action, arguments, str(Path.cwd()), "starting", now(), target=target)
            write_record(job, self.folder(number))
        except OSError as error:
            raise ProjectError(f"A job cannot be recorded in {self.root}: {error}") from None
        return job

    def reopen(self, number: int) -> Job:
        """Reset a failed, cancelled or dead job to `starting`."""
        job = self.get(number)
        if not job.resumable:
            raise UsageError(f"Job {number} is {job.state}, so there is nothing to resume.")
        (self.folder(number) / CANCEL).unlink(missing_ok=True)
        job = Job(
            number, job.action, job.arguments, job.directory, "starting", now(), target=job.target
        )
        write_record(job, self.folder(number))
        return job

    def cancel(self, number: int) -> Job:
        """Ask the job to stop. It is `cancelling` until it has."""
        job = self.get(number)
        if not job.active:
            raise UsageError(f"Job {number} is not running: its state is {job.state}.")
        (self.folder(number) / CANCEL).touch()
        return self.get(number)

    def get(self, number: int) -> Job:
        job = self._read(number)
        if job is None:
            raise UsageError(f"There is no job {number}. See `corpusal jobs list`.")
        return job

    def all(self) -> list[Job]:
        """Oldest first."""
        return [job for number in sorted(self._numbers()) if (job := self._read(number))]

    def log(self, number: int) -> str:
        return self._text(number, LOG)

    def curves(self, number: int) -> list[dict[str, Any]]:
        """Each change in a task's figures: `task`, `done`, `figure` and `value`."""
        points = []
        for line in self._text(number, CURVES).splitlines():
            with suppress(ValueError):  # a line that is being written, or was cut off
                points.append(json.loads(line))
        return points

    def _text(self, number: int, name: str) -> str:
        self.get(number)
        try:
            return (self.folder(number) / name).read_text(encoding="utf-8", errors="replace")
        except FileNotFoundError:
            return ""

    def _numbers(self) -> list[int]:
        return [int(path.name) for path in self.root.glob("*") if path.name.isdecimal()]

    def _read(self, number: int) -> Job | None:
        folder = self.folder(number)
        job = read_record(folder)
        if job and job.active and not _is_locked(folder):
            job = read_record(folder)  # it may have ended normally since the first read
            if job and job.active and not _is_locked(folder) and not _is_starting(job):
                return replace(job, state="died", message=_DIED, progress=())
        if job and job.active and (folder / CANCEL).exists():
            return replace(job, state="cancelling")
        return job


def _is_starting(job: Job) -> bool:
    return job.state == "starting" and now() - job.started_at < _START_TIMEOUT


def _is_locked(folder: Path) -> bool:
    try:
        with (folder / LOCK).open("rb") as file:
            portalocker.lock(file, portalocker.LOCK_SH | portalocker.LOCK_NB)
    except portalocker.LockException:
        return True
    except FileNotFoundError:
        pass
    return False
