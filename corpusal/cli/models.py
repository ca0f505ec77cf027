"""`corpusal train`, `evaluate`, `translate`, `iterate` and `model`."""

import sys
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

import typer

from corpusal.cli import options as shared
from corpusal.cli.batches import describe_aim, describe_batch
from corpusal.cli.options import open_project, with_options
from corpusal.cli.output import say, say_json, say_table, say_text, tell
from corpusal.errors import UsageError
from corpusal.metrics import Score, label_of, places_for
from corpusal.models.records import Evaluation
from corpusal.options import IterateOptions, TrainOptions
from corpusal.store.models import ModelInfo
from corpusal.text.display import counted

app = typer.Typer(help="List, choose and export trained models.", no_args_is_help=True)

_EXAMPLE = 160  # characters shown of a line that fails
_FAILING = "failing"  # the share of lines that fail a check

ModelNumber = Annotated[
    int | None, typer.Option("--model", help="From `model list`.", show_default="the one in use")
]
TestSets = Annotated[
    list[str] | None,
    typer.Option(
        "--test-set", metavar="NAME", help="A test or dev set; repeat it.", show_default="all tests"
    ),
]


@with_options(TrainOptions)
def train(options: dict[str, Any], json: shared.Json = False) -> None:
    """Train a model on the labeled pairs. Run it again to resume after an interruption.

    Example: corpusal train --preset tiny
    """
    info = open_project().run_job("train", **options)
    if json:
        say_json(info)
        return
    say(_describe(info))
    tell("Next: `corpusal evaluate`.")


def evaluate(
    model: ModelNumber = None,
    every: Annotated[bool, typer.Option("--all", help="Every earlier model too.")] = False,
    experiment: Annotated[
        str | None, typer.Option(help="Every model of this simulation or arm.")
    ] = None,
    test_sets: TestSets = None,
    baseline: Annotated[
        int | None, typer.Option(metavar="MODEL", help="Test the difference from this model.")
    ] = None,
    hypotheses: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Score a test set's translations made elsewhere."),
    ] = None,
    system: Annotated[
        str | None, typer.Option(help="What made those, for the curves.", show_default="outside")
    ] = None,
    scores: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Record a score for each test sentence.")
    ] = None,
    metric: Annotated[str | None, typer.Option(help="Their metric, such as comet.")] = None,
    lower_is_better: Annotated[
        bool | None,
        typer.Option("--lower-is-better/--higher-is-better", help="By that metric; say it once."),
    ] = None,
    cluster: shared.Cluster = None,
    json: shared.Json = False,
) -> None:
    """Measure BLEU, chrF, TER, BEER and your own metrics on the test sets, with 95% intervals.

    Example: corpusal evaluate --all --test-set medical
    """
    project = open_project()
    test_set = test_sets[0] if test_sets else None
    if (scores is None) != (metric is None) or (lower_is_better and not scores):
        raise UsageError("--scores and --metric go together, as in --scores FILE --metric comet.")
    if scores and metric:
        if every or experiment or len(test_sets or []) > 1:
            raise UsageError("--scores are of one model or system, on one test set.")
        evaluations = [
            project.evaluate_scores(
                scores,
                metric=metric,
                lower_is_better=lower_is_better,
                test_set=test_set,
                model=model,
                system=system,
                hypotheses=hypotheses,
                baseline=baseline,
            )
        ]
    elif hypotheses is None:
        evaluations = project.run_job(
            "evaluate",
            model=model,
            experiment=experiment or ("live" if every else None),
            test_sets=test_sets,
            baseline=baseline,
            cluster=cluster,
        )
    elif model is not None or every or experiment or len(test_sets or []) > 1:
        raise UsageError("--hypotheses is the output for one test set, and takes no model.")
    else:
        evaluations = [
            project.evaluate_hypotheses(
                hypotheses,
                test_set=test_set,
                system="outside" if system is None else system,
                baseline=baseline,
            )
        ]
    if json:
        say_json(evaluations)
    else:
        _say_evaluations(evaluations)


def translate(
    file: Annotated[Path, typer.Argument(help="One sentence a line; - for standard input.")],
    output: Annotated[
        Path | None, typer.Option("-o", "--output", help="Where to.", show_default="the screen")
    ] = None,
    model: ModelNumber = None,
    oov_expert: Annotated[
        bool, typer.Option("--oov-expert", help="Replace unknown words; see `corpusal oov`.")
    ] = False,
    identity: Annotated[
        bool,
        typer.Option("--identity/--no-identity", help="Whether the expert may keep such a word."),
    ] = True,
    encoding: Annotated[str | None, typer.Option(help="Of the input, such as cp1251.")] = None,
    force: shared.Force = False,
    cluster: shared.Cluster = None,
) -> None:
    """Translate a file line by line.

    Example: corpusal translate manual.en -o manual.es
    """
    project = open_project()
    with TemporaryDirectory() as folder:
        if str(file) == "-":  # so that it is read exactly as a file is
            (file := Path(folder, "stdin")).write_bytes(sys.stdin.buffer.read())
        translations = project.translate_file(
            file,
            output,
            model=model,
            oov_expert=oov_expert,
            identity=identity,
            encoding=encoding,
            force=force,
            cluster=cluster,
        )
    if output is not None:
        say(f"Wrote {counted(len(translations), 'line')} to {output}.")
    else:
        say_text(translations)


@with_options(IterateOptions)
def iterate(options: dict[str, Any], json: shared.Json = False) -> None:
    """One round: train if the labeled pairs have changed, evaluate, and open the next batch.

    Example: corpusal iterate --strategy rttl --shortlist 100000 --words 50000
    """
    project = open_project()
    done = project.run_job("iterate", **options)
    if json:
        say_json(done)
        return
    if done.model is not None:
        say(_describe(done.model))
    if done.evaluations:
        _say_evaluations(done.evaluations)
    say(describe_batch(done.batch, project.settings.currency), describe_aim(done.batch))
    tell(f"Next: `corpusal export -o batch-{done.batch.batch}.xlsx`.")


@app.command("list")
def list_models(
    experiment: Annotated[str, typer.Option(help="A simulation or one of its arms.")] = "live",
    every: Annotated[bool, typer.Option("--all", help="Those of every experiment.")] = False,
    json: shared.Json = False,
) -> None:
    """List the models."""
    infos = open_project().models(experiment=None if every else experiment)
    if json:
        say_json(infos)
    elif not infos:
        say("There is no model yet. `corpusal train` makes one; add --base for a pretrained one.")
    else:
        headers = (
            "model",
            "",
            "experiment",
            "iteration",
            "engine",
            "pairs",
            "words bought",
            "folder",
        )
        rows = [
            (m.model, "in use" * m.in_use, m.experiment, m.iteration, _engine(m), m.pairs,
             m.words_bought, m.folder)
            for m in infos
        ]  # fmt: skip
        say_table(headers, rows)


@app.command()
def use(
    model: Annotated[int, typer.Argument(help="From `model list`.")], json: shared.Json = False
) -> None:
    """Translate and select with this model, until another is trained."""
    info = open_project().use_model(model)
    if json:
        say_json(info)
    else:
        say(f"Now in use: {_describe(info)}")


@app.command()
def export(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new folder.")],
    model: ModelNumber = None,
    reverse: Annotated[bool, typer.Option("--reverse", help="Its reverse instead.")] = False,
) -> None:
    """Copy a model, with its BPE or as a LoRA adapter, for use without corpusal."""
    say(f"Wrote {open_project().export_model(folder, model=model, reverse=reverse)}.")


def _engine(info: ModelInfo) -> str:
    return f"{info.engine} {info.settings.get('preset', '')}".strip()


def _describe(info: ModelInfo) -> str:
    facts = [counted(info.pairs, "pair"), f"{counted(info.words_bought, 'word')} bought"]
    if "updates" in info.figures:
        facts.append(counted(int(info.figures["updates"]), "update"))
    if info.figures.get("terms"):
        facts.append(counted(int(info.figures["terms"]), "term"))
    if "dev_loss" in info.figures:
        facts.append(f"dev loss {info.figures['dev_loss']:.2f}")
    if info.reverse_folder:
        facts.append("with its reverse")
    return f"Model {info.model} ({_engine(info)}): {', '.join(facts)}"


def _say_evaluations(evaluations: Sequence[Evaluation]) -> None:
    bought = {
        (m.experiment, m.model): m.words_bought for m in open_project().models(experiment=None)
    }

    def cell(metric: str, score: Score | None) -> str:
        if score is None:
            return ""
        p = "" if score.p_value is None else f" p={score.p_value:.3f}"
        places = places_for(metric, score.value, 2)
        return f"{score.value:.{places}f} ±{(score.high - score.low) / 2:.{places}f}{p}"

    metrics = list(dict.fromkeys(metric for each in evaluations for metric in each.scores))
    labels = list(map(label_of, metrics))
    arms = any(each.experiment != "live" for each in evaluations)
    leaks = any(each.trained_on for each in evaluations)
    rows = [
        (each.test_set, *[each.experiment] * arms, each.model,
         f"{bought[each.experiment, each.model]:,}",
         *(cell(name, each.scores.get(name)) for name in metrics), _failing(each),
         *[_leak(each)] * leaks)
        for each in evaluations
    ]  # fmt: skip
    say_table(
        ("test set", *["arm"] * arms, "model", "words bought", *labels, _FAILING, *[""] * leaks),
        rows,
        right=["words bought", *labels, _FAILING],
    )
    for last in {each.test_set: each for each in evaluations}.values():
        _say_checks(last)


def _failing(evaluation: Evaluation) -> str:
    rate = evaluation.checks and evaluation.checks.failed
    return f"{rate.failed / rate.lines:.1%}" if rate else ""


def _say_checks(evaluation: Evaluation) -> None:
    if (checks := evaluation.checks) is None or not checks.failed.failed:
        return
    say("", f"Lines of {evaluation.test_set} on which model {evaluation.model} fails a check:")
    say(*(f"  {check}: {rate}" for check, rate in checks.rates.items()))
    for line in checks.worst:
        say(f"Line {line.position}: {line.problem}")
        for text in (line.source, line.translation):
            say(f"  {text[:_EXAMPLE]}{' …' * (len(text) > _EXAMPLE)}")


def _leak(evaluation: Evaluation) -> str:
    lines = evaluation.trained_on
    return f"not valid: trained on {counted(lines, 'line')} of it" if lines else ""
