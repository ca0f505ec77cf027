"""Trusting a project that was made elsewhere, after a look at the commands that it would run."""

import shlex
from contextlib import suppress

from textual.app import ComposeResult
from textual.widgets import Static

from corpusal.errors import CorpusalError
from corpusal.project import Project

from ..tasks import call
from ..text import lines, value
from ..widgets.panel import Panel
from .form import FormDialog


def blocked_commands(project: Project) -> list[str]:
    """The commands that the settings and the models name, if the project is not trusted."""
    if project.is_trusted:
        return []
    from corpusal.engines import make_engine, open_model

    root, settings = project.folder, project.settings
    table, programs = settings.table("engine"), []
    with suppress(CorpusalError):  # an engine or a model that does not open runs nothing
        programs += make_engine(table, settings.source, settings.target, root=root).programs()
    for model in project.models(experiment=None):
        for folder in filter(None, (model.folder, model.reverse_folder)):
            with suppress(CorpusalError):
                programs += open_model(root / folder, root=root, table=table).engine.programs()
    return list(dict.fromkeys(map(shlex.join, programs)))


class TrustDialog(FormDialog):
    ACTION = "Trust"
    AUTO_FOCUS = "#commands"  # so that the list scrolls, and a stray Enter trusts nothing

    def __init__(self, commands: list[str]) -> None:
        super().__init__("Trust this project?")
        self._commands = commands

    def compose_fields(self) -> ComposeResult:
        yield Static(
            "You did not make this project here. Trust it only if you trust these commands and"
            " whoever sent it. Tab goes to the buttons.",
            classes="lead",
        )
        panel = Panel("It would run", id="commands")
        panel.show(lines(*(value(f"$ {command}") for command in self._commands)))
        yield panel

    async def submit(self) -> None:
        await call(self.project.trust)
        self.finish("The project is trusted. `corpusal trust --revoke` undoes that.")
