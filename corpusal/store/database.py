"""A project's database file, opened briefly and in turn."""

import copy
import os
import re
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import duckdb

from corpusal.errors import DamageError, ProjectError, QueryError, UsageError
from corpusal.runtime import interrupts
from corpusal.runtime.files import replacing
from corpusal.settings import SETTINGS_FILE, Settings, parse_settings
from corpusal.store.connection import Connection, Session
from corpusal.store.instances import attached
from corpusal.store.locking import is_writable, take_turn, wait_until
from corpusal.store.migrations import migrate
from corpusal.store.schemas import suffixed
from corpusal.store.second_copy import SecondCopy
from corpusal.validation import Count, validated

DATABASE_FILE = "corpusal.duckdb"

_HOLDER = re.compile(r"Conflicting lock is held in (?:(.*?) )?\(?PID (\d+)")
_DAMAGE = re.compile(
    "Corrupt database file|Corrupt WAL|Failure while replaying WAL|WAL does not match database"
    "|This WAL was created for"
    "|not a valid DuckDB database file|Could not read enough bytes"
    "|Could not read from file .*Input/output error"
)
_QUOTES_THE_USER = re.compile("(Binder|Catalog|Constraint|Conversion|Parser) Error")
_FILE_ERRORS = (
    duckdb.IOException,
    duckdb.FatalException,
    duckdb.TransactionException,
    duckdb.SerializationException,
    OSError,
)


@dataclass(frozen=True)
class DatabaseSettings:
    memory_limit: str = "1GB"  # past it, DuckDB spills to cache/
    threads: Count | None = None


class Database:
    """Holds no connection between calls, so other processes can always take their turn.

    `timeout` is how many seconds to wait for a turn before `BusyError`; None waits on. Of several
    target languages it has the first, but `is_joint`: actions that can do so cover them all.
    """

    def __init__(self, folder: Path, settings: Settings, timeout: float | None = None) -> None:
        self.folder = folder
        self.take_settings(settings)
        self.timeout = timeout
        self.path = folder / DATABASE_FILE
        self.log = folder / f"{DATABASE_FILE}.wal"
        self.second_copy: SecondCopy | None = SecondCopy(folder)
        self._open = threading.local()

    def take_settings(self, common: Settings, target: str | None = None) -> None:
        self.common_settings = common
        self.settings = common.in_language(target or common.target)
        self.is_joint = bool(common.several) and target is None

    def in_language(self, target: str) -> "Database":
        view = copy.copy(self)
        view.take_settings(self.common_settings, target)
        return view

    def languages(self) -> list["Database"]:
        return [*map(self.in_language, self.settings.targets)]

    def own(self, name: str) -> str:
        """The name of a file or folder that each language has for itself."""
        is_first = self.settings.target == self.settings.targets[0]
        return suffixed(name, "" if is_first else self.settings.target)

    def create(self) -> None:
        with self.connect(write=True, create=True) as db, _transaction(db):
            migrate(db)

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        """A read-only connection. Inside another block of this thread, that block's own."""
        if (session := getattr(self._open, "session", None)) is not None:
            yield self._connection(session)
            return
        with self.connect(write=False) as db:
            yield db

    @contextmanager
    def writing(self, *, copy_anew: bool = False) -> Iterator[Connection]:
        """One transaction: all of it is stored, or none.

        Once the block has ended, the work is in the main file, and in the ledger's second copy.
        With `copy_anew`, all of that copy is written again.
        """
        with ExitStack() as until_closed, self.connect(write=True) as db:
            with _transaction(db):
                yield db
                second = self.second_copy
                is_copied = second is not None and second.prepare(db, anew=copy_anew)
                until_closed.enter_context(interrupts.postponed())
            interrupts.note_commit(db.session.action or ("a change" if is_copied else None))
            try:
                if second is not None and is_copied:
                    second.confirm()
                db.duck.execute("CHECKPOINT")  # closing does it too, but hides a failure
            except (duckdb.Error, OSError) as error:
                if is_damage(error):
                    raise
                raise self._only_in_log(error) from None

    @contextmanager
    def changing_settings(self) -> Iterator[tuple[Any, Connection]]:
        """corpusal.toml as a tomlkit document, and a transaction. Both are stored, or neither."""
        import tomlkit

        path = self.folder / SETTINGS_FILE
        with ExitStack() as until_stored, self.writing() as db:
            document = tomlkit.parse(path.read_text(encoding="utf-8-sig"))
            yield document, db
            changed = parse_settings(text := tomlkit.dumps(document))
            until_stored.enter_context(interrupts.postponed())
            until_stored.enter_context(replacing(path)).write_text(text, encoding="utf-8")
        is_named = bool(self.settings.several) and not self.is_joint
        self.take_settings(changed, self.settings.target if is_named else None)
        with self.writing():  # for the second copy to get the new file
            pass

    @contextmanager
    def connect(
        self, *, write: bool, create: bool = False, files: bool = False
    ) -> Iterator[Connection]:
        """A connection in its turn. With `files` it may touch other files, and has to be alone."""
        if getattr(self._open, "session", None) is not None:
            raise RuntimeError("This thread would wait for its own connection to close.")
        if not create and not self.path.is_file():
            raise DamageError(f"The project is damaged: {self.path} is missing.")
        if not write and self.log.exists() and is_writable(self.folder):
            self._fold_log()
        with (
            self._plain_errors(),
            take_turn(self.folder, write=write, alone=files, timeout=self.timeout),
            self._wait_for_file(write, files, self.timeout) as duck,
        ):
            self._open.session = Session(duck, self.settings.targets[0])
            try:
                yield self._connection(self._open.session)
            finally:
                self._open.session = None

    def modified(self) -> tuple[int, int]:
        """When the settings and the database last changed, in nanoseconds. It never waits."""
        return _modified(self.folder / SETTINGS_FILE), _modified(self.path)

    def scratch(self) -> Path:
        """The folder for files that can be made again."""
        (self.folder / "cache").mkdir(exist_ok=True)
        return self.folder / "cache"

    def _connection(self, session: Session) -> Connection:
        return Connection(session, self.settings.target, is_joint=self.is_joint)

    def _fold_log(self) -> None:
        """Move what a kill or a full disk left in the log into the main file.

        It never waits: the log may be a live writer's, and reading works without this.
        """
        with (
            suppress(ProjectError, duckdb.Error, OSError),
            take_turn(self.folder, write=True, timeout=0),
            self._wait_for_file(True, False, 0) as duck,
        ):
            # A log that holds only half a commit is cleared by nothing less than another commit.
            duck.execute("""
                BEGIN; CREATE TABLE folding (x INTEGER); DROP TABLE folding; COMMIT; CHECKPOINT
                """)

    def _only_in_log(self, error: Exception) -> ProjectError:
        cause = "the disk is full" if "No space left" in str(error) else str(error).splitlines()[0]
        return ProjectError(
            f"The action is stored, but so far only in {self.log} ({cause}). Do not repeat it, and"
            " do not delete that file. Free some space and run `corpusal check`, which moves it"
            f" into {DATABASE_FILE}."
        )

    @contextmanager
    def _wait_for_file(
        self, write: bool, files: bool, timeout: float | None
    ) -> Iterator[duckdb.DuckDBPyConnection]:
        """Other programs know nothing of our lock; DuckDB's own names them."""
        opened, stack, config = [], ExitStack(), self._config()

        def attempt() -> str | None:
            try:
                opening = attached(self.path, config, write=write, files=files)
                opened.append(stack.enter_context(opening))
            except duckdb.IOException as error:
                if "lock" not in str(error).replace(str(self.path), "").lower().split():
                    raise
                held = _HOLDER.search(str(error))
                return f"{held[1] or 'a program'} (process {held[2]})" if held else "a program"
            except (duckdb.ParserException, duckdb.InvalidInputException) as error:
                raise UsageError(f"[database] in {SETTINGS_FILE}: {error}") from None
            except duckdb.Error as error:
                if "file handle conflict" not in str(error):
                    raise
                raise ProjectError(
                    f"This program has {self.path} open already. Close that connection, or give it"
                    " a copy made with `corpusal snapshot`."
                ) from None
            return None

        with stack:
            wait_until(attempt, timeout)
            yield opened[0]

    def _config(self) -> dict[str, Any]:
        table = self.settings.table("database")
        chosen = validated(DatabaseSettings, table, f"[database] in {SETTINGS_FILE}")
        with suppress(OSError):
            self.scratch()
        return {
            **{key: value for key, value in vars(chosen).items() if value is not None},
            "temp_directory": str(self.folder / "cache" / f"spill-{os.getpid()}"),
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "python_enable_replacements": False,
        }

    @contextmanager
    def _plain_errors(self) -> Iterator[None]:
        try:
            yield
        except duckdb.OutOfMemoryException:
            raise ProjectError(
                "The database ran out of memory or of room in cache/; nothing was changed. Free"
                ' some disk space, or set memory_limit = "4GB" under [database] in'
                f" {SETTINGS_FILE}."
            ) from None
        except (duckdb.Error, OSError, QueryError) as error:
            if is_damage(error):
                found = str(error).splitlines()[0].rstrip(".!")
                raise DamageError(f"{self.path} is damaged ({found}).") from None
            if "COMMIT succeeded" in str(error):  # a large commit checkpoints by itself
                raise self._only_in_log(error) from None
            if not isinstance(error, _FILE_ERRORS):
                raise
            if "No space left" in str(error):
                raise ProjectError(
                    f"The disk that holds {self.folder} is full. Free some space and try again;"
                    " no action was half stored."
                ) from None
            raise ProjectError(f"Cannot use {self.path}: {error}") from None
        except RuntimeError as error:
            # How DuckDB reports Ctrl-C; it does not always give the cause.
            if isinstance(error.__cause__, KeyboardInterrupt) or str(error) == "Query interrupted":
                raise KeyboardInterrupt from None
            raise


def is_damage(error: BaseException) -> bool:
    """DuckDB has no class for these in Python, and Arrow passes on only their text."""
    return bool(_DAMAGE.search(str(error)) and not _QUOTES_THE_USER.match(str(error)))


@contextmanager
def _transaction(db: Connection) -> Iterator[None]:
    db.duck.begin()
    try:
        yield
    except BaseException:
        with suppress(duckdb.Error):
            db.duck.rollback()
        raise
    db.duck.commit()


def _modified(path: Path) -> int:
    with suppress(OSError):
        return path.stat().st_mtime_ns
    return 0
