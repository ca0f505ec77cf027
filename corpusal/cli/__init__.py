"""The command line. Commands hold no logic: each calls `Project` and prints what comes back."""

import gc
import io
import sys
from pathlib import Path
from typing import Annotated

import typer

from corpusal import __version__
from corpusal.cli.group import CorpusalGroup
from corpusal.cli.options import project_folder, project_target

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
    target: Annotated[
        str | None,
        typer.Option(
            metavar="LANG", help="The language to work on, in a project that has several."
        ),
    ] = None,
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print it.")
    ] = False,
) -> None:
    """Which sentences should you pay to have translated next? To see, run `corpusal demo`.

    The loop: `init`, `add`, `select`, `export`, translate, `import`, and `select` again.
    """
    project_folder.set(folder)
    project_target.set(target)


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
