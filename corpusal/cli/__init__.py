"""The command line. Commands hold no logic: each calls `Project` and prints what comes back."""

import gc
import io
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

from corpusal import __version__
from corpusal.cli import (
    adding,
    aiming,
    batches,
    embed,
    exchange,
    jobs,
    models,
    oov,
    orders,
    planning,
    project,
    query,
    repair,
    returns,
    selecting,
    simulation,
)
from corpusal.cli.demo import demo
from corpusal.cli.group import CorpusalGroup
from corpusal.cli.metrics import metrics
from corpusal.cli.options import project_folder
from corpusal.cli.setup import setup
from corpusal.cli.tui import tui

app = typer.Typer(
    cls=CorpusalGroup,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode="markdown",
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"corpusal {__version__}")
        raise typer.Exit


@app.callback()
def corpusal(
    folder: Annotated[
        Path | None,
        typer.Option("-C", metavar="DIR", help="The project.", show_default="here, or a parent"),
    ] = None,
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print it.")
    ] = False,
) -> None:
    """Which sentences should you pay to have translated next? To see, run `corpusal demo`.

    The loop: `init`, `add`, `select`, `export`, translate, `import`, and `select` again.
    """
    project_folder.set(folder)


def _panel(title: str, commands: dict[str, Callable[..., None] | typer.Typer]) -> None:
    for name, command in commands.items():
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name, rich_help_panel=title)
        else:
            app.command(name, rich_help_panel=title)(command)


_panel("Start", {"demo": demo, "init": project.init, "tui": tui, "setup": setup})
_panel(
    "Text",
    {
        "add": adding.app,
        "holdout": adding.holdout,
        "exclude": project.exclude,
        "restore": project.restore,
        "mask": project.mask,
        "remove": project.remove,
    },
)
_panel(
    "Buying translations",
    {
        "topics": aiming.topics,
        "aim": aiming.aim,
        "plan": planning.plan,
        "select": selecting.select,
        "batch": batches.app,
        "export": exchange.export,
        "import": exchange.import_translations,
        "returns": returns.app,
        "order": orders.app,
        "score": selecting.score,
        "strategies": selecting.strategies,
        "embed": embed.app,
    },
)
_panel(
    "Models and quality",
    {
        "iterate": models.iterate,
        "train": models.train,
        "evaluate": models.evaluate,
        "translate": models.translate,
        "model": models.app,
        "metrics": metrics,
        "simulate": simulation.simulate,
        "report": simulation.report,
        "experiment": simulation.app,
        "oov": oov.app,
    },
)
_panel(
    "The project",
    {
        "status": project.status,
        "jobs": jobs.app,
        "history": project.history,
        "undo": project.undo,
        "sql": query.sql,
        "snapshot": project.snapshot,
        "check": repair.check,
        "recover": repair.recover,
        "trust": project.trust,
    },
)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # a terminal that lacks a script
    # Spares searching the libraries' many objects for cycles while they load, and again at exit.
    gc.set_threshold(100_000)
    try:
        app(prog_name="corpusal")
    finally:
        gc.freeze()
