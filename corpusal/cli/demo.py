"""`corpusal demo`: a script of real commands, each shown as a user would type it."""

import io
import shlex
import sys
from contextlib import ExitStack, chdir, redirect_stderr, redirect_stdout
from contextvars import Context
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import typer

from corpusal.cli.options import project_folder
from corpusal.cli.output import say
from corpusal.errors import UsageError
from corpusal.text.display import printable

_BATCH_ROWS = 5


def demo(
    context: typer.Context,
    folder: Annotated[
        Path | None,
        typer.Argument(metavar="[DIR]", help="A new folder.", show_default="corpusal-demo"),
    ] = None,
    data: Annotated[
        tuple[Path, Path] | None,
        typer.Option(metavar="SRC TGT", help="Two aligned files, in place of the built-in sample."),
    ] = None,
    source: Annotated[
        str | None, typer.Option(help="Their first language.", show_default="from the file's name")
    ] = None,
    target: Annotated[str | None, typer.Option(help="Their second.")] = None,
    no_train: Annotated[
        bool, typer.Option("--no-train", help="Train no models: seconds instead of minutes.")
    ] = False,
    files_only: Annotated[
        bool, typer.Option("--files-only", help="Only write the sample's files, for the tutorials.")
    ] = False,
) -> None:
    """See the whole loop, offline, and get a project to explore.

    Example: corpusal demo --no-train --data train.en train.fr
    """
    from corpusal.demo import preparation as stage

    home = stage.choose_folder(project_folder.get() or Path(), folder)
    if files_only:
        if data or source or target:
            raise UsageError("--files-only writes the built-in sample, which is English-Spanish.")
        say(f"Wrote the synthetic sample to {home}:", *stage.write_tutorial_files(home))
        return
    corpus = stage.prepare_corpus(home, data, source, target)
    train = not no_train and stage.can_train()
    with chdir(home):
        show = _Show(context)
        if data is None:
            say(
                "This demo runs on a synthetic English-Spanish sample, generated from a small",
                "grammar. Its scores say nothing about real text: for that, add --data SRC TGT.",
                "A team wants health text translated. Only an eighth of its pool is on health; the",
                "rest is other trades' text, templated mail, logs and lines in the wrong language.",
                "The mail's names are made up, so the demo releases it from the privacy screen.",
            )
        show.step(
            "Make a project and add the text. The pool's translations stay hidden.",
            f"init --source {corpus.source} --target {corpus.target} --rate 0.10 --currency EUR",
            *corpus.additions,
            quietly=True,
        )
        stage.set_small_engine(home)
        words = corpus.words_a_round
        show.step(
            "Choose a batch. With no flag it aims at text like the dev set.",
            f"select --words {words}",
            f"batch show --limit {_BATCH_ROWS}",
        )
        strategies = (
            "random,coverage:aim=false,coverage" if data is None else "random,coverage,dwds"
        )
        show.step(
            "Which way of choosing covers the test set for the fewest words?",
            f"simulate --strategies {strategies} --words {words} --rounds 4 --no-train"
            " --name coverage",
        )
        if train:
            show.step(
                "And in translation quality? This trains tiny models, for a few minutes.",
                f"simulate --strategies random,coverage --words {words} --rounds {stage.ROUNDS}"
                " --name quality",
            )
            say("With one seed and models this small, a point or two of BLEU is luck.")
        show.step("Draw the curves.", "report")
        show.step(
            "Send the batch out and take it back. The hidden references play the translator.",
            "export -o batch-1.xlsx",
            "batch fill -o batch-1-translated.xlsx",
            "import batch-1-translated.xlsx",
        )
        show.step(
            "Ask again. This batch is left open for you.", f"select --words {words}", "status"
        )
    _say_what_next(home, words, train)


@dataclass(frozen=True)
class _Show:
    context: typer.Context

    def step(self, comment: str, *commands: str, quietly: bool = False) -> None:
        typer.secho(f"\n# {comment}", fg="green")
        for command in commands:
            typer.secho(f"$ corpusal {printable(command)}", bold=True)
            program = self.context.find_root().command
            # A fresh context, as in a process of its own: else two sets of bars would report.
            hidden = io.StringIO()
            with ExitStack() as stack:
                if quietly:
                    stack.enter_context(redirect_stdout(hidden))
                    stack.enter_context(redirect_stderr(hidden))
                status = Context().run(
                    program.main, shlex.split(command), "corpusal", standalone_mode=False
                )
            sys.stdout.flush()
            if status:
                sys.stderr.write(hidden.getvalue())
                raise typer.Exit(status)


def _say_what_next(home: Path, words: int, trained: bool) -> None:
    page = Path("reports", "quality" if trained else "coverage", "report.html")
    steps = [
        "corpusal tui",
        "corpusal batch fill -o batch-2.tsv && corpusal import batch-2.tsv",
        "corpusal sql \"SELECT source, score FROM selections WHERE experiment = 'live' LIMIT 5\"",
        f"corpusal iterate --strategy lc --words {words}",
    ]
    if not trained:
        steps.insert(3, "corpusal setup    # once, for training models")
    say("", f"The curves are in {home / page}. To try next:", "")
    say(*(f"  {step}" for step in (f"cd {shlex.quote(str(home))}", *steps)))
