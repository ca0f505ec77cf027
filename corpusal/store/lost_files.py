"""The files whose text `recover` could not save whole, until they are added again."""

import shlex
from dataclasses import dataclass

from corpusal.errors import UsageError
from corpusal.store.connection import Connection, read_sql


@dataclass(frozen=True)
class LostFile:
    command: str  # what read it, such as "add pool" or "holdout"
    name: str
    path: str | None
    target_path: str | None
    language: str | None = None  # that it was read for, of several

    def __str__(self) -> str:
        paths = shlex.join(filter(None, (self.path, self.target_path)))
        target = f" --target {self.language}" if self.language else ""
        return f"corpusal{target} {self.command} {paths}".strip()


def list_lost_files(db: Connection, *, but_pools: bool = False) -> list[LostFile]:
    query = """
        SELECT a.kind AS command, o.name, o.path, o.target_path, o.language
        FROM private.origin o JOIN private.action a ON a.id = o.action_id
        WHERE starts_with(o.source_digest, 'lost:')
            AND NOT ($but_pools AND o.role IN ('pool', 'glossary'))
            AND o.id NOT IN (FROM private.replaced_origin)
            AND NOT EXISTS (
                FROM private.origin again JOIN private.action later ON later.id = again.action_id
                WHERE again.id > o.id AND NOT starts_with(again.source_digest, 'lost:')
                    AND coalesce(again.language = o.language, true) AND (
                    (again.role = o.role AND o.source_digest = 'lost:' || again.source_digest)
                    OR (later.kind = a.kind AND again.path = o.path)  -- it has changed since
                )
            )
        GROUP BY ALL ORDER BY min(o.id)
    """
    return db.records(LostFile, query, but_pools=but_pools)


def require_lost_files(db: Connection) -> None:
    """Until they are back, owned text would be bought again, and test text sold or trained on."""
    if lost := list_lost_files(db, but_pools=True):
        commands = "".join(f"\n  {file}" for file in lost)
        raise UsageError(
            "The recovery lost labeled or test text. Add it again first, with the options that you"
            f" used:{commands}\nIf it is gone, run `corpusal recover --without-lost-files`."
        )


def give_up_lost_files(db: Connection) -> None:
    db.run(
        "UPDATE private.origin SET source_digest = NULL WHERE starts_with(source_digest, 'lost:')"
    )


def replace_lost_files(db: Connection, origins: list[int], *, is_corpus: bool) -> None:
    """For `add`, once its lines are stored and the table `incoming` has their sentences."""
    if db.value("SELECT count(*) FROM private.origin WHERE starts_with(source_digest, 'lost:')"):
        db.run(read_sql("recovery/replace_lost"), origins=origins, is_corpus=is_corpus)
