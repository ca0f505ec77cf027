"""A job's record, and the files in its folder."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any, Literal

from corpusal.runtime.files import replacing

RECORD, LOG, CURVES, LOCK, CANCEL = "job.json", "log.txt", "curves.jsonl", "lock", "cancel"

JobState = Literal["starting", "running", "cancelling", "done", "failed", "cancelled", "died"]


@dataclass(frozen=True)
class Progress:
    """The progress of one running task. `total` is None if it is not known."""

    title: str
    done: float
    total: float | None
    unit: str
    figures: Mapping[str, float] = field(default_factory=dict)  # such as the training loss

    def __str__(self) -> str:
        figures = "".join(f", {name} {value:.4g}" for name, value in self.figures.items())
        total = "" if self.total is None else f" of {self.total:,.0f}"
        count = f": {self.done:,.0f}{total} {self.unit}".rstrip() if self.done or total else ""
        return self.title + count + figures


@dataclass(frozen=True)
class Job:
    """One call of a `Project` method, as it stood when it was read."""

    number: int
    action: str
    arguments: Mapping[str, Any]
    directory: str  # where relative paths among the arguments start
    state: JobState
    started_at: datetime  # of the latest attempt
    ended_at: datetime | None = None
    pid: int | None = None
    message: str = ""  # why it failed, or else its latest message
    progress: tuple[Progress, ...] = ()  # outermost first
    target: str | None = None  # its language, in a project that has several

    @property
    def active(self) -> bool:
        return self.state in ("starting", "running", "cancelling")

    @property
    def resumable(self) -> bool:
        return self.state in ("failed", "cancelled", "died")


def now() -> datetime:
    return datetime.now().astimezone()


def write_record(job: Job, folder: Path) -> None:
    with replacing(folder / RECORD) as draft:
        draft.write_text(json.dumps(asdict(job), indent=1, default=str), encoding="utf-8")


def read_record(folder: Path) -> Job | None:
    """The job in `folder`, or None if its record is damaged or not yet written."""
    try:
        record = json.loads((folder / RECORD).read_text(encoding="utf-8"))
        for moment in ("started_at", "ended_at"):
            record[moment] = record[moment] and datetime.fromisoformat(record[moment])
        record["progress"] = tuple(Progress(**each) for each in record["progress"])
        return Job(**record)
    except (OSError, ValueError, KeyError, TypeError):
        return None


def append_log(folder: Path, message: str) -> None:
    with (folder / LOG).open("a", encoding="utf-8", errors="backslashreplace") as log:
        log.write(f"{now():%Y-%m-%d %H:%M:%S}  {message}\n")
