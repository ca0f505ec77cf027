"""Reads all of a database, and verifies what must add up in it."""

import duckdb
import numpy as np

from corpusal.runtime import progress
from corpusal.store.connection import Connection, read_sql
from corpusal.store.database import is_damage
from corpusal.store.schemas import qualified
from corpusal.store.states import next_ngram_id


def table_names(db: Connection, *, with_column: str | None = None) -> list[str]:
    """Those of all languages, each `suffixed`."""
    query = """
        SELECT DISTINCT t.table_name || t.schema_name[len('private') + 1:]
        FROM duckdb_tables() t JOIN duckdb_columns() c USING (database_name, table_oid)
        WHERE database_name = current_database() AND starts_with(t.schema_name, 'private')
            AND coalesce(column_name = $column::VARCHAR, true)
        ORDER BY ALL
    """
    return [name for (name,) in db.rows(query, column=with_column)]


def unreadable_tables(db: Connection) -> list[str]:
    """DuckDB verifies the checksum of each block that it reads, so this reads every one."""
    keys = dict(
        db.rows("""
            SELECT table_name, constraint_column_names[1] FROM duckdb_constraints()
            WHERE constraint_type = 'PRIMARY KEY' AND database_name = current_database()
            """)
    )
    tables, unreadable = table_names(db), []
    with progress.task("Reading the database", len(tables), "tables") as task:
        for table in tables:
            try:
                db.value(f"SELECT sum(hash(t)) FROM {qualified(table)} t")
                if key := keys.get(table.partition("@")[0]):
                    _read_index(db, table, key)
            except duckdb.Error as error:
                if not is_damage(error):
                    raise
                unreadable.append(table)
            task.advance()
    return unreadable


def wrong_sums(db: Connection) -> list[str]:
    """Each way in which the ledger, the states or the n-gram counts disagree with the facts."""
    with progress.task("Verifying the ledger and the counts"):
        try:
            languages = db.languages()
            found = [fault for own in languages for fault in _broken_rules(own)]
            found.append(("Wrong n-gram counts", _wrong_counts(languages[0]), None))
        except (duckdb.CatalogException, duckdb.BinderException) as error:
            return [f"The schema has been changed: {str(error).splitlines()[0]}"]
    return [
        f"{what}: {count:,}" + (f", such as {example}." if example else ".")
        for what, count, example in found
        if count
    ]


def _broken_rules(db: Connection) -> list[tuple[str, int, str | None]]:
    found = db.rows(read_sql("recovery/verify"))
    db.run(read_sql("states/derive"), is_purchase=False)
    ((changed, first),) = db.rows("SELECT count(*), min(id) FROM changed")
    found.append(("Sentences in the wrong state", changed, f"sentence {first}"))
    return [(rule + db.in_words, count, example) for rule, count, example in found]


def _read_index(db: Connection, table: str, key: str) -> None:
    """Only a search by key reads it, and only if statistics do not answer the search first."""
    query = f"""
        SET disabled_optimizers = 'statistics_propagation';
        SET index_scan_percentage = 1;
        SELECT count(*) FROM {qualified(table)} WHERE "{key}" >= 0
    """
    try:
        db.value(query)
    finally:
        db.run("RESET disabled_optimizers; RESET index_scan_percentage")


def _wrong_counts(db: Connection) -> int:
    """Count every sentence anew, and take the stored counts off: all must come to zero."""
    size, strays = next_ngram_id(db), 0
    sums = {side: np.zeros(size, np.int64) for side in ("pool", "labeled")}
    query = """
        SELECT g.ngrams, s.in_pool AS pool, s.in_owned AS labeled
        FROM private.sentence_ngrams g JOIN private.sentence s ON s.id = g.sentence_id
        UNION ALL
        SELECT [id], -pool, -labeled FROM private.ngram_count
    """
    for block in db.blocks(query, 20_000):
        ids, lengths = block["ngrams"].flatten().to_numpy(), block["ngrams"].value_lengths()
        known = (ids >= 0) & (ids < size)
        strays += int((~known).sum())
        for side, total in sums.items():
            times = block[side].to_numpy().astype(np.int64).repeat(lengths.to_numpy())
            np.add.at(total, ids[known], times[known])
    return strays + int(np.count_nonzero(sums["pool"] | sums["labeled"]))
