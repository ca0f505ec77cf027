"""Playing the translator, for trying the loop out."""

from pathlib import Path

from corpusal.errors import UsageError
from corpusal.formats import write_segments
from corpusal.ledger.batches import find_open_batch
from corpusal.ledger.records import Exported
from corpusal.runtime import progress
from corpusal.store import Database
from corpusal.store.outputs import OutputGuard


def fill(
    database: Database, number: int | None, path: Path, format: str | None, force: bool
) -> Exported:
    """Answer a batch from the pool's hidden references."""
    with database.reading() as db:
        batch = find_open_batch(db, number)
        query = """
            SELECT l.sentence_id AS id, s.source, r.reference AS target, l.reference AS "order"
            FROM private.ledger l
            JOIN private.sentence s ON s.id = l.sentence_id
            LEFT JOIN private.hidden_reference r USING (sentence_id)
            WHERE l.experiment_id = 0 AND l.batch = $batch AND l.state = 'pending'
            ORDER BY l.rank
        """
        rows = db.frame(query, batch=batch.batch)
    missing = rows["target"].null_count()
    if missing == rows.height:
        raise UsageError(
            f"Batch {batch.batch} has no hidden references. They come with the pool:"
            " `corpusal add pool SOURCE_FILE TARGET_FILE`."
        )
    if missing:
        progress.note(f"{missing:,} sentences have no hidden reference and are left blank.")
    source, target = database.settings.source, database.settings.target
    guard = OutputGuard(database, force, rows["id"].to_list())
    files = write_segments([rows], path, source=source, target=target, format=format, guard=guard)
    return Exported(tuple(files), rows.height - missing, (batch.batch,))
