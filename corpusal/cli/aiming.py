"""`corpusal aim` and `corpusal topics`."""

from pathlib import Path
from typing import Annotated

import typer

from corpusal.cli.options import Json, open_project
from corpusal.cli.output import say, say_json, say_table, tell
from corpusal.corpus.records import PoolFile
from corpusal.errors import UsageError
from corpusal.ledger.question import with_choices
from corpusal.options import split_names
from corpusal.text.display import money, percent

_FILES_SHOWN = 20  # with the question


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
    origins: Annotated[
        str | None,
        typer.Option(
            "--files", metavar="NAMES", help='Or files of the pool: "70% ui/*, 30% help, no news".'
        ),
    ] = None,
    labeled: Annotated[
        bool, typer.Option("--labeled", help="Or text like the labeled text that you added.")
    ] = False,
    pool: Annotated[bool, typer.Option("--pool", help="Or the pool as it is.")] = False,
    clear: Annotated[
        bool, typer.Option("--clear", help="Forget it, and go back to any dev sets.")
    ] = False,
    json: Json = False,
) -> None:
    """Show or set the text that purchases aim at. By default it is the dev sets that you added.

    Example: corpusal aim leaflets.txt
    """
    project, numbers = open_project(), split_names(topics)
    is_given = bool(files) or labeled or pool or {where, topics, origins} != {None}
    if not all(number.isdecimal() for number in numbers):
        raise UsageError(f"--topics takes numbers with commas between, not {topics!r}.")
    if clear and is_given:
        raise UsageError("Give either an aim or --clear.")
    if is_given:
        project.aim(
            files or (),
            where=where,
            topics=map(int, numbers),
            origins=origins,
            labeled=labeled,
            pool=pool,
        )
    elif clear:
        project.clear_aim()
    status = project.in_language(project.settings.target).status()
    if json:
        say_json(status.aim)
    elif status.aim_question:
        _say_files(project.pool_files()[:_FILES_SHOWN], status.currency)
        say("", with_choices(status.aim_question))
    else:
        say(f"Aim: {status.aim.description}.")


def topics(
    batch: Annotated[
        int | None, typer.Option(help="The batch to set beside them.", show_default="the latest")
    ] = None,
    examples: Annotated[int, typer.Option(min=0, max=3, help="Sentences for each topic.")] = 1,
    files: Annotated[
        bool, typer.Option("--files", help="By file, with the cost to finish each.")
    ] = False,
    json: Json = False,
) -> None:
    """Show what the pool holds, by topic or by file, beside the labeled text and a batch."""
    project = open_project()
    if project.target is None:
        tell(f"What is labeled, translated or in a batch is of {project.targets[0]}; see --target.")
    if files and json:
        say_json(project.pool_files(batch=batch))
        return
    if files:
        _say_files(project.pool_files(batch=batch), project.settings.currency)
        tell('To buy from some files only: `corpusal aim --files "70% A, 30% B"`.')
        return
    found = project.topics(batch=batch)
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


def _say_files(files: list[PoolFile], currency: str) -> None:
    columns = {
        "file": [each.origin for each in files],
        "words": [f"{each.words:,}" for each in files],
        "translated": [percent(each.translated) for each in files],
        "words to buy": [f"{each.words_left:,}" for each in files],
        "cost to finish": [money(each.cost_to_finish, currency) for each in files],
        "of the batch": ["" if each.batch is None else percent(each.batch) for each in files],
    }
    shown = {name: cells for name, cells in columns.items() if any(cells) or not files}
    say_table(list(shown), zip(*shown.values(), strict=True), right=list(columns)[1:])
