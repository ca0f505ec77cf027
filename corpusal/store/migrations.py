"""Brings a database to this version's schema, in each of its target languages."""

import re
from collections.abc import Iterable

import duckdb

from corpusal.errors import DamageError, ProjectError
from corpusal.store.connection import Connection, read_sql, sql_files
from corpusal.store.schemas import ALL_LANGUAGES, LAYERED, SHARED, qualified, suffixed

LANGUAGES_SINCE = 17  # the first format that may have several


def _migrations() -> dict[int, str]:
    return {int(name.split("/")[1].split("_")[0]): name for name in sql_files("migrations")}


def latest_format() -> int:
    return max(_migrations())


def missing_migrations(db: Connection) -> list[int]:
    try:
        applied = {version for (version,) in db.rows("SELECT version FROM private.migration")}
    except duckdb.CatalogException:
        raise DamageError("corpusal.duckdb is damaged, or is not a corpusal database.") from None
    known = _migrations().keys()
    if applied - known:
        raise ProjectError(
            f"This project has format {max(applied)}, from a newer corpusal; this one reads up to"
            f" format {max(known)}. Upgrade corpusal to open it."
        )
    return sorted(known - applied)


def migrate(db: Connection) -> list[int]:
    """Returns the versions that it applied. Views hold no data, so they are made anew."""
    applied = make_tables(db, latest_format())
    _make_views(db)
    return applied


def _make_views(db: Connection) -> None:
    languages = db.languages()
    for own in languages:
        own.run(f"CREATE OR REPLACE MACRO private.language() AS {_literal(own.tag)}::VARCHAR")
        if own.further:
            own.run(read_sql("languages/views"))
    for views in sql_files("views"):  # one by one, as a view may read an earlier one of `every`
        for statement in db.duck.extract_statements(read_sql(views)):
            for own in languages:
                own.run(statement.query)
    if db.tag is None:
        return
    db.run(f"CREATE SCHEMA IF NOT EXISTS {ALL_LANGUAGES}")
    query = """
        SELECT view_name FROM duckdb_views()
        WHERE database_name = current_database() AND schema_name = 'main' AND NOT internal
    """
    for (view,) in db.rows(query):
        parts = (
            f"SELECT {_literal(own.tag)} AS language, *"
            f' FROM "{suffixed("main", own.further)}".{view}'
            for own in languages
        )
        db.run(f"CREATE OR REPLACE VIEW {ALL_LANGUAGES}.{view} AS {' UNION ALL '.join(parts)}")


def _literal(text: str | None) -> str:
    return str(duckdb.ConstantExpression(text))  # a view takes no parameters


def make_languages(db: Connection, further: Iterable[str]) -> None:
    """Give each of these languages that lacks them empty tables like the first one's."""
    query = """
        SELECT table_name, sql FROM duckdb_tables()
        WHERE database_name = current_database() AND schema_name = 'private'
    """
    tables = {name: sql for name, sql in db.rows(query) if name not in SHARED | LAYERED}
    for code in sorted({*further} - {*db.session.further}):
        db.run(";".join(f'CREATE SCHEMA "{suffixed(name, code)}"' for name in ("private", "main")))
        for name, sql in tables.items():
            db.run(re.sub(r"^[^(]*", f"CREATE TABLE {qualified(suffixed(name, code))}", sql))
        db.session.further = (*db.session.further, code)
        db.in_language(code).run(read_sql("languages/tables"))


def make_tables(db: Connection, format: int) -> list[int]:
    """Apply the migrations up to `format`, and return those that were missing."""
    db.run("""
        CREATE SCHEMA IF NOT EXISTS private;
        CREATE TABLE IF NOT EXISTS private.migration (version INTEGER PRIMARY KEY)
        """)
    missing = [version for version in missing_migrations(db) if version <= format]
    for version in missing:
        db.run(read_sql(_migrations()[version]))
        db.run("INSERT INTO private.migration VALUES ($version)", version=version)
    return missing
