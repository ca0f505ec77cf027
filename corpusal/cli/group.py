"""What surrounds every command: -C, progress bars, and errors without tracebacks."""

from typing import Any

import typer
from typer.core import TyperGroup

from corpusal.cli.bars import ProgressBars
from corpusal.cli.output import tell
from corpusal.errors import CancelledError, CorpusalError
from corpusal.runtime.interrupts import stop_message, tracking_commits
from corpusal.runtime.progress import watching

_INTERRUPTED = 130


def _hide_flag_types(command: Any, ctx: Any, words: list[str]) -> None:
    """In the help of `command` and of its subcommands in `words`, Typer would print `<bool>`."""
    for parameter in command.get_params(ctx):
        if getattr(parameter, "is_flag", False):
            parameter.metavar = ""
    for name, subcommand in getattr(command, "commands", {}).items():
        if name in words:
            _hide_flag_types(subcommand, ctx, words)


class CorpusalGroup(TyperGroup):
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
