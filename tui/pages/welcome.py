"""Opening the project, or making one where there is none."""

from __future__ import annotations

import asyncio
from pathlib import Path

from textual.app import ComposeResult
from textual.screen import Screen
from textual.widgets import Static

from corpusal.errors import BusyError, CorpusalError
from corpusal.project import Project
from corpusal.settings import SETTINGS_FILE

from ..dialogs.form import FormDialog
from ..shell import shell_of
from ..tasks import call, spawn
from ..text import ERROR, MUTED, WARNING, lines, plain
from ..widgets.form import path_field, text_field


class WelcomeScreen(Screen[None]):
    def __init__(self, folder: Path | None, target: str | None) -> None:
        super().__init__()
        self._folder, self._target = folder, target

    def compose(self) -> ComposeResult:
        yield Static("Opening the project …", id="opening")

    def on_mount(self) -> None:
        spawn(self.app, self._open, "welcome")

    async def _open(self) -> None:
        shell = shell_of(self)
        start = (self._folder or Path()).expanduser().resolve()
        places = (start,) if self._folder else (start, *start.parents)
        if not any((place / SETTINGS_FILE).exists() for place in places):
            dialog = CreateDialog(start)
            await shell.push_screen_wait(dialog)
            if dialog.folder is None:
                shell.exit()
                return
            start = dialog.folder
        while True:  # until the project opens, or the user quits
            try:
                project = await call(
                    Project.find, start, target=self._target, timeout=shell.timeout
                )
            except CorpusalError as error:
                fault = plain(error, WARNING if isinstance(error, BusyError) else ERROR)
                hint = plain("It will be tried again. q quits.", MUTED)
                self.query_one(Static).update(lines(fault, "", hint))
                await asyncio.sleep(shell.POLL_SECONDS)
            else:
                await shell.open_project(project)
                return


class CreateDialog(FormDialog):
    ACTION = "Create"
    AUTO_FOCUS = "#source"

    def __init__(self, folder: Path) -> None:
        super().__init__("Welcome to corpusal")
        self._suggested = folder
        self.folder: Path | None = None

    def compose_fields(self) -> ComposeResult:
        yield Static(
            "corpusal tells you which sentences to pay translators for.\n"
            "There is no project here yet. Make one, and then add your text.\n"
            "To look around first, close this and run: corpusal demo",
            classes="lead",
        )
        yield path_field("folder", "Folder", plain(self._suggested).plain)
        yield text_field("source", "From", hint="a language code, such as en")
        yield text_field("target", "Into", hint="such as es or pt-BR, or several: fr,de")
        yield text_field("rate", "Rate", hint="optional: the price of a word, such as 0.12")
        yield text_field("budget", "Budget", hint="optional: all that may be spent")
        yield text_field("currency", "Currency", hint="optional: such as EUR")

    async def submit(self) -> None:
        form = self.form
        project = await call(
            Project.create,
            form.required("folder"),
            source=form.required("source"),
            target=form.required("target"),
            rate=form.text("rate"),
            budget=form.text("budget"),
            currency=form.text("currency") or "",
        )
        self.folder = project.folder
        self.finish()
