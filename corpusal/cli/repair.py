"""The commands for a damaged project. They work where it does not open."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from corpusal.cli.options import Json, project_folder
from corpusal.cli.output import say, say_json, tell
from corpusal.text.display import counted

if TYPE_CHECKING:
    from corpusal.project.repair import Checked


def check(json: Json = False) -> None:
    """Read all that is stored, and verify the ledger, its second copy and the n-gram counts."""
    from corpusal.project.repair import check_folder

    checked = check_folder(_folder())
    if json:
        say_json(checked)
    elif checked.is_sound:
        say(f"The project is sound: {_contents(checked)}.")
        _say_files(checked)
    else:
        _say_list("The project is damaged:", checked.problems)
        tell("Run `corpusal recover`. It keeps the damaged files, and says what is lost.")
    if not checked.is_sound:
        raise typer.Exit(1)


def recover(
    without_lost_files: Annotated[
        bool, typer.Option("--without-lost-files", help="Go on without adding them again.")
    ] = False,
    json: Json = False,
) -> None:
    """Bring a damaged project back, with its orders and paid translations."""
    from corpusal.project import Project

    done = Project.recover(_folder(), without_lost_files=without_lost_files)
    if json:
        say_json(done)
    elif done.before.is_sound:
        is_same = done.before == done.after
        say(
            "The project is sound, so nothing was changed."
            if is_same
            else "The lost files are given up."
        )
        _say_files(done.after)
    else:
        _say_list("Found:", done.before.problems)
        if done.after.is_sound:
            say(f"Recovered: {_contents(done.after)}.")
        _say_list("Still wrong:", done.after.problems)
        _say_list("Lost:", done.lost)
        _say_files(done.after)
        if done.after.is_sound and not done.lost and not done.after.add_again:
            say("Nothing was lost.")
        if done.kept_aside is not None:
            say(f"The damaged files are in {done.kept_aside}.")
    if not done.after.is_sound:
        raise typer.Exit(1)


def _folder() -> Path:
    from corpusal.project.folder import find_folder

    named = project_folder.get()
    return find_folder(Path.cwd()) if named is None else named.expanduser().resolve()


def _contents(checked: Checked) -> str:
    sizes = {"sentence": checked.sentences, "order": checked.orders}
    sizes["paid translation"] = checked.paid_translations
    return ", ".join(counted(size or 0, noun) for noun, size in sizes.items())


def _say_files(checked: Checked) -> None:
    commands = tuple(map(str, checked.add_again))
    _say_list("Some text is lost. Add it again, with the options that you used:", commands)


def _say_list(title: str, lines: tuple[str, ...]) -> None:
    if lines:
        say(title, *(f"  {line}" for line in lines))
