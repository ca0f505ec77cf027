"""The files that a project is made of, and that its text came from."""

from pathlib import Path

from corpusal.settings import SETTINGS_FILE
from corpusal.store.database import DATABASE_FILE, Database


def protected_files(database: Database) -> set[Path]:
    """Their resolved paths. No output may replace one."""
    with database.reading() as db:
        added = {Path(path) for (path,) in db.rows("export/added_files")}
    return added | {(database.folder / name).resolve() for name in (SETTINGS_FILE, DATABASE_FILE)}
