"""The folders under `models/`: which are recorded, which were given up, and who trains there."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import portalocker

from corpusal.errors import BusyError
from corpusal.store.connection import Connection
from corpusal.store.database import Database

MODELS = "models"


def recorded_folders(db: Connection) -> set[str]:
    query = "SELECT folder FROM every.model WHERE folder IS NOT NULL"
    return {folder for (folder,) in db.rows(query)}


def folder_of(database: Database, model: int) -> Path:
    with database.reading() as db:
        query = "SELECT folder FROM private.model WHERE id = $model"
        return database.folder / str(db.value(query, model=model))


def unrecorded(database: Database, owner: str) -> set[str]:
    """The owner's folders that hold no recorded model: trainings that were given up."""
    with database.reading() as db:
        recorded = recorded_folders(db)
    owner = database.own(owner)
    found = (database.folder / MODELS / owner).glob("[0-9a-f]" * 16)
    return {f"{MODELS}/{owner}/{path.name}" for path in found} - recorded


def discard_unrecorded(database: Database, owner: str) -> None:
    discard(database, unrecorded(database, owner))


def discard(database: Database, folders: set[str]) -> None:
    for folder in folders:
        shutil.rmtree(database.folder / folder, ignore_errors=True)
        with suppress(OSError):  # unless it was the owner's last
            (database.folder / folder).parent.rmdir()


@contextmanager
def claim(database: Database, owner: str, refusal: str) -> Iterator[None]:
    """Be the only process that trains for `owner`. The claim cannot outlive the process."""
    (database.folder / "logs").mkdir(exist_ok=True)
    path = database.folder / "logs" / f".{database.own(owner)}.lock"
    lock = portalocker.Lock(path, fail_when_locked=True)
    try:
        lock.acquire()
    except portalocker.LockException:
        raise BusyError(f"{refusal} See `corpusal jobs list`.") from None
    try:
        yield
    finally:
        lock.release()
