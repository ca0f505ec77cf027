"""Brings a database to this version's schema."""

import duckdb

from corpusal.errors import DamageError, ProjectError
from corpusal.store.connection import Connection, read_sql, sql_files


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
    for views in sql_files("views"):
        db.run(read_sql(views))
    return applied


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
