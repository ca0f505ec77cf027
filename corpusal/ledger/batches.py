"""Finding batches, and their sentences."""

from __future__ import annotations

from typing import TYPE_CHECKING

from corpusal.errors import UsageError
from corpusal.ledger.records import Batch
from corpusal.ledger.tariffs import LOWEST_BAND
from corpusal.store import LIVE, Connection, find_experiment, read_sql

if TYPE_CHECKING:
    import polars as pl


def list_batches(db: Connection, experiment: str = LIVE) -> list[Batch]:
    find_experiment(db, experiment)
    return db.records(
        Batch,
        """
        SELECT
            batch, iteration, strategy, state, sentences, words, cost::DECIMAL(28, 6) AS cost,
            pending, test_set, signature, created_at, experiment, aim, on_aim
        FROM batches
        WHERE experiment = $experiment
        ORDER BY batch
        """,
        experiment=experiment,
    )


def find_batch(db: Connection, number: int | None, experiment: str = LIVE) -> Batch:
    """The batch with that number, or else the latest that was not cancelled."""
    batches = list_batches(db, experiment)
    if not batches:
        raise UsageError("There is no batch yet. Open one with `corpusal select --words N`.")
    if number is None:
        return next((b for b in reversed(batches) if b.state != "cancelled"), batches[-1])
    if not 1 <= number <= len(batches):
        raise UsageError(f"There is no batch {number}; the latest is {len(batches)}.")
    return batches[number - 1]


def find_open_batch(db: Connection, number: int | None) -> Batch:
    batch = find_batch(db, number)
    if not batch.is_open:
        raise UsageError(f"Batch {batch.batch} is {batch.state}: none of its sentences is pending.")
    return batch


def selections(
    db: Connection, batch: Batch, limit: int | None, offset: int, *, with_matches: bool = True
) -> pl.DataFrame:
    """A page of a batch, with the columns that say why each pick was made."""
    page = {"experiment": batch.experiment, "batch": batch.batch, "limit": limit, "offset": offset}
    picks = db.frame(read_sql("ledger/selections"), **page)
    is_unknown = (picks["state"] == "pending") & picks["match"].is_null()
    if with_matches and (unknown := picks.filter(is_unknown).drop_nulls("source")).height:
        picks = picks.update(_present_matches(db, batch.batch, unknown), "rank")
    return picks


def _present_matches(db: Connection, number: int, picks: pl.DataFrame) -> pl.DataFrame:
    """The `rank` and `match` of pending picks whose match no price or export has needed."""
    import polars as pl

    from corpusal.ledger.matching import earlier_matches, memory_matches, order_lines

    in_memory = memory_matches(db, picks.rename({"sentence_id": "id"}), LOWEST_BAND)
    found = [in_memory.select(picks["rank"], "match")]
    for order in batch_lines(db, number).join(picks, "rank", "semi")["order_id"].unique():
        lines = order_lines(db, order).filter(pl.col("rank") <= picks["rank"].max())
        found.append(earlier_matches(lines["source"], LOWEST_BAND).select(lines["rank"], "match"))
    return pl.concat(found).group_by("rank").max().join(picks, "rank", "semi")


def batch_lines(db: Connection, number: int) -> pl.DataFrame:
    """Every pick of a live batch in order, the rejected and cancelled ones too."""
    query = """
        SELECT rank, sentence_id, words, state, bought, order_id, reference, vendor,
            sent_at IS NOT NULL AS sent
        FROM private.ledger
        WHERE experiment_id = 0 AND batch = $batch
        ORDER BY rank
    """
    return db.frame(query, batch=number)
