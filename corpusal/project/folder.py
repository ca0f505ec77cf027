"""Making, finding and opening a project's folder."""

from contextlib import suppress
from pathlib import Path

from corpusal.corpus.removal import finish_removals, has_unfinished
from corpusal.corpus.screening import current_rules, is_screened, keep_screened
from corpusal.errors import InputError, ProjectError
from corpusal.runtime.trust import trust
from corpusal.settings import SETTINGS_FILE, Settings, load_settings, write_settings
from corpusal.store.database import DATABASE_FILE, Database


def find_folder(start: Path) -> Path:
    """`start` or its nearest parent that is a project; `start` if none is."""
    folders = (start, *start.parents)
    return next((folder for folder in folders if (folder / SETTINGS_FILE).is_file()), start)


def open_folder(folder: Path, timeout: float | None) -> Database:
    if not (folder / SETTINGS_FILE).is_file():
        raise ProjectError(
            f"{folder} is not a corpusal project: it has no {SETTINGS_FILE}. Make one with"
            " `corpusal init DIR --source en --target es`, or name one with -C DIR."
        )
    database = Database(folder, load_settings(folder), timeout)
    if database.is_outdated():
        from corpusal.corpus.upgrading import upgrade

        upgrade(database)
    with database.reading() as db:
        is_interrupted, is_current = has_unfinished(db), is_screened(db, current_rules(database))
    if is_interrupted:
        finish_removals(database)
    if not is_current:
        keep_screened(database)
    return database


def create_folder(folder: Path, settings: Settings) -> None:
    if (folder / SETTINGS_FILE).exists() or (folder / DATABASE_FILE).exists():
        raise ProjectError(f"{folder} holds a project already. Choose another folder.")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        try:
            Database(folder, settings).create()
            write_settings(settings, folder)
        except BaseException:
            for name in (SETTINGS_FILE, DATABASE_FILE, f"{DATABASE_FILE}.wal"):
                (folder / name).unlink(missing_ok=True)
            raise
    except OSError as error:
        raise ProjectError(f"Cannot make a project in {folder}: {error.strerror}.") from None
    with suppress(InputError):  # with no home folder to write to, all but outside programs work
        trust(folder)
