"""The files that a project's text came from."""

from pathlib import Path

from corpusal.store.connection import Connection


def added_files(db: Connection) -> set[Path]:
    """Their resolved paths. No output may replace one."""
    return {Path(path) for (path,) in db.rows("export/added_files")}
