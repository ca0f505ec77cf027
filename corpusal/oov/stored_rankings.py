"""Reading and storing ranking batches, ranks and weights. This module has no heavy imports."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from itertools import groupby
from typing import TYPE_CHECKING

from corpusal.errors import UsageError
from corpusal.oov.records import DISCARDED, RankingBatch, RankingTask, Translation, Weights
from corpusal.store import Connection, Database, read_sql

if TYPE_CHECKING:
    import polars as pl

_LONGEST_NAME = 100


def list_batches(db: Connection) -> list[RankingBatch]:
    return db.records(RankingBatch, "SELECT * FROM oov_batches ORDER BY batch")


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
    query = """
        SELECT o.sentence_id, s.source, o.word_start, o.word_end, t.id, t.text, r.rank
        FROM private.oov_sentence o
        JOIN private.sentence s ON s.id = o.sentence_id
        JOIN private.oov_translation t USING (sentence_id)
        LEFT JOIN private.oov_latest_rank r ON r.translation_id = t.id AND r.ranker = $ranker
        WHERE o.batch = $batch
        ORDER BY o.sentence_id, t.id
    """
    rows = db.rows(query, batch=find_batch(db, number).batch, ranker=name)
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
        for number, (text, _) in zip(ranks, match_ranks(db, given), strict=True):
            if text is None:
                raise UsageError(f"There is no translation {number} to rank.")
        add_ranks(db, given)


def list_weights(db: Connection) -> list[Weights]:
    """The weights of every round. The last are in use."""
    return db.records(Weights, read_sql("oov/weights"))


def add_weights(db: Connection, rounds: Sequence[Weights]) -> None:
    import polars as pl

    db.run(
        "INSERT INTO private.oov_weights BY NAME SELECT * RENAME (model AS model_id) FROM rounds",
        rounds=pl.DataFrame(map(asdict, rounds)).unnest("values"),
    )


def match_ranks(db: Connection, given: pl.DataFrame) -> list[tuple[str | None, int | None]]:
    """For each row of `given`: the translation with that id, and the ranker's present rank."""
    query = """
        SELECT t.text, r.rank
        FROM given g
        LEFT JOIN private.oov_translation t ON t.id = g.id
        LEFT JOIN private.oov_latest_rank r ON r.translation_id = g.id AND r.ranker = g.ranker
        ORDER BY g.position
    """
    return db.rows(query, given=given)


def add_ranks(db: Connection, given: pl.DataFrame) -> None:
    query = """
        INSERT INTO private.oov_rank (translation_id, ranker, version, rank)
        SELECT id, ranker, (SELECT coalesce(max(version), 0) + 1 FROM private.oov_rank), rank
        FROM given
    """
    db.run(query, given=given)
