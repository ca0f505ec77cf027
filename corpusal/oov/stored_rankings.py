"""Batches, rankings and weights as the database holds them. This module stays light."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from itertools import groupby

from corpusal.errors import UsageError
from corpusal.oov.records import DISCARDED, RankingBatch, RankingTask, Translation, Weights
from corpusal.store import Connection, Database

_LONGEST_NAME = 100


def list_batches(db: Connection) -> list[RankingBatch]:
    return db.records(RankingBatch, "oov/batches")


def find_batch(db: Connection, number: int | None) -> RankingBatch:
    """The batch with that number, or else the latest."""
    batches = list_batches(db)
    if not batches:
        raise UsageError("There is nothing to rank yet. Draw a batch with `corpusal oov sample`.")
    for batch in reversed(batches):
        if number in (None, batch.batch):
            return batch
    raise UsageError(f"There is no batch {number} to rank; see `corpusal oov status`.")


def read_tasks(db: Connection, number: int | None, ranker: str | None) -> list[RankingTask]:
    name = None if ranker is None else ranker_name(ranker)
    rows = db.rows("oov/tasks", batch=find_batch(db, number).batch, ranker=name)
    return [
        RankingTask(*sentence, translations=tuple(Translation(*row[4:]) for row in own))
        for sentence, own in groupby(rows, lambda row: (row[0], row[1], row[2], row[3]))
    ]


def ranker_name(name: str) -> str:
    name = " ".join(name.split())
    if not name or len(name) > _LONGEST_NAME or not name.isprintable():
        raise UsageError(f"{name[:_LONGEST_NAME]!r} cannot be a ranker's name.")
    return name


def save_ranks(database: Database, ranks: Mapping[int, int | None], ranker: str) -> None:
    import polars as pl

    name = ranker_name(ranker)
    for rank in ranks.values():
        if rank is not None and rank not in range(1, DISCARDED + 1):
            raise UsageError(f"A rank is 1 to 4, or {DISCARDED} to discard, not {rank!r}.")
    rows = [(at, number, name, rank) for at, (number, rank) in enumerate(ranks.items())]
    schema = {"position": pl.Int64, "id": pl.Int64, "ranker": pl.String, "rank": pl.Int64}
    given = pl.DataFrame(rows, schema=schema, orient="row")
    with database.writing() as db:
        for number, (text, _) in zip(ranks, db.rows("oov/match_ranks", given=given), strict=True):
            if text is None:
                raise UsageError(f"There is no translation {number} to rank.")
        db.run("oov/add_ranks", given=given)


def list_weights(db: Connection) -> list[Weights]:
    """The last is the one in use."""
    return db.records(Weights, "oov/weights")


def add_weights(db: Connection, rounds: Sequence[Weights]) -> None:
    import polars as pl

    db.run("oov/add_weights", rounds=pl.DataFrame(map(asdict, rounds)).unnest("values"))
