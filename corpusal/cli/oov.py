"""`corpusal oov`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from corpusal.cli import options as shared
from corpusal.cli.options import Force, open_project, with_layout
from corpusal.cli.output import say, say_json, say_table, tell
from corpusal.oov.records import FEATURES, SIMULATED, Weights
from corpusal.text.display import counted

app = typer.Typer(
    no_args_is_help=True,
    help="Replace words that the model never saw, as people's rankings have taught.",
)

Ranker = Annotated[str | None, typer.Option(metavar="NAME", help="Who ranks.")]
BatchSize = Annotated[int, typer.Option(min=1, help="Sentences in a batch.")]

_GROUPS = {"system": "system", "ablation": "ablation", "round": "the expert by round"}


@app.command("list")
def list_words(
    limit: Annotated[
        int | None, typer.Option(min=1, help="The most to show.", show_default="50; all in JSON")
    ] = None,
    json: shared.Json = False,
) -> None:
    """List the pool's unknown words, commonest first. Names and numbers are left out."""
    words = open_project().oov_words()
    if json:
        say_json(words.head(limit or words.height))
        return
    if words.height:
        say_table(words.columns, words.head(limit or 50).iter_rows())
    total = counted(int(words["count"].sum()), "time")
    tell(f"The pool has {counted(words.height, 'unknown word')}, {total} in all.")


@app.command()
def candidates(
    sentence: str,
    translate: Annotated[
        bool, typer.Option("--translate", help="Also translate each, which needs a model.")
    ] = False,
    json: shared.Json = False,
) -> None:
    """Show the replacements for a sentence's unknown words, with their features.

    Example: corpusal oov candidates "A mutt chases a ball."
    """
    found = open_project().oov_candidates(sentence, translate=translate)
    if not found:
        tell("The sentence has no unknown word, names and numbers aside.")
    elif all(each.identity for each in found):
        tell("No related word is known, so the sentence would be translated as it is.")
    if json:
        say_json(found)
    elif found:
        features = (*FEATURES, "score", "translation") if translate else FEATURES[:-1]
        columns = ("word", "replacement", *features)
        say_table(columns, ([_short(getattr(each, name)) for name in columns] for each in found))


@app.command()
def sample(
    sentences: BatchSize = 80,
    purpose: Annotated[
        str, typer.Option("--for", help="training, or test to compare the systems.")
    ] = "training",
    seed: shared.Seed = 0,
    cluster: shared.Cluster = None,
    json: shared.Json = False,
) -> None:
    """Draw pool sentences with one unknown word, and about a dozen translations of each to rank."""
    batch = open_project().oov_sample(
        sentences=sentences, purpose=purpose, seed=seed, cluster=cluster
    )
    if json:
        say_json(batch)
        return
    say(
        f"Batch {batch.batch} for {batch.purpose}: {counted(batch.sentences, 'sentence')},"
        f" {counted(batch.translations, 'translation')} to rank"
    )
    tell(f"Next: `corpusal tui`, or `corpusal oov export -o ranking-{batch.batch}.xlsx`.")


@app.command()
def export(
    output: Annotated[Path, typer.Option("-o", "--output", help="An .xlsx, .tsv or .csv file.")],
    batch: Annotated[int | None, typer.Option(min=1, show_default="the latest")] = None,
    ranker: Ranker = None,
    force: Force = False,
) -> None:
    """Write a batch as a table to be ranked elsewhere."""
    say(f"Wrote {open_project().oov_export(output, batch=batch, ranker=ranker, force=force)}")
    tell(
        "In the column rank, put 1 for the translations that best keep the marked word's meaning,"
        " 2 to 4 for worse ones, and x for useless ones. Ties are welcome."
    )


@app.command("import")
@with_layout
def import_rankings(
    file: Path, ranker: Ranker = None, json: shared.Json = False, layout: Any = None
) -> None:
    """Take a ranked table back."""
    done = open_project().oov_import(file, ranker=ranker, layout=layout)
    if json:
        say_json(done)
        return
    say(
        f"Read {counted(done.read, 'row')} from {', '.join(done.rankers)}: {done.new:,} new ranks,"
        f" {done.changed:,} changed, {done.unchanged:,} as before, {done.blank:,} blank"
    )


@app.command()
def train(cluster: shared.Cluster = None, json: shared.Json = False) -> None:
    """Learn the expert's weights from all the rankings. The model stays as it is."""
    weights = open_project().oov_train(cluster=cluster)
    if json:
        say_json(weights)
        return
    _say_weights([weights])
    tell("Next: `corpusal translate --oov-expert`, or `corpusal oov sample` for another round.")


@app.command()
def status(json: shared.Json = False) -> None:
    """Show the batches, how far they are ranked, and each round's weights."""
    project = open_project()
    batches, rounds = project.oov_batches(), project.oov_weights()
    if json:
        say_json({"batches": batches, "weights": rounds})
        return
    if batches:
        columns = ("batch", "purpose", "model", "sentences", "ranked", "translations")
        say_table(columns, ([getattr(each, name) for name in columns] for each in batches))
    else:
        say("There is nothing to rank yet. Draw a batch with `corpusal oov sample`.")
    if rounds:
        say("")
        _say_weights(rounds)


@app.command()
def evaluate(cluster: shared.Cluster = None, json: shared.Json = False) -> None:
    """Compare the expert, its ablations and the baselines by people's rankings."""
    result = open_project().oov_evaluate(cluster=cluster)
    if json:
        say_json(result)
        return
    basis = "in test batches" if result.held_out else "in training batches, cross-validated by word"
    say(f"{counted(result.rankings, 'ranking')} of {counted(result.sentences, 'sentence')} {basis}")
    rows = [
        (
            *(each.group, each.system, f"{each.mean_rank:.2f}", f"{each.sigma:.2f}"),
            *(f"{each.best:.1%}", f"{each.acceptance:.1%}", f"{each.p_value:.3f}"),
        )
        for each in result.standings
    ]
    _say_groups(("mean rank", "sigma", "Best", "Acceptance", "p"), rows)
    if result.agreements:
        say("")
        say_table(
            ("ranker", "and", "pairs", "agreement", "kappa"),
            [
                (each.first, each.second, each.pairs, f"{each.observed:.1%}", _short(each.kappa))
                for each in result.agreements
            ],
            right=["agreement"],
        )
    if not result.held_out:
        tell(
            "Each system could choose only among the translations that were ranked. For their own"
            " choices, rank a batch from `corpusal oov sample --for test`."
        )


@app.command()
def simulate(
    rounds: Annotated[int, typer.Option(min=1, help="Batches to tune on.")] = 6,
    sentences: BatchSize = 80,
    test: Annotated[int, typer.Option(min=1, help="Sentences to test on.")] = 500,
    seed: shared.Seed = 0,
    cluster: shared.Cluster = None,
    json: shared.Json = False,
) -> None:
    """Tune and compare the systems with chrF against references in place of people."""
    result = open_project().oov_simulate(
        rounds=rounds, sentences=sentences, test=test, seed=seed, cluster=cluster
    )
    if json:
        say_json(result)
        return
    say(
        f"{SIMULATED.capitalize()}: tuned on {counted(result.tuning_sentences, 'sentence')}, tested"
        f" on {result.test_sentences:,} with other unknown words"
    )
    rows = [
        (
            *(each.group, each.system, f"{each.chrf.value:.2f}"),
            *(f"{each.chrf.low:.2f} to {each.chrf.high:.2f}", f"{each.chrf.p_value:.3f}"),
            *(f"{each.mean_rank:.2f}", f"{each.sigma:.2f}", f"{each.best:.1%}"),
        )
        for each in result.standings
    ]
    _say_groups(("chrF", "95% interval", "p", "mean rank", "sigma", "first"), rows)
    if result.gap_closed is not None:
        say("", f"The expert goes {result.gap_closed:.0%} of the way to the oracle ({SIMULATED}).")


def _say_groups(headers: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    for group, title in _GROUPS.items():
        say("")
        say_table((title, *headers), [row[1:] for row in rows if row[0] == group], right=headers)


def _say_weights(rounds: Sequence[Weights]) -> None:
    rows = [
        (
            *(each.round, SIMULATED if each.simulated else "people", each.model, each.sentences),
            *(_short(each.values[name]) for name in FEATURES),
        )
        for each in rounds
    ]
    say_table(("round", "rankings", "model", "sentences", *FEATURES), rows)


def _short(value: object) -> object:
    return round(value, 2) + 0.0 if isinstance(value, float) else value
