"""Running a method of `Project` as a job. Watching and cancelling never open the database."""

import inspect
import json
import os
from collections.abc import Callable
from contextlib import chdir
from decimal import Decimal
from pathlib import Path
from typing import Any

from corpusal.errors import UsageError
from corpusal.options import JOB_OPTIONS
from corpusal.runtime.jobs import Job, JobBoard, launch, running
from corpusal.settings import Settings
from corpusal.store import Database


def job_board(project_folder: Path) -> JobBoard:
    return JobBoard(project_folder / "logs" / "jobs")


def method_of(project: Any, action: str, target: str | None) -> Callable[..., Any]:
    """A job's record may have come with the project, so its action is checked on every use."""
    if action not in JOB_OPTIONS:
        raise UsageError(f"A job is one of {', '.join(JOB_OPTIONS)}, not {action!r}.")
    method: Callable[..., Any] = getattr(project.in_language(target or project.targets[0]), action)
    return method


class Jobs:
    def __init__(self, project: Any, database: Database) -> None:
        self.board = job_board(database.folder)
        self._project, self._database = project, database

    def create(self, action: str, arguments: dict[str, Any], settings: Settings) -> Job:
        target = settings.target if settings.several else None
        signature = inspect.signature(method_of(self._project, action, target))
        try:
            signature.bind(**arguments)
            given = {k: v for k, v in arguments.items() if v != signature.parameters[k].default}
            plain = json.loads(json.dumps(given, default=_as_text))
        except TypeError as error:
            raise UsageError(
                f"{action} cannot run as a job with these arguments: {error}"
            ) from None
        return self.board.create(action, plain, target)

    def run(self, job: Job) -> Any:
        with running(self.board.folder(job.number)):
            return method_of(self._project, job.action, job.target)(**job.arguments)

    def launch(self, job: Job) -> Job:
        folder = str(self._database.folder)
        arguments = ["-m", "corpusal.project.detached", folder, str(job.number)]
        launch(self.board.folder(job.number), arguments)
        return job

    def resume(self, number: int, *, detach: bool) -> Job:
        self._check_not_bought(self.board.get(number))
        job = self.board.reopen(number)
        if detach:
            return self.launch(job)
        with chdir(job.directory if os.access(job.directory, os.X_OK) else self._database.folder):
            self.run(job)
        return self.board.get(number)

    def _check_not_bought(self, job: Job) -> None:
        """A job may have been stopped just after it opened its batch."""
        if job.resumable and job.action in ("select", "iterate"):
            query = """
                SELECT min(number) FROM private.batch
                WHERE experiment_id = 0 AND epoch(created_at) >= $started
            """
            with self._database.in_language(job.target or self._project.targets[0]).reading() as db:
                batch = db.value(query, started=job.started_at.timestamp())
            if batch is not None:
                raise UsageError(
                    f"Batch {batch} has been opened since job {job.number} started. For one more,"
                    f" run `corpusal {job.action}` again."
                )


def _as_text(value: object) -> str:
    if isinstance(value, os.PathLike | Decimal):
        return str(value)
    raise TypeError(f"{value!r} cannot be stored")
