"""`corpusal aim` and `corpusal topics`."""

from pathlib import Path
from typing import Annotated

import typer

from corpusal.cli.options import Json, open_project
from corpusal.cli.output import say, say_json, say_table, tell
from corpusal.errors import UsageError
from corpusal.options import split_names
from corpusal.text.display import percent


def aim(
    files: Annotated[
        list[Path] | None, typer.Argument(help="Samples of the text that you want translated well.")
    ] = None,
    where: Annotated[
        str | None, typer.Option(metavar="SQL", help="Or the rows of `sentences` that meet this.")
    ] = None,
    topics: Annotated[
        str | None, typer.Option(metavar="1,4", help="Or these, from `corpusal topics`.")
    ] = None,
    clear: Annotated[
        bool, typer.Option("--clear", help="Go back to the dev sets, or to the whole pool.")
    ] = False,
    json: Json = False,
) -> None:
    """Show or set the text that purchases aim at. By default it is the dev sets that you added.

    Example: corpusal aim leaflets.txt
    """
    project, numbers = open_project(), split_names(topics)
    is_given = bool(files) or where is not None or topics is not None
    if not all(number.isdecimal() for number in numbers):
        raise UsageError(f"--topics takes numbers with commas between, not {topics!r}.")
    if clear and is_given:
        raise UsageError("Give either an aim or --clear.")
    if is_given:
        info = project.aim(files or (), where=where, topics=map(int, numbers))
    else:
        info = project.clear_aim() if clear else project.status().aim
    if json:
        say_json(info)
    else:
        say(f"Aim: {info.description}.")


def topics(
    batch: Annotated[
        int | None, typer.Option(help="The batch to set beside them.", show_default="the latest")
    ] = None,
    examples: Annotated[int, typer.Option(min=0, max=3, help="Sentences for each topic.")] = 1,
    json: Json = False,
) -> None:
    """Show what the pool holds, as topics, beside the labeled text, the aim and a batch."""
    found = open_project().topics(batch=batch)
    if json:
        say_json(found)
        return
    shares = [
        name for name in ("pool", "labeled", "aim", "batch") if any(getattr(t, name) for t in found)
    ]
    rows = [
        (
            each.topic,
            *(percent(getattr(each, name)) for name in shares),
            "\n".join([", ".join(each.words), *(f"“{e}”" for e in each.examples[:examples])]),
        )
        for each in found
    ]
    say_table(("topic", *shares, "telling words"), rows, right=shares)
    tell("Shares are of words. To buy from some topics only: `corpusal aim --topics 2,5`.")
