"""Writing out the pairs to train on."""

from collections.abc import Iterable
from itertools import chain
from pathlib import Path

import polars as pl

from corpusal.corpus.records import Exported
from corpusal.errors import UsageError
from corpusal.formats import write_segments
from corpusal.ledger.since import Since, batch_or_time
from corpusal.runtime import progress
from corpusal.store import Database
from corpusal.store.outputs import OutputGuard


def export_labeled(
    database: Database,
    path: Path,
    format: str | None,
    since: Since | None,
    *,
    with_metadata: bool,
    force: bool,
) -> Exported:
    batch, time = batch_or_time(since)
    guard = OutputGuard(database, force, "labeled")
    source, target = database.settings.source, database.settings.target
    with database.reading() as db, progress.task("Writing", unit="pairs") as task:

        def frames() -> Iterable[pl.DataFrame]:
            query = """
                SELECT p.sentence_id AS id, p.source, p.target, p.version, t.batch, t.vendor,
                    t.origin, t.imported_at
                FROM private.labeled_pair p
                JOIN translations t USING (sentence_id, version)
                WHERE ($batch::INTEGER IS NULL OR t.batch >= $batch)
                    AND ($since::TIMESTAMP IS NULL OR t.imported_at >= $since)
                ORDER BY id, p.version
            """
            for block in db.blocks(query, 100_000, batch=batch, since=time):
                frame = pl.DataFrame(block)
                task.advance(frame.height)
                yield frame if with_metadata else frame.select("id", "source", "target")

        stream = iter(frames())
        if (first := next(stream, None)) is None:
            raise UsageError(f"There are no labeled pairs{' that recent' if since else ''}.")
        files = write_segments(
            chain([first], stream),
            path,
            source=source,
            target=target,
            format=format,
            exact=True,
            guard=guard,
        )
    return Exported(tuple(files), int(task.done))
