"""The base class of the pages."""

from __future__ import annotations

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding
from textual.screen import Screen

from corpusal.project import Project

from ..shell import Shell, shell_of
from ..widgets.key_bar import KeyBar
from ..widgets.top_bar import TopBar


class Page(Screen[None]):
    """One tab of the app. To add one, subclass this and list it in `registry.py`.

    Each binding with a description is also listed in the help and the command palette, by its
    tooltip if it has one.
    """

    LABEL: ClassVar[str]  # in the top bar
    KEY: ClassVar[str]  # turns to the page. Users rely on it, so it does not follow the tab's place
    HIDDEN_UNTIL_USED: ClassVar[bool] = False
    ABOUT: ClassVar[str]  # one line, for the help and the command palette
    BINDINGS = [Binding("escape", "leave_field", show=False)]

    _stale = True

    @property
    def shell(self) -> Shell:
        return shell_of(self)

    @property
    def project(self) -> Project:
        return self.shell.project

    def compose(self) -> ComposeResult:
        yield TopBar(self.LABEL)
        yield from self.compose_page()
        yield KeyBar()

    def compose_page(self) -> ComposeResult:
        raise NotImplementedError

    def reload(self) -> None:
        """Read the project again: when first shown, and after any process has changed it."""

    def keep_view(self, before: Page) -> None:
        """Called after a switch of language, with this page as it was in the other."""

    def jobs_polled(self) -> None:
        """Called about once a second while the page shows, with `shell.jobs` up to date."""

    def commands(self) -> list[Binding]:
        """The page's described bindings: one for each action, with its first key."""
        actions: dict[str, Binding] = {}
        for binding in Binding.make_bindings(type(self).BINDINGS):
            if binding.description:
                actions.setdefault(binding.action, binding)
        return list(actions.values())

    def mark_stale(self) -> None:
        self._stale = True

    def reload_if_stale(self, *, at_once: bool = False) -> None:
        """Unless `at_once`, a running reload finishes first, or a busy job could starve it."""
        loading = any(w.node is self and w.group == "reload" for w in self.app.workers)
        if self._stale and (at_once or not loading):
            self._stale = False
            self.reload()

    def on_screen_resume(self) -> None:
        self.shell.show_activity()
        self.jobs_polled()
        self.reload_if_stale()

    def action_leave_field(self) -> None:
        """While a text field has the focus, it takes the letter and digit keys."""
        self.set_focus(next(iter(self.query(".home")), None))
