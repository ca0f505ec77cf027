"""The files that corpusal has written for the user: which it may replace, and what text they hold.

The log is a file, and no table, because writing an export or a snapshot needs only a reading turn.
"""

import hashlib
import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from corpusal.errors import InputError, OverwriteError
from corpusal.settings import SETTINGS_FILE
from corpusal.store.database import DATABASE_FILE, Database

# The ids of the sentences in a file; or all the labeled ones; or it may hold any.
Contents = Sequence[int] | Literal["labeled", "any"]

_LOG = Path("logs", "outputs.jsonl")
_OWN = (SETTINGS_FILE, DATABASE_FILE, f"{DATABASE_FILE}.wal", "backups", "models", _LOG)


@dataclass(frozen=True)
class Output:
    path: str
    digest: str
    contents: Contents
    action: int  # the latest when it was written


@dataclass(frozen=True)
class OutputGuard:
    """A file is replaced only if it is byte for byte what corpusal wrote there, or with `force`."""

    database: Database
    force: bool = False
    contents: Contents = "any"

    def check(self, path: Path) -> None:
        if any(path.resolve().is_relative_to(self.database.folder / name) for name in _OWN):
            raise InputError("that name is kept for the project's own files. Choose another.", path)
        if path.exists() and not path.is_file():
            raise InputError("this is a folder or a device; name a file to write.", path)
        if self.force or not path.exists():
            return
        # By name, and not by whole path, so that the folder can be moved.
        name = path.resolve().name
        ours = {o.digest for o in logged_outputs(self.database) if Path(o.path).name == name}
        if not ours or file_digest(path) not in ours:
            cause = "it has changed since corpusal wrote it" if ours else "it exists already"
            raise OverwriteError(
                f"{cause}, and may hold somebody's work. Choose another name, or replace it with"
                " --force.",
                path,
            )

    def wrote(self, paths: Iterable[Path]) -> None:
        with self.database.reading() as db:
            action = db.value("SELECT coalesce(max(id), 0) FROM private.action")
        written = [Output(str(p.resolve()), file_digest(p), self.contents, action) for p in paths]
        with suppress(OSError):  # a project that cannot be written can still be exported
            (self.database.folder / _LOG).parent.mkdir(exist_ok=True)
            with (self.database.folder / _LOG).open("a", encoding="utf-8") as log:
                log.write("".join(f"\n{json.dumps(vars(output))}" for output in written))


def logged_outputs(database: Database) -> Iterator[Output]:
    with suppress(FileNotFoundError), (database.folder / _LOG).open(encoding="utf-8") as log:
        for line in log:
            with suppress(ValueError):  # blank, or cut off by a kill
                yield Output(**json.loads(line))


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
