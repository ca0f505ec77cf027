"""Trusting a project that was made elsewhere, after a look at the commands that it would run."""

from textual.app import ComposeResult
from textual.widgets import Static

from ..tasks import call
from ..text import lines, value
from ..widgets.panel import Panel
from .form import FormDialog


class TrustDialog(FormDialog):
    ACTION = "Trust"
    AUTO_FOCUS = "#commands"  # so that the list scrolls, and a stray Enter trusts nothing

    def __init__(self, commands: list[str]) -> None:
        super().__init__("Trust this project?")
        self._commands = commands

    def compose_fields(self) -> ComposeResult:
        yield Static(
            "You did not make this project here. Trust it only if you trust what is listed and"
            " whoever sent it. Tab goes to the buttons.",
            classes="lead",
        )
        panel = Panel("It would do this", id="commands")
        panel.show(lines(*(value(command) for command in self._commands)))
        yield panel

    async def submit(self) -> None:
        await call(self.project.trust)
        self.finish("The project is trusted. `corpusal trust --revoke` undoes that.")
