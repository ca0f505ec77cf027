"""`corpusal add` and `corpusal holdout`."""

import shlex
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer

from corpusal.cli.options import Json, Seed, open_project, with_layout, with_options
from corpusal.cli.output import say, say_json, tell
from corpusal.corpus.records import Added, Addition, Skipped
from corpusal.options import CorpusOptions, LabeledOptions, PoolOptions, SetOptions
from corpusal.text.display import counted, in_language

_PRIVATE = "private: "

app = typer.Typer(help="Add text to the project.", no_args_is_help=True)

File = Annotated[Path, typer.Argument(help="The source side, or one bilingual file.")]
TargetFile = Annotated[Path | None, typer.Argument(help="The target side, line by line.")]
Size = Annotated[str, typer.Option(metavar="N|P%", help="Lines, or a share of all lines.")]


@app.command()
@with_layout
@with_options(PoolOptions)
def pool(
    file: Annotated[Path, typer.Argument(help="A file, a folder, or a glob in quotes.")],
    target_file: Annotated[
        Path | None, typer.Argument(help="Translations, kept hidden for simulations.")
    ] = None,
    options: Any = None,
    json: Json = False,
    layout: Any = None,
) -> None:
    """Add text to choose from. What the file has translated already becomes labeled text.

    Example: corpusal add pool 'crawl/*.txt.gz' --split-sentences
    """
    _report(open_project().add_pool(file, target_file, layout=layout, **options), json)


@app.command()
@with_layout
@with_options(LabeledOptions)
def labeled(
    file: File,
    target_file: TargetFile = None,
    options: Any = None,
    json: Json = False,
    layout: Any = None,
) -> None:
    """Add translations that you already own.

    Example: corpusal add labeled memory.tmx
    """
    _report(open_project().add_labeled(file, target_file, layout=layout, **options), json)


@app.command()
@with_layout
@with_options(SetOptions)
def dev(
    file: File,
    target_file: TargetFile = None,
    options: Any = None,
    json: Json = False,
    layout: Any = None,
) -> None:
    """Add a dev set, which tells training when to stop.

    Example: corpusal add dev val.en val.es
    """
    _report(open_project().add_dev(file, target_file, layout=layout, **options), json)


@app.command()
@with_layout
@with_options(SetOptions)
def test(
    file: File,
    target_file: TargetFile = None,
    options: Any = None,
    json: Json = False,
    layout: Any = None,
) -> None:
    """Add a test set. Its text is never bought or trained on.

    Example: corpusal add test news.en news.es --name news
    """
    _report(open_project().add_test(file, target_file, layout=layout, **options), json)


@app.command()
@with_layout
@with_options(CorpusOptions)
def corpus(
    file: File,
    target_file: TargetFile = None,
    options: Any = None,
    json: Json = False,
    layout: Any = None,
) -> None:
    """Split one parallel corpus into labeled, pool, dev and test, with no leakage.

    Example: corpusal add corpus all.en all.es --labeled 10% --pool 45% --dev 1000 --test 1000
    """
    _report(open_project().add_corpus(file, target_file, layout=layout, **options), json)


@app.command()
@with_layout
def glossary(
    file: Annotated[Path, typer.Argument(help="A table of terms and translations, or TBX.")],
    json: Json = False,
    layout: Any = None,
) -> None:
    """Add terms. Exports give those of each row, and imports report the missing ones.

    Example: corpusal add glossary terms.tbx
    """
    _report(open_project().add_glossary(file, layout=layout), json)


@app.command()
def language(
    target: Annotated[str, typer.Argument(metavar="LANG", help="Such as de or pt-BR.")],
    rate: Annotated[
        str | None, typer.Option(help="Its price of a word.", show_default="the project's")
    ] = None,
    weight: Annotated[
        str | None, typer.Option(help="How much it counts in a split budget.", show_default="1")
    ] = None,
) -> None:
    """Add a target language. It shares the pool, the aim and the budget with the others.

    Example: corpusal add language de --rate 0.14
    """
    project = open_project()
    project.add_language(target, rate=rate, weight=weight)
    say(f"The project now translates into {', '.join(project.targets)}.")
    tell(f"Commands on one language now name it, as in `corpusal --target {target} status`.")


def holdout(dev: Size = "0", test: Size = "0", seed: Seed = 0, json: Json = False) -> None:
    """Take dev and test sets out of the labeled pairs.

    Example: corpusal holdout --dev 500 --test 1000
    """
    sets = open_project().holdout(dev=dev, test=test, seed=seed)
    if json:
        say_json(sets)
    else:
        say(*(f"Held out {counted(s.sentences, 'pair')} as {s.name}." for s in sets))


def merged_flags(flags: Mapping[str, int]) -> dict[str, int]:
    """With one line for personal data, which comes in many combinations of kinds."""
    private = {flag: count for flag, count in flags.items() if flag.startswith(_PRIVATE)}
    kinds = dict.fromkeys(k for flag in private for k in flag.removeprefix(_PRIVATE).split(", "))
    merged = Counter({flag: count for flag, count in flags.items() if flag not in private})
    merged[_PRIVATE + ", ".join(kinds)] = sum(private.values())
    return dict((+merged).most_common())


def say_skipped(skipped: Iterable[Skipped]) -> None:
    for skip in skipped:
        lines = ", ".join(map(str, skip.lines)) + (" …" if skip.count > len(skip.lines) else "")
        say(f"  {skip.count:,} skipped, {skip.reason}: line{'s' * (skip.count > 1)} {lines}")


def _report(addition: Addition, json: bool) -> None:
    if json:
        totals = {"read": addition.read, "kept": addition.kept, "new": addition.new}
        say_json({**totals, "skipped": addition.read - addition.kept, **asdict(addition)})
        return
    for file in addition.files:
        name = in_language(file.origin, file.language)
        if file.already_added is not None:
            say(f"{name}: already added (action {file.already_added}); nothing changed.")
            continue
        skipped = file.read - file.kept
        say(f"{name}: read {file.read:,} = kept {file.kept:,} + skipped {skipped:,}")
        say_skipped(file.skipped)
        if file.replaces:
            say(f"  It replaces the earlier {' and '.join(file.replaces)}. Paid work stays.")
        if len(file.parts) > 1:
            say("  lines: " + ", ".join(f"{n:,} {part}" for part, n in file.parts.items()))
        if "glossary" in file.parts:
            say(f"  {counted(file.new, 'new term')}")
        if file.states:
            distinct = counted(sum(file.states.values()), "distinct sentence")
            states = ", ".join(f"{n:,} {state}" for state, n in file.states.items())
            say(f"  {distinct} ({file.new:,} new): {states}")
        say(*(f"  {n:,} excluded: {flag}" for flag, n in merged_flags(file.flags).items()))
        if file.personal_lines:
            say(f"  {file.about_people}")
    _tell_way_back([file for file in addition.files if file.states])


def _tell_way_back(files: list[Added]) -> None:
    if personal := [file for file in files if file.personal_lines]:
        name = shlex.quote(personal[0].origin) if len(personal) == 1 else "FILE"
        tell(
            "  Lines that may hold a name or a value are held back; `corpusal mask` offers them"
            f" with placeholders.\n  If it is not about people: `corpusal restore --not-personal"
            f" {name}`."
        )
    elif any({"labeled", "pool"} & {*file.parts} for file in files):  # no vendor sees a test set
        name = shlex.quote(files[0].origin) if len(files) == 1 else "FILE"
        tell(f"  Not taken for text about people. If it is: `corpusal exclude --personal {name}`.")
