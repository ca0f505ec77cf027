"""The base of the dialogs that ask for values and then act."""

from __future__ import annotations

from typing import ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import HorizontalGroup, VerticalGroup, VerticalScroll
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import Button, Input, Static

from corpusal.errors import CorpusalError
from corpusal.project import Project

from ..shell import Shell, shell_of
from ..tasks import action_worker
from ..text import ERROR, MUTED, plain
from ..widgets.form import Form


class FormDialog(ModalScreen[None]):
    """Subclasses define `compose_fields` and `submit`. An error shows below the fields."""

    ACTION: ClassVar[str] = "OK"
    AUTO_FOCUS = "Input, TextArea, #submit"
    BINDINGS = [
        Binding("escape", "close", "Close"),
        Binding("down", "app.focus_next", show=False),
        Binding("up", "app.focus_previous", show=False),
    ]

    def __init__(self, title: str) -> None:
        super().__init__()
        self._title = title
        self._working = False

    @property
    def shell(self) -> Shell:
        return shell_of(self)

    @property
    def project(self) -> Project:
        return self.shell.project

    @property
    def form(self) -> Form:
        return self.query_one(Form)

    def compose(self) -> ComposeResult:
        with VerticalGroup(classes="dialog") as box:
            box.border_title = plain(self._title)
            with VerticalScroll(can_focus=False):
                with Form():
                    yield from self.compose_fields()
                yield Static(id="outcome")
            with HorizontalGroup(classes="buttons"):
                yield Button("Close", id="close", compact=True)
                yield Button(self.ACTION, id="submit", variant="primary", compact=True)

    def on_mount(self) -> None:
        self.app.clear_notifications()  # which would cover the buttons

    def compose_fields(self) -> ComposeResult:
        raise NotImplementedError

    async def submit(self) -> None:
        """Act on the form, then either `finish` or `report`."""
        raise NotImplementedError

    def report(self, outcome: Content) -> None:
        place = self.query_one("#outcome", Static)
        place.update(outcome)
        place.display = bool(outcome)
        self.call_after_refresh(place.scroll_visible, animate=False)  # once it has its height

    def reveal(self, keys: list[str]) -> None:
        """Show those fields, if they are folded away."""

    def finish(self, message: str = "") -> None:
        if message:
            self.shell.say(message)
        self.dismiss()

    def label_submit(self, label: str) -> None:
        self.query_one("#submit", Button).label = plain(label)
        self.query_one("#submit", Button).refresh(layout=True)

    @on(Button.Pressed, "#close")
    def action_close(self) -> None:
        if not self._working:
            self.dismiss()

    @on(Button.Pressed, "#submit")
    @on(Input.Submitted)
    def action_submit(self) -> None:
        if not self._working:
            self._working = True
            self._submit()

    @action_worker("Working")
    async def _submit(self) -> None:
        def show_progress() -> None:
            self.report(self.shell.activity().stylize(MUTED))

        ticking = self.set_interval(0.3, show_progress)
        try:
            await self.submit()
        except CorpusalError as error:
            message, keys = self.form.without_flags(str(error))
            if keys:
                self.reveal(keys)
                self.call_after_refresh(self.query_one(f"#{keys[0]}").focus, scroll_visible=False)
            self.report(plain(message, ERROR))
        finally:
            ticking.stop()
            self._working = False
