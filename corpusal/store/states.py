"""Keeps states and n-gram counts true to the facts: the last step of every change to live."""

from collections import Counter

from corpusal.runtime import progress
from corpusal.store.connection import Connection, read_sql
from corpusal.store.quotations import guard_new_sets
from corpusal.store.revisions import move_revision

# No language has a line of them, so all agree with the first.
_GONE = """
    CREATE OR REPLACE TEMP TABLE gone AS
    SELECT id, loose_key FROM "private".sentence WHERE state = 'gone'
"""
_STORE = """
    UPDATE private.{table} s
    SET state = c.state, flag = c.flag, flag_kind = c.flag_kind, copies = c.copies,
        origin_id = c.origin_id, in_pool = c.in_pool, in_owned = c.in_owned
    FROM changed c WHERE c.id = s.id
"""
_STORE_FURTHER = f"""
    {_STORE.format(table="sentence_state")};
    INSERT INTO private.sentence_state BY NAME
    SELECT * EXCLUDE (pool_change, owned_change)
    FROM changed ANTI JOIN private.sentence_state USING (id) ORDER BY id
"""


def settle(db: Connection, *, is_purchase: bool = False) -> None:
    """`is_purchase` promises that text was only picked or delivered, and spares the whole pool.

    It also spares the other languages, unless the text may be for a test set.
    """
    languages, withdrawn = db.languages(), Counter[Connection]()
    has_tests = "SELECT count(test_set) FROM private.batch"
    if is_purchase and db.tag and not db.value(has_tests):
        languages = [db]
    guard_new_sets(db)
    with progress.task("Updating counts"):
        while True:
            is_quick = is_purchase and not withdrawn
            struck = +Counter({own: _derive(own, is_purchase=is_quick) for own in languages})
            if not is_quick:
                db.run(_GONE)
                forget(db)
            if not struck:
                break
            withdrawn += struck  # which may release text that a test batch guarded
    for own in languages:
        move_revision(own)
    for own, count in withdrawn.items():
        progress.note(
            f"{count:,} unsent sentences left their batch{own.in_words}: they are now"
            " translated, held out, private or excluded."
        )


def forget(db: Connection) -> None:
    """Delete all about the sentences in the table `gone`."""
    if db.value("SELECT count(*) FROM gone"):
        for own in db.languages():
            own.run(read_sql("states/forget"))
            if own.further:
                own.run("DELETE FROM private.sentence_state WHERE id IN (SELECT id FROM gone)")


def _derive(db: Connection, *, is_purchase: bool) -> int:
    """Store one language's states. Returns how many unsent lines that struck out."""
    ((moved, changed),) = db.rows(read_sql("states/derive"), is_purchase=is_purchase)
    # A further language needs a row of the first for each n-gram, even one that only it has.
    if not db.further and (moved or (db.tag and not is_purchase)):
        _update_counts(db)
    if changed:
        db.run(_STORE_FURTHER if db.further else _STORE.format(table="sentence"))
    struck = int(db.value(read_sql("states/withdraw")))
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
            f"Batch {batch}{db.in_words} has sent out sentences that are now translated, held out"
            f" or excluded. To call them off: {db.command} batch reject {batch} {ids}"
        )
    return struck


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
