"""`corpusal metrics`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated

import typer

from corpusal.cli.options import Json
from corpusal.cli.output import say_json, say_table
from corpusal.metrics import METRIC_LABELS, Score


def metrics(
    hypotheses: Annotated[Path, typer.Argument(metavar="HYP", help="One translation a line.")],
    references: Annotated[
        list[Path], typer.Argument(metavar="REF...", help="One file for each translator.")
    ],
    target: Annotated[str, typer.Option(help="Their language, such as es or zh.")],
    names: Annotated[
        str, typer.Option("--metrics", help="Which of them, with commas between.")
    ] = ",".join(METRIC_LABELS),
    baseline: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Test the difference from this output.")
    ] = None,
    encoding: Annotated[str | None, typer.Option(help="Of the files, such as cp1251.")] = None,
    json: Json = False,
) -> None:
    """Score any translations by BLEU, chrF, TER and BEER. It needs no project.

    Example: corpusal metrics output.es reference.es --target es
    """
    from corpusal.metrics.files import score_files

    chosen = [name.strip() for name in names.split(",")]
    scores = score_files(
        hypotheses,
        references,
        language=target,
        metrics=chosen,
        baseline=baseline,
        encoding=encoding,
    )
    if json:
        say_json(scores)
    else:
        _say_scores(scores)


def _say_scores(scores: Mapping[str, Score]) -> None:
    compared = any(score.p_value is not None for score in scores.values())
    headers = ("metric", "score", "95% interval", *["p"] * compared, "signature")
    rows = [
        (
            METRIC_LABELS[name],
            f"{score.value:.2f}",
            f"{score.low:.2f} to {score.high:.2f}",
            *([f"{score.p_value:.3f}"] if compared else []),
            score.signature,
        )
        for name, score in scores.items()
    ]
    say_table(headers, rows, right=headers[1:-1])
