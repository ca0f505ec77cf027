"""Runs SQL with named parameters and tables."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING, Any, TypeVar

import duckdb

if TYPE_CHECKING:
    import polars as pl
    import pyarrow as pa

Record = TypeVar("Record")


@cache
def read_sql(name: str) -> str:
    """The text of `sql/<name>.sql`."""
    return files("corpusal.sql").joinpath(f"{name}.sql").read_text(encoding="utf-8")


@cache
def sql_files(folder: str) -> list[str]:
    entries = files("corpusal.sql").joinpath(folder).iterdir()
    return sorted(f"{folder}/{e.name[:-4]}" for e in entries if e.name.endswith(".sql"))


class Connection:
    """An open database. Each method runs `query` and returns its last statement's result.

    A keyword that holds a polars or Arrow table is readable under that name; any other is the
    parameter `$name`.
    """

    def __init__(self, duck: duckdb.DuckDBPyConnection) -> None:
        self.duck = duck
        self.action: str | None = None  # the last one recorded, as in "action 7 (import)"

    def run(self, query: str, /, **arguments: Any) -> None:
        with self._result(query, arguments):
            pass

    def rows(self, query: str, /, **arguments: Any) -> list[tuple[Any, ...]]:
        with self._result(query, arguments) as result:
            return list(result.fetchall())

    def value(self, query: str, /, **arguments: Any) -> Any:
        """The first cell, or None without one. For a change, the number of rows changed."""
        rows = self.rows(query, **arguments)
        return rows[0][0] if rows else None

    def records(self, kind: type[Record], query: str, /, **arguments: Any) -> list[Record]:
        """One dataclass a row, its fields filled from the columns of the same names."""
        with self._result(query, arguments) as result:
            names = [column[0] for column in result.description]
            return [kind(**dict(zip(names, row, strict=True))) for row in result.fetchall()]

    def arrow(self, query: str, /, **arguments: Any) -> pa.Table:
        with self._result(query, arguments, lazy=True) as result:
            return result.to_arrow_table()

    def frame(self, query: str, /, **arguments: Any) -> pl.DataFrame:
        import polars as pl

        return pl.DataFrame(self.arrow(query, **arguments))

    def blocks(self, query: str, size: int, /, **arguments: Any) -> Iterator[pa.RecordBatch]:
        """Stream the result. Run nothing else on this connection until it ends."""
        with self._result(query, arguments, lazy=True) as result:
            yield from result.to_arrow_reader(size)

    @contextmanager
    def _result(self, query: str, arguments: dict[str, Any], lazy: bool = False) -> Iterator[Any]:
        tables = {
            name: _Releasable(value)
            for name, value in arguments.items()
            if hasattr(value, "schema")
        }
        for name, lent in tables.items():
            self.duck.register(name, lent if hasattr(lent.table, "num_rows") else lent.table)
        try:
            *earlier, last = self.duck.extract_statements(query)
            for statement in earlier:
                self.duck.execute(statement, _parameters(statement, arguments))
            if lazy:  # a relation hands its rows to Arrow without a copy
                yield self.duck.sql(last.query, params=_parameters(last, arguments))
            else:
                yield self.duck.execute(last, _parameters(last, arguments))
        finally:
            for name, lent in tables.items():
                lent.table = None
                with suppress(duckdb.Error):  # a failed transaction refuses even this
                    self.duck.unregister(name)


class _Releasable:
    """DuckDB keeps what was registered until the transaction ends. This lets the rows go sooner."""

    def __init__(self, table: Any) -> None:
        self.table = table.to_arrow() if hasattr(table, "to_arrow") else table

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self.table.__arrow_c_stream__(requested_schema)

    def __arrow_c_schema__(self) -> object:
        return self.table.schema.__arrow_c_schema__()


def _parameters(statement: Any, arguments: dict[str, Any]) -> dict[str, Any] | None:
    return {name: arguments[name] for name in statement.named_parameters} or None
