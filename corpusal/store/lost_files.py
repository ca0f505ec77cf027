"""The files whose text `recover` could not save whole, until they are added again."""

from dataclasses import dataclass

from corpusal.store.connection import Connection, read_sql


@dataclass(frozen=True)
class LostFile:
    command: str  # what read it, such as "add pool" or "holdout"
    name: str
    path: str | None
    target_path: str | None


def list_lost_files(db: Connection) -> list[LostFile]:
    query = """
        SELECT a.kind AS command, o.name, o.path, o.target_path
        FROM private.origin o JOIN private.action a ON a.id = o.action_id
        WHERE starts_with(o.source_digest, 'lost:')
            AND NOT EXISTS (
                FROM private.origin again
                WHERE again.role = o.role AND again.id > o.id
                    AND o.source_digest = 'lost:' || coalesce(again.source_digest, '')
            )
        GROUP BY ALL ORDER BY min(o.id)
    """
    return db.records(LostFile, query)


def replace_lost_files(db: Connection, action: int, *, is_corpus: bool) -> None:
    """For `add`, once its lines are stored and the table `incoming` has their sentences."""
    if db.value("SELECT count(*) FROM private.origin WHERE starts_with(source_digest, 'lost:')"):
        db.run(read_sql("recovery/replace_lost"), action=action, is_corpus=is_corpus)
