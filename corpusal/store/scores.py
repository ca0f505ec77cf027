"""The scores that each strategy gave the pool, one run for each iteration."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from corpusal.store.connection import Connection, read_sql
from corpusal.store.revisions import Experiment

if TYPE_CHECKING:
    import polars as pl
    import pyarrow as pa


@dataclass(frozen=True)
class ScoreRun:
    id: int
    iteration: int
    signature: str
    revision: int  # of the experiment, when it was scored
    is_outside: bool  # read from a file; such scores hold until newer ones replace them
    is_reusable: bool  # not so if only the picks' scores were kept, or their model is gone


def find_run(
    db: Connection, experiment: Experiment, strategy: str, iteration: int
) -> ScoreRun | None:
    query = """
        SELECT id, iteration, signature, revision, is_outside, is_reusable
        FROM private.score_run
        WHERE experiment_id = $experiment AND strategy = $strategy
            AND (iteration = $iteration OR is_outside)
        ORDER BY iteration DESC
    """
    place = {"experiment": experiment.id, "strategy": strategy, "iteration": iteration}
    return next(iter(db.records(ScoreRun, query, **place)), None)


def read_scores(db: Connection, run: ScoreRun) -> pa.Table:
    query = "SELECT sentence_id, score FROM private.score WHERE run_id = $run ORDER BY sentence_id"
    return db.arrow(query, run=run.id)


def store_scores(
    db: Connection,
    experiment: Experiment,
    strategy: str,
    signature: str,
    scored: pa.Table | pl.DataFrame,
    *,
    is_outside: bool,
    is_reusable: bool = True,
) -> None:
    """`scored` has `sentence_id` and `score`. It replaces the strategy's run of this iteration."""
    db.run(
        read_sql("selection/store_scores"),
        experiment=experiment.id,
        iteration=experiment.iteration,
        revision=experiment.revision,
        strategy=strategy,
        signature=signature,
        scored=scored,
        is_outside=is_outside,
        is_reusable=is_reusable,
    )


def outside_names(db: Connection) -> list[str]:
    query = "SELECT DISTINCT strategy FROM private.score_run WHERE is_outside ORDER BY ALL"
    return [name for (name,) in db.rows(query)]
