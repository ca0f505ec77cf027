"""The commands on a project as a whole."""

from pathlib import Path
from typing import Annotated

import typer

from corpusal.cli.batches import describe_batch
from corpusal.cli.languages import say_languages
from corpusal.cli.options import Force, Json, open_project, project_folder
from corpusal.cli.orders import describe_order
from corpusal.cli.output import say, say_json, say_table, tell
from corpusal.errors import UsageError
from corpusal.text.display import counted, money

Condition = Annotated[str | None, typer.Option(metavar="SQL", help="A condition on `sentences`.")]


def init(
    source: Annotated[str, typer.Option(help="Language to translate from, such as en.")],
    target: Annotated[str, typer.Option(help="To translate into: pt-BR, or fr,es,de.")],
    folder: Annotated[Path, typer.Argument(metavar="[DIR]", help="Where to make it.")] = Path(),
    rate: Annotated[str | None, typer.Option(help="Price of one source word.")] = None,
    budget: Annotated[str | None, typer.Option(help="The most to spend on all batches.")] = None,
    currency: Annotated[str, typer.Option(help="Shown beside sums.")] = "",
    json: Json = False,
) -> None:
    """Make a project.

    Example: corpusal init manuals --source en --target es --rate 0.12
    """
    from corpusal.project import Project

    home = (project_folder.get() or Path()) / folder
    project = Project.create(
        home, source=source, target=target, rate=rate, budget=budget, currency=currency
    )
    if json:
        say_json(project.status() if project.target else project.languages())
        return
    say(f"Made a project for {source} → {', '.join(project.targets)} in {project.folder}.")
    tell("Next, in that folder: `corpusal add labeled FILE` and `corpusal add pool FILE`.")


def status(json: Json = False) -> None:
    """Show sizes, spending, open batches and the next step."""
    project = open_project()
    if project.target is None:
        if json:
            say_json(project.languages())
        else:
            say(f"{project.folder}: {project.settings.source} → {', '.join(project.targets)}", "")
            say_languages(project.languages(), project.settings)
        return
    now = project.status()
    if json:
        say_json(now)
        return
    say(f"{now.folder}: {now.source} → {now.target}", "")
    for name in ("labeled", "pending", "pool", "excluded"):
        size = getattr(now, name)
        say(f"{name:<9} {size.sentences:>12,} sentences {size.words:>14,} words")
    say(*(f"{'':<9} {count:>12,} {flag}" for flag, count in now.flags.items()))
    for held in now.sets:
        say(f"{held.kind:<9} {held.sentences:>12,} lines in {held.name}")
    spending = f"Bought {counted(now.words_bought, 'word')}"
    if now.spent is not None:
        spending += f" for {money(now.spent, now.currency)}"
    if now.words_out:
        spending += f"; {counted(now.words_out, 'word')} more are ordered"
        spending += f", for {money(now.committed, now.currency)} in all" * bool(now.committed)
    if now.committed_elsewhere:
        spending += f"; the other languages take {money(now.committed_elsewhere, now.currency)}"
    if now.budget is not None:
        spending += f", of a budget of {money(now.budget, now.currency)}"
    say("", f"{spending}.", *(describe_batch(batch, now.currency) for batch in now.open_batches))
    say(*(describe_order(order, now.currency) for order in now.overdue))
    if now.unpriced_words and now.spent is not None:
        say(f"No sum has the {counted(now.unpriced_words, 'word')} that were ordered at no rate.")
    if now.held:
        say(f"{counted(now.held, 'returned row')} held, so neither billed nor trained on.")
    aim = "not set" if now.aim_question else now.aim.description
    say(f"Aim: {aim}.", f"Next: {now.next_step}")
    if now.next_step.reason:
        say(f"Why: {now.next_step.reason}.")


def trust(
    revoke: Annotated[bool, typer.Option("--revoke", help="Stop trusting it.")] = False,
) -> None:
    """Let a project that you did not make here use the programs and servers that it names."""
    project = open_project()
    commands = project.blocked_commands()
    project.trust(revoke=revoke)
    when = "no longer" if revoke else "now"
    say(f"{project.folder} may {when} use the programs and servers that it names.")
    say(*(f"    {command}" for command in commands if not revoke))


def history(json: Json = False) -> None:
    """List what has been done to the project."""
    actions = open_project().history()
    if json:
        say_json(actions)
        return
    rows = [(a.id, a.created_at, a.kind, a.summary + " (undone)" * a.undone) for a in actions]
    say_table(("id", "time (UTC)", "action", "what"), rows)


def undo(
    action: Annotated[
        int | None,
        typer.Argument(metavar="[ID]", help="From `history`.", show_default="the latest"),
    ] = None,
    json: Json = False,
) -> None:
    """Revert an add, a holdout or, by its id, an import; or say what depends on it."""
    undone = open_project().undo(action)
    if json:
        say_json(undone)
    else:
        say(f"Undid action {undone.id}, {undone.kind} {undone.summary}.")


def exclude(
    where: Condition = None,
    personal: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="It is about people: hold back each line in doubt."),
    ] = None,
    reason: Annotated[str, typer.Option(help="Shown as the flag.")] = "excluded by hand",
    json: Json = False,
) -> None:
    """Keep sentences out of batches and training, until restored. Drafts are refilled.

    Example: corpusal exclude --where "words > 80 AND state = 'pool'"
    """
    if personal is not None and where is None:
        _say_count("Excluded", open_project().set_personal(personal), json)
    elif where is not None and personal is None:
        _say_count("Excluded", open_project().exclude(where, reason=reason), json)
    else:
        raise UsageError("Give either --where or --personal.")


def restore(
    where: Condition = None,
    not_personal: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="It is not about people: its names may go out."),
    ] = None,
    json: Json = False,
) -> None:
    """Clear the flags of excluded, rejected, junk or private sentences.

    Example: corpusal restore --where "flag = 'too long'"
    """
    if not_personal is not None and where is None:
        _say_count("Restored", open_project().set_personal(not_personal, False), json)
    elif where is not None and not_personal is None:
        _say_count("Restored", open_project().restore(where), json)
    else:
        raise UsageError("Give either --where or --not-personal.")


def mask(
    where: Annotated[
        str, typer.Option(metavar="SQL", help="A condition on `sentences`.", show_default="all")
    ] = "true",
    model: Annotated[
        str | None,
        typer.Option(metavar="NAME|FOLDER", help="A named-entity model, to find further names."),
    ] = None,
    json: Json = False,
) -> None:
    """Offer private sentences for translation with placeholders, such as {NAME}, for their values.

    Example: corpusal mask --where "origin = 'tickets.csv'"
    """
    _say_count("Masked", open_project().mask(where, model=model), json)


def remove(
    origin: Annotated[str, typer.Option(metavar="FILE", help="A file or folder that was added.")],
    with_translations: Annotated[
        bool, typer.Option("--with-translations", help="Also delete what was bought or ranked.")
    ] = False,
    json: Json = False,
) -> None:
    """Delete a file's text from the project for good. This cannot be undone.

    Example: corpusal remove --origin old-client.tmx
    """
    project = open_project()
    removed = project.remove(origin, with_translations=with_translations)
    if json:
        held = [each.still_held for each in project.removals() if each.origin == origin]
        say_json({"removed": removed, "still_held": held[-1] if held else ()})
    else:
        _say_count("Removed", removed, json)


def snapshot(
    output: Annotated[Path, typer.Argument(metavar="OUT.duckdb")],
    force: Force = False,
    json: Json = False,
) -> None:
    """Copy the database, for notebooks and SQL clients that stay open. DuckDB 1.1 reads it."""
    path = open_project().snapshot(output, force=force)
    if json:
        say_json({"file": path})
    else:
        say(f"Wrote {path}.")


def _say_count(verb: str, sentences: int, json: bool) -> None:
    if json:
        say_json({verb.lower(): sentences})
    else:
        say(f"{verb} {counted(sentences, 'sentence')}.")
