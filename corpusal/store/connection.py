"""Runs SQL with named parameters and tables."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.resources import files
from typing import TYPE_CHECKING, Any, TypeVar

import duckdb

from corpusal.store.schemas import ALL_LANGUAGES, localised, suffixed
from corpusal.text.display import command_in

if TYPE_CHECKING:
    import polars as pl
    import pyarrow as pa

Record = TypeVar("Record")

_parsed: dict[str, list[duckdb.Statement]] = {}  # parsing is a tenth of a small query's time


@cache
def read_sql(name: str) -> str:
    """The text of `sql/<name>.sql`."""
    return files("corpusal.sql").joinpath(f"{name}.sql").read_text(encoding="utf-8")


@cache
def sql_files(folder: str) -> list[str]:
    entries = files("corpusal.sql").joinpath(folder).iterdir()
    return sorted(f"{folder}/{e.name[:-4]}" for e in entries if e.name.endswith(".sql"))


@dataclass
class Session:
    """What the connections of all languages to one open database share."""

    duck: duckdb.DuckDBPyConnection
    first: str  # the project's first target language
    schema: str = "main"  # where the public views are looked for
    action: str | None = None  # the last one recorded, as in "action 7 (import)"

    @cached_property
    def further(self) -> tuple[str, ...]:
        return further_languages(self.duck, "corpusal")

    def use(self, schema: str) -> None:
        if schema != self.schema:
            self.duck.execute(f'USE corpusal."{schema}"')
            self.schema = schema


def further_languages(duck: duckdb.DuckDBPyConnection, database: str) -> tuple[str, ...]:
    """Those after the first, as the database has them: the settings may be older."""
    query = "SELECT schema_name, database_name FROM duckdb_schemas() ORDER BY ALL"
    schemas = (name for name, home in duck.execute(query).fetchall() if home == database)
    return tuple(name.partition("@")[2] for name in schemas if name.startswith("private@"))


class Connection:
    """An open database, in one target language: see `schemas`.

    Each method runs `query` and returns its last statement's result. A keyword that holds a polars
    or Arrow table is readable under that name; any other is the parameter `$name`.
    """

    def __init__(self, session: Session, language: str, *, is_joint: bool = False) -> None:
        self.session, self.duck = session, session.duck
        self.language = language
        self.further = "" if language == session.first else language
        self.is_joint = is_joint  # the user named none of several languages

    @property
    def tag(self) -> str | None:
        """The language, where it has to be told from others."""
        return self.language if self.session.further else None

    @property
    def in_words(self) -> str:
        """Such as " in de", for messages."""
        return f" in {self.tag}" if self.tag else ""

    @property
    def command(self) -> str:
        return command_in(self.tag)

    def in_language(self, language: str) -> Connection:
        return Connection(self.session, language)

    def jointly(self) -> Connection:
        """As if the user had named no language."""
        return Connection(self.session, self.language, is_joint=bool(self.tag))

    def languages(self) -> list[Connection]:
        """One for each target language, starting with the first."""
        return [*map(self.in_language, (self.session.first, *self.session.further))]

    def for_users(self) -> duckdb.DuckDBPyConnection:
        """For SQL that a user wrote, which runs as it is."""
        self.session.use(ALL_LANGUAGES if self.is_joint else suffixed("main", self.further))
        return self.duck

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
        self.session.use(suffixed("main", self.further))
        if self.further or "every." in query:
            query = localised(query, self.further, self.session.further)
        tables = {
            name: _Releasable(value)
            for name, value in arguments.items()
            if hasattr(value, "schema")
        }
        for name, lent in tables.items():
            self.duck.register(name, lent if hasattr(lent.table, "num_rows") else lent.table)
        try:
            if query not in _parsed:
                _parsed[query] = self.duck.extract_statements(query)
            *earlier, last = _parsed[query]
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
