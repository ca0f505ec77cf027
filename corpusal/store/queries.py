"""SQL that users write. It can read the project and nothing else."""

from __future__ import annotations

import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import duckdb

from corpusal.errors import CancelledError, QueryError
from corpusal.store.connection import Connection, read_sql, sql_files

if TYPE_CHECKING:
    import polars as pl

Parameters = Sequence[Any] | Mapping[str, Any] | None


def run_query(
    db: Connection,
    query: str,
    parameters: Parameters = None,
    *,
    limit: int | None = None,
    cancel: threading.Event | None = None,
) -> pl.DataFrame:
    try:
        statement = _one_reading_statement(db, query)
        with _interruptible(db, cancel):
            return _fetch(db.for_users().sql(statement.query, params=parameters), limit)
    except (duckdb.Error, OSError) as error:  # Arrow reports a failure mid-stream as OSError
        if cancel is not None and cancel.is_set():
            raise CancelledError("The query was cancelled.") from None
        raise QueryError(str(error)) from None


def public_views(db: Connection) -> dict[str, list[str]]:
    query = """
        SELECT table_name, list(column_name ORDER BY column_index)
        FROM duckdb_columns()
        WHERE schema_name = current_schema() AND database_name = current_database() AND NOT internal
        GROUP BY ALL ORDER BY ALL
    """
    return dict(db.for_users().execute(query).fetchall())


def example_queries() -> dict[str, str]:
    """By title, which is each file's first line."""
    parts = (read_sql(name).partition("\n") for name in sql_files("examples"))
    return {title.removeprefix("-- "): query.strip() for title, _, query in parts}


def sentences_where(db: Connection, condition: str) -> pl.DataFrame:
    """The `id`s of the rows of `sentences` that meet a user's condition."""
    return run_query(db, f"SELECT DISTINCT id FROM sentences WHERE ({condition}\n) ORDER BY id")


def returns_where(db: Connection, condition: str) -> pl.Series:
    """The `row_id`s of the rows of `returns` that meet a user's condition."""
    return run_query(db, f"SELECT row_id FROM returns WHERE ({condition}\n)")["row_id"]


def _one_reading_statement(db: Connection, query: str) -> Any:
    statements = db.duck.extract_statements(query)
    if len(statements) != 1:
        raise QueryError(f"Give one SQL statement, not {len(statements)}.")
    if statements[0].type not in (duckdb.StatementType.SELECT, duckdb.StatementType.EXPLAIN) or (
        statements[0].type == duckdb.StatementType.EXPLAIN and not _explains_a_select(db, query)
    ):
        raise QueryError(
            "SQL here is read-only: only SELECT, DESCRIBE, SUMMARIZE, SHOW and EXPLAIN run."
            " For a copy that you can change, use `corpusal snapshot`."
        )
    return statements[0]


def _explains_a_select(db: Connection, query: str) -> bool:
    """EXPLAIN ANALYZE runs what it explains."""
    words = query.split()
    inner = words[2:] if len(words) > 1 and words[1].upper() == "ANALYZE" else words[1:]
    return bool(inner) and inner[0].upper() in ("SELECT", "FROM")


def _fetch(result: duckdb.DuckDBPyRelation, limit: int | None) -> pl.DataFrame:
    import polars as pl
    import pyarrow as pa

    reader = result.to_arrow_reader(100_000 if limit is None else max(limit, 1))
    blocks, rows = [], 0
    for block in reader:  # a block may be short, or empty, long before the last
        blocks.append(block)
        rows += block.num_rows
        if limit is not None and rows >= limit:
            break
    table = pa.Table.from_batches(blocks, reader.schema).slice(0, limit)
    columns: dict[str, pl.Series] = {}
    for name, column in zip(table.column_names, table.columns, strict=True):
        while name in columns:  # a join may give two columns one name
            name += "_"
        if pa.types.is_interval(column.type):
            column = pa.array([_spell_interval(span) for span in column.to_pylist()], pa.string())
        elif pa.types.is_decimal(column.type) and column.type.scale == 0:
            column = _narrowed(column)
        elif pa.types.is_date(column.type) or pa.types.is_timestamp(column.type):
            column = _within_calendar(column)
        columns[name] = pl.Series(column)
    return pl.DataFrame(columns)


def _spell_interval(span: Any) -> str | None:
    from datetime import timedelta

    if span is None:
        return None
    rest = str(timedelta(days=span.days, microseconds=span.nanoseconds // 1000))
    return f"{span.months} months, {rest}" if span.months else rest


def _within_calendar(column: Any) -> Any:
    """As text, if a date is infinite or lies outside Python's years 1 to 9999."""
    import pyarrow as pa
    import pyarrow.compute as pc

    plain = column.cast(pa.timestamp(column.type.unit)) if hasattr(column.type, "tz") else column
    try:
        pc.min_max(plain).as_py()
    except (OverflowError, ValueError):
        return plain.cast(pa.string())
    return column


def _narrowed(column: Any) -> Any:
    """DuckDB sums integers in 128 bits, which Arrow hands over as decimals."""
    import pyarrow as pa

    try:
        return column.cast(pa.int64())
    except pa.ArrowInvalid:
        return column


@contextmanager
def _interruptible(db: Connection, cancel: threading.Event | None) -> Iterator[None]:
    if cancel is None:
        yield
        return
    finished = threading.Event()

    def watch() -> None:
        while not finished.wait(0.05):
            if cancel.is_set():
                db.duck.interrupt()

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        finished.set()
        watcher.join()
