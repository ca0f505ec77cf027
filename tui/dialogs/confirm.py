"""Asking before an action that is hard to take back."""

from collections.abc import Callable

from textual.app import ComposeResult
from textual.content import Content
from textual.widgets import Static

from ..tasks import call
from .form import FormDialog


class ConfirmDialog(FormDialog):
    """`act` runs in a thread, and returns what to tell the user. If `risky`, Enter alone closes."""

    def __init__(
        self,
        title: str,
        question: Content,
        verb: str,
        act: Callable[[], str],
        *,
        risky: bool = False,
    ) -> None:
        super().__init__(title)
        self._risky = risky
        self._question, self._verb, self._act = question, verb, act

    def compose_fields(self) -> ComposeResult:
        yield Static(self._question)

    def on_mount(self) -> None:
        self.label_submit(self._verb)
        if self._risky:
            self.set_focus(self.query_one("#close"))

    async def submit(self) -> None:
        self.finish(await call(self._act))
