"""A log of the files that the project's text was written to, so that `remove` can name them.

It is a file, and no table, because writing an export or a snapshot needs only a reading turn.
"""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from corpusal.store.database import Database

# The ids of the sentences in a file; or all the labeled ones; or it may hold any.
Contents = Sequence[int] | Literal["labeled", "any"]

_LOG = Path("logs", "outputs.jsonl")


@dataclass(frozen=True)
class Output:
    path: str
    contents: Contents
    action: int  # the latest when it was written


def log_output(database: Database, files: Iterable[Path], contents: Contents) -> None:
    with database.reading() as db:
        action = db.value("SELECT coalesce(max(id), 0) FROM private.action")
    lines = (json.dumps(vars(Output(str(file.resolve()), contents, action))) for file in files)
    with suppress(OSError):  # a project that cannot be written can still be exported
        (database.folder / _LOG).parent.mkdir(exist_ok=True)
        with (database.folder / _LOG).open("a", encoding="utf-8") as log:
            log.write("".join(f"\n{line}" for line in lines))


def logged_outputs(database: Database) -> Iterator[Output]:
    with suppress(FileNotFoundError), (database.folder / _LOG).open(encoding="utf-8") as log:
        for line in log:
            with suppress(ValueError):  # blank, or cut off by a kill
                yield Output(**json.loads(line))
