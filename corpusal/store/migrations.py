"""Brings a database to this version's schema."""

from corpusal.errors import ProjectError
from corpusal.store.connection import Connection, read_sql, sql_files


def _migrations() -> dict[int, str]:
    return {int(name.split("/")[1].split("_")[0]): name for name in sql_files("migrations")}


def missing_migrations(db: Connection) -> list[int]:
    applied = {version for (version,) in db.rows("SELECT version FROM private.migration")}
    known = _migrations().keys()
    if applied - known:
        raise ProjectError(
            f"This project has format {max(applied)}, from a newer corpusal; this one reads up to"
            f" format {max(known)}. Upgrade corpusal to open it."
        )
    return sorted(known - applied)


def migrate(db: Connection) -> list[int]:
    """Returns the versions that it applied. Views hold no data, so they are made anew."""
    db.run("""
        CREATE SCHEMA IF NOT EXISTS private;
        CREATE TABLE IF NOT EXISTS private.migration (version INTEGER PRIMARY KEY)
        """)
    for version in (missing := missing_migrations(db)):
        db.run(read_sql(_migrations()[version]))
        db.run("INSERT INTO private.migration VALUES ($version)", version=version)
    for views in sql_files("views"):
        db.run(read_sql(views))
    return missing
