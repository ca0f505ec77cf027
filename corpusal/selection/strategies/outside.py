"""Scores made by another program, such as a quality estimator."""

from pathlib import Path

import polars as pl

from corpusal.errors import InputError, UsageError
from corpusal.formats import Layout, read_table
from corpusal.selection.candidates import Candidates
from corpusal.selection.strategy import Scores, Strategy
from corpusal.store import Connection
from corpusal.text.ids import parse_ids


class OutsideScores(Strategy):
    """Stands in for the program, whose scores are stored under a name that the user chose."""

    name = "outside"

    def score(self, candidates: Candidates) -> Scores:
        raise UsageError("These scores were made elsewhere; renew them with `score --from FILE`.")


def read_scores(path: Path, layout: Layout) -> pl.DataFrame:
    """The `line`, `id` and `score` of each row; any faulty row refuses the file."""
    table = read_table(path, ["id", "score"], layout=layout)
    written = pl.col("score").str.strip_chars()
    parsed = table.with_columns(
        number=parse_ids(pl.col("id")),
        value=written.str.replace(r"^([-+]?\d*),(\d+([eE].*)?)$", "$1.$2").cast(
            pl.Float64, strict=False
        ),
    )
    if parsed.is_empty():
        raise InputError("it holds no scores.", path)
    faults = (
        (pl.col("number").is_null(), "{id!r} is not a sentence id."),
        (~pl.col("value").is_finite().fill_null(False), "the score {score!r} is not a number."),
        (~pl.col("number").is_first_distinct(), "sentence {id} has a score already."),
    )
    for fault, cause in faults:
        if (faulty := parsed.filter(fault)).height:
            row = faulty.row(0, named=True)
            raise InputError(cause.format(**row), path, row["line"])
    return parsed.select("line", id="number", score="value")


def check_known(db: Connection, given: pl.DataFrame, path: Path) -> None:
    query = "SELECT line, id FROM given ANTI JOIN private.sentence USING (id) ORDER BY line"
    if unknown := db.rows(query, given=given):
        line, sentence = unknown[0]
        raise InputError(
            f"this project has no sentence {sentence} ({len(unknown):,} such rows)."
            " Take the ids from the `sentences` view.",
            path,
            line,
        )
