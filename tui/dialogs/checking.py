"""Checking the project for damage."""

from textual.app import ComposeResult
from textual.widgets import Static

from ..tasks import call
from ..text import ERROR, lines, plain
from .form import FormDialog


class CheckDialog(FormDialog):
    ACTION = "Check"

    def __init__(self) -> None:
        super().__init__("Check the project")

    def compose_fields(self) -> ComposeResult:
        yield Static("Reads all that is stored, and verifies the ledger's sums and the counts.")

    async def submit(self) -> None:
        if problems := (await call(self.project.check)).problems:
            cure = "Quit, and run `corpusal recover`."
            self.report(lines(*(plain(problem, ERROR) for problem in problems), cure))
        else:
            self.finish("The check found no problem.")
