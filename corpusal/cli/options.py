"""The arguments that several commands share."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable
from contextvars import ContextVar
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from corpusal.errors import UsageError

if TYPE_CHECKING:
    from corpusal.project import Project

project_folder: ContextVar[Path | None] = ContextVar("project_folder", default=None)

Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
Seed = Annotated[int, typer.Option(min=0, help="Seed of anything random.")]
Experiment = Annotated[str, typer.Option(help="An arm of a simulation, in place of live.")]
Cluster = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Run models on this Dask scheduler.")
]
Words = Annotated[int | None, typer.Option(min=1, help="Budget in billed source words.")]
Sentences = Annotated[int | None, typer.Option(min=1, help="Budget in sentences.")]
Money = Annotated[str | None, typer.Option(metavar="SUM", help="Budget as a sum of money.")]
StrategyName = Annotated[
    str | None,
    typer.Option(help="See `corpusal strategies`.", show_default="from corpusal.toml: coverage"),
]
StrategySettings = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="A setting of the strategy, such as k=2."),
]
Vectors = Annotated[
    Path | None, typer.Option(help="fastText .bin or .vec file for ss-bow and coreset.")
]
Where = Annotated[
    str | None, typer.Option(metavar="SQL", help="Only rows of `sentences` that meet this.")
]
Like = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Weigh n-grams toward this sample of text.")
]
Shortlist = Annotated[
    int | None,
    typer.Option(min=1, metavar="N", help="Score only the best N by a cheap strategy."),
]
ShortlistBy = Annotated[str, typer.Option(metavar="NAME", help="The cheap strategy.")]


def open_project() -> Project:
    """The project that -C names, or else the one around the current folder."""
    from corpusal.project import Project

    folder = project_folder.get()
    return Project.find() if folder is None else Project(folder)


def strategy_options(assignments: list[str] | None, vectors: Path | None = None) -> dict[str, str]:
    options = {}
    if vectors is not None:  # not resolved, as the name of a link may be all that shows the format
        options["vectors"] = str(vectors.absolute() if vectors.exists() else vectors)
    for assignment in assignments or []:
        key, equals, value = assignment.partition("=")
        if not equals:
            raise UsageError(f"--set takes KEY=VALUE, not {assignment!r}.")
        options[key.strip().replace("-", "_")] = value
    return options


def _layout_flag(name: str, kind: Any, help: str, *flags: str) -> inspect.Parameter:
    option = typer.Option(*flags, help=help, rich_help_panel="If the file does not say")
    annotation = Annotated[kind | None, option]
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation
    )


_COLUMN = "Header, number from 1, or language code."
_LAYOUT_FLAGS = (
    _layout_flag("format", str, "Such as text, tsv, csv, jsonl, xlsx, tmx, xliff."),
    _layout_flag("encoding", str, "Such as utf-16 or cp1251."),
    _layout_flag("delimiter", str, "What separates a table's cells."),
    _layout_flag(
        "header", bool, "Whether the first row names the columns.", "--header/--no-header"
    ),
    _layout_flag("source_column", str, _COLUMN),
    _layout_flag("target_column", str, _COLUMN),
    _layout_flag("id_column", str, "Header, or number from 1."),
    _layout_flag("sheet", str, "A workbook's sheet."),
)


def with_layout(command: Callable[..., None]) -> Callable[..., None]:
    """Turn a command's `layout` argument into one flag for each field of `Layout`."""
    signature = inspect.signature(command, eval_str=True)
    own = [parameter for name, parameter in signature.parameters.items() if name != "layout"]

    @functools.wraps(command)
    def flagged(**arguments: Any) -> None:
        from corpusal.formats import Layout

        layout = Layout(**{flag.name: arguments.pop(flag.name) for flag in _LAYOUT_FLAGS})
        command(**arguments, layout=layout)

    parameters = [*own, *_LAYOUT_FLAGS]
    flagged.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    flagged.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return flagged
