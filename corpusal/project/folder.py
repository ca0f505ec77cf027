"""Making, finding and opening a project's folder."""

from contextlib import suppress
from pathlib import Path

from corpusal.corpus.removal import finish_removals, has_unfinished
from corpusal.corpus.screening import is_screened, keep_screened
from corpusal.corpus.targets import check_targets, start_languages
from corpusal.errors import DamageError, InputError, ProjectError
from corpusal.runtime import interrupts, progress
from corpusal.runtime.trust import trust
from corpusal.settings import SETTINGS_FILE, Settings, load_settings, write_settings
from corpusal.store.backups import back_up_before_upgrade
from corpusal.store.currency import check_currency, name_currency
from corpusal.store.database import DATABASE_FILE, Database
from corpusal.store.locking import is_writable
from corpusal.store.migrations import missing_migrations
from corpusal.store.outputs import OutputGuard
from corpusal.store.screens import current_rules
from corpusal.store.second_copy import FOLDER, SecondCopy


def find_folder(start: Path) -> Path:
    """`start` or its nearest parent that is a project; `start` if none is."""
    folders = (start, *start.parents)
    return next((folder for folder in folders if _holds_project(folder)), start)


def _holds_project(folder: Path) -> bool:
    return any((folder / name).exists() for name in (SETTINGS_FILE, DATABASE_FILE, FOLDER))


def has_settings(folder: Path) -> bool:
    path = folder / SETTINGS_FILE
    return path.is_file() and path.stat().st_size > 0


def unopened(folder: Path, timeout: float | None) -> Database:
    """The project's database, of which nothing has been read yet."""
    if not has_settings(folder):
        if _holds_project(folder):
            raise DamageError(
                f"The project is damaged: {folder / SETTINGS_FILE} is missing or empty."
            )
        raise ProjectError(
            f"{folder} is not a corpusal project: it has no {SETTINGS_FILE}. Make one with"
            " `corpusal init DIR --source en --target es`, or name one with -C DIR."
        )
    return Database(folder, load_settings(folder), timeout)


def open_folder(folder: Path, timeout: float | None) -> Database:
    """Upgrade the project, and finish what a kill or a change of settings has left to do."""
    database = unopened(folder, timeout)
    with interrupts.tracking_commits():  # none of this is the action that the user asked for
        _catch_up(database)
    return database


def record_old_reports(database: Database, format: int) -> None:
    """Up to format 4 there was no log of outputs, so `report` could not replace its own files."""
    reports = [path for path in (database.folder / "reports").rglob("*") if path.is_file()]
    if format <= 4 and reports:
        OutputGuard(database, contents=()).wrote(reports)


def _catch_up(database: Database) -> None:
    with database.reading() as db:  # once only: opening is most of a short command's time
        if not (missing := missing_migrations(db)):
            needs_upkeep = SecondCopy(database.folder).needs_upkeep(db)
            check_targets(db, database.settings)
            is_interrupted = has_unfinished(db)
            is_current = is_screened(db, current_rules(database))
            lacks_currency = check_currency(db, database.settings.currency)
    if missing:
        _upgrade(database, missing[0] - 1)
        _catch_up(database)
        return
    if needs_upkeep and is_writable(database.folder):
        _keep_up_copy(database)
    if lacks_currency and is_writable(database.folder):
        with database.writing() as db:
            name_currency(db, database.settings.currency)
    if is_interrupted:
        finish_removals(database)
    if not is_current:
        keep_screened(database)


def _upgrade(database: Database, format: int) -> None:
    from corpusal.corpus.upgrading import upgrade

    backup = back_up_before_upgrade(database)
    record_old_reports(database, format)
    upgrade(database)
    if backup is not None:
        progress.note(f"The project is upgraded. Its database as it was before is {backup}.")


def _keep_up_copy(database: Database) -> None:
    try:
        with database.writing():
            pass
    except DamageError:
        raise
    except ProjectError as error:  # on a full disk, reading must still work
        progress.note(f"The ledger's second copy could not be brought up to date. {error}")


def create_folder(folder: Path, settings: Settings) -> None:
    if _holds_project(folder):
        raise ProjectError(f"{folder} holds a project already. Choose another folder.")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        try:
            (database := Database(folder, settings)).create()
            if settings.several:
                database.second_copy = None  # there is nothing to copy yet
                with database.writing() as db:
                    start_languages(db, settings.targets[1:])
            write_settings(settings, folder)
        except BaseException:
            for name in (SETTINGS_FILE, DATABASE_FILE, f"{DATABASE_FILE}.wal"):
                (folder / name).unlink(missing_ok=True)
            raise
    except OSError as error:
        raise ProjectError(f"Cannot make a project in {folder}: {error.strerror}.") from None
    with suppress(InputError):  # with no home folder to write to, all but outside programs work
        trust(folder)
