"""Copies of the database, made by DuckDB: opening the live file by other means drops its lock."""

from pathlib import Path

import duckdb

from corpusal.errors import InputError
from corpusal.runtime import progress
from corpusal.runtime.files import DRAFTS, replacing
from corpusal.store.connection import Connection
from corpusal.store.database import Database, is_damage
from corpusal.store.outputs import OutputGuard


def snapshot(database: Database, path: Path, force: bool) -> None:
    """Write a copy that DuckDB 1.1 and later read too."""
    guard = OutputGuard(database, force)
    guard.check(path)
    if not path.parent.is_dir():
        raise InputError("name a file in a folder that exists.", path)
    with database.connect(write=False, files=True) as db, progress.task("Writing the snapshot"):
        copy_database(db, path, ", STORAGE_VERSION 'v1.0.0'")
    guard.wrote([path])


def compact(database: Database) -> None:
    """Rewrite the file, so that deleted text is not left in its free blocks."""
    with database.connect(write=True, files=True) as db, progress.task("Rewriting the database"):
        # Copies that a kill left half written. Nobody writes one now: that takes this lock.
        for pattern in (DRAFTS, f".{database.path.name}.*.partial*"):
            for leftover in database.folder.glob(pattern):
                leftover.unlink()
        db.duck.execute("CHECKPOINT")
        copy_database(db, database.path)


def copy_database(db: Connection, path: Path, options: str = "") -> None:
    """Whole or not at all. `db` may touch files; `options` are those of ATTACH."""
    try:
        with replacing(path) as draft:
            literal = duckdb.ConstantExpression(str(draft.resolve()))  # ATTACH takes no parameters
            try:
                db.duck.execute(f"ATTACH {literal} AS copied (TYPE duckdb, READ_WRITE{options})")
                db.duck.execute("COPY FROM DATABASE corpusal TO copied; DETACH copied")
            finally:
                draft.with_name(f"{draft.name}.wal").unlink(missing_ok=True)
    except duckdb.IOException as error:
        if is_damage(error):
            raise
        raise InputError(f"cannot be written: {error}", path) from None
