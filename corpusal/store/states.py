"""Keeps states and n-gram counts true to the facts: the last step of every change to live."""

from corpusal.runtime import progress
from corpusal.store.connection import Connection, read_sql
from corpusal.store.quotations import guard_new_sets
from corpusal.store.revisions import move_revision


def settle(db: Connection, *, is_purchase: bool = False) -> None:
    """`is_purchase` promises that text was only picked or delivered, and spares the whole pool."""
    withdrawn = 0
    guard_new_sets(db)
    with progress.task("Updating counts"):
        while True:
            ((moved, gone),) = db.rows(
                read_sql("states/derive"), is_purchase=is_purchase and not withdrawn
            )
            if moved:
                _update_counts(db)
            struck = db.value(read_sql("states/settle"))
            query = """
                SELECT l.batch, string_agg(l.sentence_id, ' ' ORDER BY l.rank) AS ids
                FROM private.ledger l
                JOIN changed c ON c.id = l.sentence_id AND c.state <> 'pending'
                WHERE l.experiment_id = 0 AND l.state = 'pending'
                GROUP BY ALL
                ORDER BY ALL
            """
            for batch, ids in db.rows(query):
                progress.note(
                    f"Batch {batch} has sent out sentences that are now translated, held out or"
                    f" excluded. To call them off: corpusal batch reject {batch} {ids}"
                )
            if gone:
                db.run(read_sql("states/forget"))
            if not struck:
                break
            withdrawn += struck  # which may release text that a test batch guarded
    move_revision(db)
    if withdrawn:
        progress.note(
            f"{withdrawn:,} unsent sentences left their batch: they are now translated, held out,"
            " private or excluded."
        )


def _update_counts(db: Connection) -> None:
    """Only the sentences that moved are counted again.

    Ids are dense, so the changes are summed in arrays, which needs no hash table.
    """
    import numpy as np
    import pyarrow as pa

    size = next_ngram_id(db)
    changes = {side: np.zeros(size, np.int32) for side in ("pool", "labeled")}
    query = """
        SELECT g.ngrams, c.pool_change AS pool, c.owned_change AS labeled
        FROM private.sentence_ngrams g
        JOIN changed c ON c.id = g.sentence_id
        WHERE c.pool_change <> 0 OR c.owned_change <> 0
    """
    for block in db.blocks(query, 20_000):
        ids, lengths = block["ngrams"].flatten().to_numpy(), block["ngrams"].value_lengths()
        for side, sums in changes.items():
            if (change := block[side].to_numpy()).any():
                np.add.at(sums, ids, change.repeat(lengths.to_numpy()))
    counted = db.value("""
        -- Every n-gram below this id has a row of counts.
        SELECT coalesce(max(id), -1) + 1 FROM private.ngram_count
        """)
    known = np.flatnonzero(changes["pool"][:counted] | changes["labeled"][:counted]).astype(
        np.int32
    )
    update = """
        UPDATE private.ngram_count AS counts
        SET pool = counts.pool + change.pool, labeled = counts.labeled + change.labeled
        FROM change
        WHERE counts.id = change.id
    """
    insert = "INSERT INTO private.ngram_count BY NAME FROM change"
    new = np.arange(counted, size, dtype=np.int32)
    for query, ids, rows in ((update, known, known), (insert, new, slice(counted, None))):
        if len(ids):
            change = {"id": ids, **{side: changes[side][rows] for side in changes}}
            db.run(query, change=pa.table(change))


def next_ngram_id(db: Connection) -> int:
    return int(db.value("SELECT coalesce(max(id), -1) + 1 FROM private.ngram"))
