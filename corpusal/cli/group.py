"""The list of commands, and what surrounds each: -C, progress bars, and plain errors."""

from collections.abc import Iterator, Mapping
from functools import cache
from importlib import import_module
from typing import Any

import typer
from typer.core import TyperGroup

from corpusal.cli.bars import ProgressBars
from corpusal.cli.output import tell
from corpusal.errors import CancelledError, CorpusalError
from corpusal.runtime.interrupts import stop_message, tracking_commits
from corpusal.runtime.progress import watching

_INTERRUPTED = 130


# The panels of --help, in the order of the work. Each command is "module:function or Typer app".
_PANELS = {
    "Start": {
        "demo": "demo:demo",
        "init": "project:init",
        "status": "project:status",
        "tui": "tui:tui",
        "setup": "setup:setup",
    },
    "Text": {
        "add": "adding:app",
        "holdout": "adding:holdout",
        "exclude": "project:exclude",
        "restore": "project:restore",
        "mask": "project:mask",
    },
    "Buy translations": {
        "topics": "aiming:topics",
        "aim": "aiming:aim",
        "plan": "planning:plan",
        "select": "selecting:select",
        "batch": "batches:app",
        "export": "exchange:export",
        "import": "exchange:import_translations",
        "returns": "returns:app",
        "order": "orders:app",
    },
    "Measure": {
        "train": "models:train",
        "evaluate": "models:evaluate",
        "iterate": "models:iterate",
        "report": "simulation:report",
        "translate": "models:translate",
        "model": "models:app",
    },
    "Upkeep": {
        "jobs": "jobs:app",
        "history": "project:history",
        "undo": "project:undo",
        "remove": "project:remove",
        "sql": "query:sql",
        "snapshot": "project:snapshot",
        "check": "repair:check",
        "recover": "repair:recover",
        "trust": "project:trust",
    },
    "Research": {
        "strategies": "selecting:strategies",
        "simulate": "simulation:simulate",
        "experiment": "simulation:app",
        "score": "selecting:score",
        "embed": "embed:app",
        "oov": "oov:app",
        "metrics": "metrics:metrics",
    },
}
_PANEL_OF = {name: panel for panel, commands in _PANELS.items() for name in commands}


class _Commands(Mapping[str, Any]):
    """The commands by name. A command is imported and built only when it is looked up."""

    def __getitem__(self, name: str) -> Any:
        return _build(name)

    def __iter__(self) -> Iterator[str]:
        return iter(_PANEL_OF)

    def __len__(self) -> int:
        return len(_PANEL_OF)


@cache
def _build(name: str) -> Any:
    panel = _PANEL_OF[name]
    module, attribute = _PANELS[panel][name].split(":")
    defined = getattr(import_module(f"corpusal.cli.{module}"), attribute)
    holder = typer.Typer(rich_markup_mode="markdown")
    if isinstance(defined, typer.Typer):
        holder.add_typer(defined, name=name, rich_help_panel=panel)
    else:
        holder.command(name, rich_help_panel=panel)(defined)
    return typer.main.get_group(holder).commands[name]


def _hide_flag_types(command: Any, ctx: Any, words: list[str]) -> None:
    """In the help of `command` and of its subcommands in `words`, Typer would print `<bool>`."""
    for parameter in command.get_params(ctx):
        if getattr(parameter, "is_flag", False):
            parameter.metavar = ""
    for name in getattr(command, "commands", {}):
        if name in words:
            _hide_flag_types(command.commands[name], ctx, words)


class CorpusalGroup(TyperGroup):
    def __init__(self, **settings: Any) -> None:
        settings["commands"] = _Commands()
        super().__init__(**settings)

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """-C may also follow the command."""
        ours = args[: args.index("--")] if "--" in args else args
        if "-C" in ours[:-1]:
            at = args.index("-C")
            args = [*args[at : at + 2], *args[:at], *args[at + 2 :]]
        _hide_flag_types(self, ctx, ours)
        return super().parse_args(ctx, args)

    def invoke(self, ctx: Any) -> Any:
        commits: list[str | None] = []
        try:
            with tracking_commits() as commits, watching(ProgressBars()):
                return super().invoke(ctx)
        except (KeyboardInterrupt, CancelledError) as stop:
            tell(str(stop) or stop_message(commits))
            raise typer.Exit(_INTERRUPTED) from None
        except BrokenPipeError:  # as under `| head`; Typer ends quietly
            raise
        except (CorpusalError, OSError) as error:
            tell(f"Error: {error}")
            raise typer.Exit(1) from None
