"""Whole databases in `backups/`: one from before each upgrade, and the damaged ones set aside."""

import os
import shutil
from datetime import UTC, datetime
from itertools import count
from pathlib import Path

from corpusal.runtime import progress
from corpusal.runtime.files import DRAFTS
from corpusal.store.copies import copy_database
from corpusal.store.database import DATABASE_FILE, Database
from corpusal.store.migrations import missing_migrations

BACKUPS = "backups"
WORKSHOP = Path(BACKUPS, "recovering")  # where `recover` builds the new database


def back_up_before_upgrade(database: Database) -> Path | None:
    """None if another process has upgraded the project meanwhile."""
    with database.connect(write=True, files=True) as db:
        if not missing_migrations(db):
            return None
        format = db.value("SELECT max(version) FROM private.migration")
        path = database.folder / BACKUPS / f"format-{format}.duckdb"
        path.parent.mkdir(exist_ok=True)
        for leftover in path.parent.glob(DRAFTS):
            leftover.unlink()
        with progress.task("Backing up the project"):
            copy_database(db, path)
    return path


def upgrade_backups(folder: Path) -> list[Path]:
    """Newest first."""
    found = (folder / BACKUPS).glob("format-*.duckdb")
    numbered = [path for path in found if path.stem.removeprefix("format-").isdecimal()]
    return sorted(numbered, key=lambda path: -int(path.stem.removeprefix("format-")))


def set_aside(database: Database) -> Path:
    """A new folder with the database and its log, as they are. No connection may be open."""
    day = datetime.now(UTC).date()
    names = (database.folder / BACKUPS / f"damaged-{day}-{number}" for number in count(1))
    folder = next(name for name in names if not name.exists())
    folder.mkdir(parents=True)
    for path in database.folder.glob(f"{DATABASE_FILE}*"):
        if path == database.path or path.name.startswith(database.log.name):
            try:
                os.link(path, folder / path.name)  # takes no room, and reads no bad sector
            except OSError:  # the file system has no hard links
                shutil.copyfile(path, folder / path.name)
    return folder


def delete_backups(database: Database) -> list[Path]:
    """Delete each whole database that corpusal put in `backups/`. Returns those worth naming."""
    home = database.folder / BACKUPS
    named = [*upgrade_backups(database.folder), *sorted(home.glob("damaged-*"))]
    for path in (*named, *home.glob(DRAFTS), database.folder / WORKSHOP):
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)
    return named
