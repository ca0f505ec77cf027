"""The app: switching between pages, and polling for what other processes change."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, cast

from textual.app import SystemCommand
from textual.binding import Binding
from textual.content import Content
from textual.screen import Screen

from corpusal.errors import CorpusalError
from corpusal.project import Project
from corpusal.runtime.jobs import Job
from corpusal.runtime.progress import Task

from .dialogs.help import HelpDialog
from .pages.base import Page
from .pages.registry import PAGES
from .pages.welcome import WelcomeScreen
from .saved_state import SavedState
from .shell import AnyPage, Shell
from .tasks import call, spawn
from .text import MUTED, plain
from .themes import DARK, LIGHT
from .widgets.key_bar import KeyBar
from .widgets.top_bar import TopBar, describe_work

_LANGUAGE_KEY = Binding("L", "language", "Language", tooltip="The next target language")


class CorpusalApp(Shell):
    """`folder` is the project's; with None, it is looked for from the current folder upward.

    `target` is the language to start in; with None, the last one used, or else the first.
    """

    TITLE = "corpusal"
    CSS_PATH = [*sorted((Path(__file__).parent / "styles").glob("*.tcss"))]
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (120, "-wide")]
    VERTICAL_BREAKPOINTS = [(0, "-short"), (36, "-tall")]
    BINDINGS = [
        *(Binding(page.KEY, f"go('{page.LABEL}')", show=False) for page in PAGES),
        Binding("left_square_bracket", "turn(-1)", show=False),
        Binding("right_square_bracket", "turn(1)", show=False),
        Binding("ctrl+t", "light_or_dark", show=False),
        _LANGUAGE_KEY,
        Binding("question_mark,f1", "help", "Help"),
        Binding("q", "quit", "Quit", show=False),
    ]
    PAGE_KEYS = {page.LABEL: page.KEY for page in PAGES}

    def __init__(
        self, folder: Path | None = None, *, target: str | None = None, timeout: float = 10
    ) -> None:
        super().__init__(timeout)
        self.page: Page | None = None  # the one that shows, perhaps under a dialog
        self.hidden_tabs = {page.LABEL for page in PAGES if page.HIDDEN_UNTIL_USED}
        self._folder, self._target = folder, target
        self._opened: dict[type[Page], Page] = {}
        self._modified = (0, 0)
        self._poll_now = asyncio.Event()
        self._reported_busy = False
        for theme in (DARK, LIGHT):
            self.register_theme(theme)
        self.theme = DARK.name

    def get_default_screen(self) -> Screen[None]:
        return WelcomeScreen(self._folder, self._target)

    async def open_project(self, project: Project) -> None:
        self.saved = SavedState(project.folder)
        self.project = _view(project, project.target or self.saved.target)
        self._modified = project.modified()
        self.jobs = await call(project.jobs)
        if self.saved.theme in self.available_themes:
            self.theme = self.saved.theme
        self.watch(self, "theme", self.saved.save_theme, init=False)
        await self.push_screen(self._get_page(PAGES[0]))
        spawn(self, self._keep_polling, "polling")

    def open_page(
        self, kind: type[AnyPage], then: Callable[[AnyPage], None], target: str | None = None
    ) -> None:
        async def go() -> None:
            if self.screen is not self.page:  # the user has opened a dialog meanwhile
                return
            show: Callable[[Page], Awaitable[None]] = self.switch_screen
            if target not in (None, self.project.target) and target in self.project.targets:
                if self.tasks:  # its next step would be taken in the other language
                    self.say(f"Wait for this to end: {self.tasks[0].title}.", severity="warning")
                    return
                await self._close_pages()
                self.project, show = self.project.in_language(target), self.push_screen
                self.saved.save_target(target)
            await show(page := self._get_page(cast(type[Page], kind)))
            then(cast(AnyPage, page))

        spawn(self, go, "open_page")

    def retry_later(self, error: CorpusalError) -> None:
        if not self._reported_busy:
            self.say(f"{error} The page will catch up by itself.", severity="warning")
        self._reported_busy = True
        self._mark_stale()

    def changed(self) -> None:
        if self.page:
            self._modified = self._modified[0], self.project.modified()[1]
            self._mark_stale()
            self.page.reload_if_stale(at_once=True)
            self.show_activity()
            self._poll_now.set()

    def activity(self) -> Content:
        if self.tasks:
            return describe_work(self.tasks[-1])
        for job in reversed(self.jobs):
            if job.active:
                return describe_work(job.progress[0] if job.progress else Task(job.action))
        if not self._opened or not self.screen.has_class("-wide"):
            return Content()
        settings = self.project.settings
        return plain(f"{self.project.folder.name}  {settings.source} → {settings.target}", MUTED)

    def show_activity(self) -> None:
        if self.page:
            is_narrow = self.page.has_class("-narrow")  # then the top bar is full of tabs
            for bar in self.page.query(TopBar):
                bar.show(Content() if is_narrow else self.activity())
            for keys in self.page.query(KeyBar):
                keys.show(self.activity() if is_narrow else Content())

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        if isinstance(screen, Page):
            for binding in screen.commands():
                if screen.check_action(binding.action, ()):
                    key = f"Key: {self.get_key_display(binding)}"
                    run = partial(screen.run_action, binding.action)
                    yield SystemCommand(binding.tooltip or binding.description, key, run)
            for page in PAGES:
                go = partial(self.action_go, page.LABEL)
                yield SystemCommand(f"Go to {page.LABEL}", page.ABOUT, go)
            for target in self.project.targets:
                if target != self.project.target:
                    switch = partial(self.action_language, target)
                    yield SystemCommand(f"Switch the language to {target}", "Key: L", switch)
            yield SystemCommand("Help", "The keys of this page", self.action_help)
        yield SystemCommand("Light or dark", "Key: ^t", self.action_light_or_dark)
        yield SystemCommand("Theme", "Choose from all the themes", self.action_change_theme)
        yield SystemCommand("Quit", "Jobs go on running", self.action_quit)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "language":
            return self.screen is self.page and self.language is not None
        # A dialog that finishes closes the top screen, so nothing may open over it.
        return action != "command_palette" or self.screen is self.page

    def action_go(self, label: str) -> None:
        if self.screen is self.page:
            self.switch_screen(self._get_page(next(kind for kind in PAGES if label == kind.LABEL)))

    def action_turn(self, by: int) -> None:
        if isinstance(self.screen, Page):
            tabs = [label for label in self.PAGE_KEYS if label not in self.hidden_tabs]
            self.action_go(tabs[(tabs.index(self.screen.LABEL) + by) % len(tabs)])

    def action_language(self, target: str | None = None) -> None:
        targets = self.project.targets
        following = targets[(targets.index(self.project.settings.target) + 1) % len(targets)]
        if before := self.page:
            self.open_page(type(before), lambda page: page.keep_view(before), target or following)

    def action_help(self) -> None:
        if isinstance(self.screen, Page):
            pages = {page.KEY: f"{page.LABEL}: {page.ABOUT}" for page in PAGES}
            keys = self.screen.commands() + [_LANGUAGE_KEY] * bool(self.language)
            self.push_screen(HelpDialog(self.screen.LABEL, keys, pages))

    def action_light_or_dark(self) -> None:
        self.theme = (LIGHT if self.current_theme.dark else DARK).name

    def on_unmount(self) -> None:
        self.quitting.set()

    def _get_page(self, kind: type[Page]) -> Page:
        """A page is built when first needed, and then kept as the user left it."""
        if kind not in self._opened:
            self._opened[kind] = kind()
            self.install_screen(self._opened[kind], kind.LABEL)
        self.hidden_tabs.discard(kind.LABEL)
        self.page = self._opened[kind]
        return self.page

    async def _close_pages(self) -> None:
        """No mark, search or batch number of one language may be used in another."""
        pages, self._opened, self.page = self._opened, {}, None
        await self.pop_screen()
        for page in pages.values():
            self.workers.cancel_node(page)  # or a reload would go on without its widgets
            self.uninstall_screen(page)
            await page.remove()

    def _mark_stale(self) -> None:
        for page in self._opened.values():
            page.mark_stale()

    async def _keep_polling(self) -> None:
        while True:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._poll_now.wait(), self.POLL_SECONDS)
            self._poll_now.clear()
            await self._poll()

    async def _poll(self) -> None:
        """Reads file times and job records only, so an idle app never locks the database."""
        before, self._modified = self._modified, self.project.modified()
        try:
            if self._modified != before:
                self._reported_busy = False
                self._mark_stale()
            if self._modified[0] != before[0]:
                project = await call(self.open_whole)
                self.project = _view(project, self.project.target)
            self._update_jobs(await call(self.project.jobs))
        except CorpusalError as error:
            self.show_error(error)
        self.show_activity()
        if self.is_running and (page := self.page) and page.is_mounted:
            page.jobs_polled()
            page.reload_if_stale()

    def _update_jobs(self, jobs: list[Job]) -> None:
        ended = {(job.number, job.started_at) for job in self.jobs if not job.active}
        self.jobs = jobs
        for job in jobs:
            if not job.active and (job.number, job.started_at) not in ended:
                self._mark_stale()
                name = f"Job {job.number} ({job.action}{f', {job.target}' * bool(job.target)})"
                if job.state in ("failed", "died"):
                    self.say(f"{name} {job.state}. {job.message}", severity="error")
                else:
                    self.say(f"{name} is {job.state}.")


def _view(project: Project, target: str | None) -> Project:
    """The project in that language, or in its first if it has no such language."""
    return project.in_language(target if target in project.targets else project.targets[0])
