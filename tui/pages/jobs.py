"""Watching jobs, whichever process started them."""

from __future__ import annotations

import re
from datetime import datetime, timedelta

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Container
from textual.content import Content
from textual.widgets import Static

from corpusal.runtime.jobs import Job, Progress

from ..losses import loss_lines
from ..tasks import action_worker, call, read_worker
from ..text import ERROR, MUTED, fit_width, join_with_dots, lines, local_time, plain, state
from ..widgets.bars import share_bar
from ..widgets.chart import Chart
from ..widgets.grid import Column, Grid
from ..widgets.panel import Panel
from .base import Page
from .batches import BatchesPage
from .curves import CurvesPage

_LOG_LINES = 300
_MAX_BARS = 4
_STAMPED = re.compile(r"\d{4}-\d\d-\d\d (\S+ )(.*)")


class JobsPage(Page):
    LABEL = "Jobs"
    KEY = "3"
    ABOUT = "Progress, loss and log of all jobs; cancel and resume."
    AUTO_FOCUS = "#jobs"
    BINDINGS = [
        Binding("c", "cancel", "Cancel", tooltip="Cancel the job; finished work is kept"),
        Binding("r", "resume", "Resume", tooltip="Resume the job"),
        Binding("o", "outcome", "Open result", tooltip="Open the job's batch or curves"),
    ]

    _wanted: int | None = None
    _shown: Job | None = None
    _logged = ""

    @property
    def job(self) -> Job | None:
        grid: Grid[Job] = self.query_one("#jobs", Grid)
        return grid.current

    def compose_page(self) -> ComposeResult:
        yield Grid(_COLUMNS, id="jobs").titled("Jobs").add_class("home")
        yield Static(id="progress")
        with Container(id="traces"):
            yield Chart(id="loss", first_colour=1)
            yield Panel("Log", id="log")

    def follow(self, number: int) -> None:
        self._wanted = number
        self.jobs_polled()

    def jobs_polled(self) -> None:
        jobs = self.shell.jobs[::-1]
        numbers = [job.number for job in jobs]
        wanted = self._wanted or (self.job and self.job.number)
        if self._wanted in numbers:
            self._wanted = None
        grid = self.query_one("#jobs", Grid)
        at = numbers.index(wanted) if wanted in numbers else 0
        hint = "No jobs yet. Start one on the Launch page, or from another shell."
        grid.show(jobs, cursor=None if at == grid.cursor else at, empty=hint)

    @on(Grid.Moved)
    def show_job(self) -> None:
        job = self.job
        self.refresh_bindings()
        self.query_one("#progress", Static).update(_progress(job, self.size.width) if job else "")
        busy = any(worker.group == "_read_log_and_loss" for worker in self.app.workers)
        is_other = job and (self._shown is None or job.number != self._shown.number)
        if job and (is_other or (not busy and (job.active or job != self._shown))):
            self._read_log_and_loss(job)

    @read_worker
    async def _read_log_and_loss(self, job: Job) -> None:
        text = await call(self.project.job_log, job.number)
        losses = loss_lines(await call(self.project.job_curves, job.number))
        self._shown = job
        if text != self._logged:
            log = self.query_one(Panel)
            log.show(lines(*map(_log_line, text.splitlines()[-_LOG_LINES:])))
            if not self._logged or not text.startswith(self._logged):
                log.anchor()  # it follows the end until the user scrolls up
            self._logged = text
        chart = self.query_one(Chart)
        chart.display = bool(losses)
        chart.show(losses, title="Training loss", x_label="updates")

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        job = self.job if self.query(Grid) else None
        possible = {
            "cancel": job and job.active,
            "resume": job and job.resumable,
            "outcome": job and job.action not in ("score", "train"),
        }
        return True if possible.get(action, True) else None

    @action_worker("Cancelling")
    async def action_cancel(self) -> None:
        if self.job:
            await call(self.project.cancel_job, self.job.number)

    @action_worker("Resuming")
    async def action_resume(self) -> None:
        if self.job:
            await call(self.project.resume_job, self.job.number)

    @on(Grid.Chosen)
    def action_outcome(self) -> None:
        if (job := self.job) is None:
            return
        if job.action in ("select", "iterate"):
            self.shell.open_page(
                BatchesPage, lambda page: page.show_batch(None, since=job.started_at), job.target
            )
        elif job.action in ("simulate", "evaluate"):
            name = job.arguments.get("name") if job.action == "simulate" else "live"
            self.shell.open_page(CurvesPage, lambda page: page.show_simulation(name), job.target)


def _log_line(line: str) -> Content:
    stamped = _STAMPED.fullmatch(line)
    return plain(stamped[1], MUTED) + plain(stamped[2]) if stamped else plain(line)


def _progress(job: Job, width: int) -> Content:
    if not job.progress:
        fault = plain(job.message, ERROR) if job.state in ("failed", "died") else None
        hint = plain("r resumes it; finished work is kept.", MUTED) if job.resumable else None
        if job.state == "done" and job.action in ("select", "iterate"):
            hint = plain("Enter opens its batch.", MUTED)
        return join_with_dots(plain(f"Job {job.number}: ") + state(job.state), fault, hint)
    return lines(*(_bar(step, width - 2) for step in job.progress[:_MAX_BARS]))


def _bar(step: Progress, width: int) -> Content:
    total = "" if step.total is None else f"/{step.total:,.0f}"
    count = f"{step.done:,.0f}{total} {step.unit}" if step.done or total else ""
    figures = (f"{name.replace('_', ' ')} {value:.2f}" for name, value in step.figures.items())
    share = step.done / step.total if step.total else 0
    return Content("  ").join(
        (
            fit_width(plain(step.title), width * 3 // 10),
            share_bar(share, width // 5, "$accent"),
            fit_width(join_with_dots(count, *figures), width // 2 - 4),
        )
    )


def _duration(job: Job) -> str:
    end = datetime.now().astimezone() if job.active else job.ended_at
    return (
        "" if end is None else str(timedelta(seconds=int((end - job.started_at).total_seconds())))
    )


def _arguments(job: Job) -> str:
    def spelt(value: object) -> str:
        return ",".join(map(str, value)) if isinstance(value, list) else str(value)

    arguments = ({"target": job.target} if job.target else {}) | dict(job.arguments)
    return " ".join(f"{name}={spelt(value)}" for name, value in arguments.items() if value != {})


_COLUMNS: list[Column[Job]] = [
    Column("#", lambda job: job.number, 3, right=True),
    Column("Job", lambda job: job.action, 8),
    Column("State", lambda job: state(job.state), 10),
    Column("Started", lambda job: plain(local_time(job.started_at), MUTED), 12, needs=100),
    Column("Took", _duration, 8, right=True),
    Column("Options", _arguments, 10, grow=1),
]
