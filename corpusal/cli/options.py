"""The arguments that several commands share."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable, Sequence
from contextlib import suppress
from contextvars import ContextVar
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from corpusal.errors import UsageError
from corpusal.options import Declared, Kind, Options, declared
from corpusal.validation import ungrouped

if TYPE_CHECKING:
    from corpusal.project import Project

Command = Callable[..., None]

project_folder: ContextVar[Path | None] = ContextVar("project_folder", default=None)
project_target: ContextVar[str | None] = ContextVar("project_target", default=None)

Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
Force = Annotated[
    bool, typer.Option("--force", help="Replace a file that is not as corpusal wrote it.")
]
Seed = Annotated[int, typer.Option(min=0, help="Seed of anything random.")]
Experiment = Annotated[str, typer.Option(help="An arm of a simulation, in place of live.")]
Cluster = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Run models on this Dask scheduler.")
]


def open_project() -> Project:
    """The project that -C names, or else the one around the current folder."""
    from corpusal.project import Project

    folder, target = project_folder.get(), project_target.get()
    return Project.find(target=target) if folder is None else Project(folder, target=target)


def parse_settings(assignments: list[str] | None) -> dict[str, str]:
    settings = {}
    for assignment in assignments or []:
        key, equals, value = assignment.partition("=")
        if not equals:
            raise UsageError(f"--set takes KEY=VALUE, not {assignment!r}.")
        settings[key.strip().replace("-", "_")] = value
    return settings


def with_options(options: type[Options]) -> Callable[[Command], Command]:
    """Turn a command's `options` argument into the declared flags. It gets them as keywords."""
    fields = declared(options)
    flags = [_flag(each) for each in fields]
    if any(each.kind == "settings" for each in fields):
        flags.append(_VECTORS)

    def gather(**given: Any) -> dict[str, Any]:
        keywords = {each.name: _keyword(each, given[each.name]) for each in fields}
        if vectors := given.get("vectors"):
            keywords["options"] = {"vectors": _absolute(vectors), **(keywords["options"] or {})}
        return keywords

    return lambda command: _with_flags(command, "options", flags, gather)


def _flag(each: Declared) -> inspect.Parameter:
    option, is_switch, is_whole = each.option, each.kind == "switch", each.kind == "whole"
    flag = typer.Option(
        each.flag,
        help=option.help,
        metavar=option.metavar or ("N" if is_whole else None),
        show_default=option.unset or not is_switch,
        parser=functools.partial(_whole_number, least=option.least) if is_whole else None,
    )
    kind = _TYPES[each.kind] if each.default is not None else _TYPES[each.kind] | None
    return _parameter(each.name, Annotated[kind, flag], False if is_switch else each.default)


def _whole_number(given: str | int, least: int) -> int:
    with suppress(ValueError):
        if (number := int(ungrouped(str(given)))) >= least:
            return number
    raise typer.BadParameter(f"it must be a whole number from {least} up, not {given!r}.")


def _keyword(each: Declared, value: Any) -> Any:
    if each.kind == "switch":  # the flag turns the default round
        return value != each.default
    if each.kind == "settings":
        return parse_settings(value) or None
    return _absolute(value) if each.kind == "path" and value else value


def _absolute(path: Path) -> str:
    """Not resolved, as the name of a link may be all that shows the format."""
    return str(path.absolute() if path.exists() else path)


def _parameter(name: str, annotation: Any, default: Any = None) -> inspect.Parameter:
    kind = inspect.Parameter.KEYWORD_ONLY
    return inspect.Parameter(name, kind, default=default, annotation=annotation)


def _layout_flag(name: str, kind: Any, help: str, *flags: str) -> inspect.Parameter:
    option = typer.Option(*flags, help=help, rich_help_panel="If the file does not say")
    return _parameter(name, Annotated[kind | None, option])


_TYPES: dict[Kind, Any] = {
    "switch": bool,
    "whole": int,
    "path": Path,
    "settings": list[str],
    "names": list[str],
    "text": str,
}
_VECTORS = _parameter(
    "vectors",
    Annotated[Path | None, typer.Option(help="fastText .bin or .vec file for ss-bow and coreset.")],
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


def with_layout(command: Command) -> Command:
    """Turn a command's `layout` argument into one flag for each field of `Layout`."""

    def gather(**given: Any) -> object:
        from corpusal.formats import Layout

        return Layout(**given)

    return _with_flags(command, "layout", _LAYOUT_FLAGS, gather)


def _with_flags(
    command: Command, name: str, flags: Sequence[inspect.Parameter], gather: Callable[..., object]
) -> Command:
    """Put `flags` in the place of the argument `name`, which then gets `gather` of their values."""

    @functools.wraps(command)
    def flagged(**arguments: Any) -> None:
        gathered = gather(**{flag.name: arguments.pop(flag.name) for flag in flags})
        command(**arguments, **{name: gathered})

    signature = inspect.signature(command, eval_str=True)
    parameters = [
        each.replace(kind=inspect.Parameter.KEYWORD_ONLY)
        for own in signature.parameters.values()
        for each in (flags if own.name == name else [own])
    ]
    flagged.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    flagged.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return flagged
