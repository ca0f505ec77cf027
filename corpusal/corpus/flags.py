"""Reversible exclusions."""

from corpusal.runtime import progress
from corpusal.store import Database, find_experiment, redo_if_stale
from corpusal.store.actions import record_action
from corpusal.store.queries import sentences_where
from corpusal.store.states import settle

_CHANGES = {
    "exclude": """
        UPDATE private.sentence SET banned = $reason
        WHERE id IN (FROM chosen) AND state NOT IN ('dev', 'test') AND banned IS NULL
    """,
    # Only the flag that shows is cleared: junk that a user had also excluded is junk again.
    "restore": """
        UPDATE private.sentence SET
            banned = NULL,
            is_rejected = false,
            public_kinds = if(flag_kind = 'private', private_kinds, public_kinds),
            junk = CASE WHEN banned IS NOT NULL OR flag_kind = 'private' THEN junk END
        WHERE id IN (FROM chosen) AND (
            state = 'excluded' AND (coalesce(banned, junk) IS NOT NULL OR flag_kind = 'private')
        )
    """,
}


def exclude(database: Database, where: str, reason: str) -> int:
    return redo_if_stale(lambda: _flag(database, "exclude", where, reason))


def restore(database: Database, where: str) -> int:
    return redo_if_stale(lambda: _flag(database, "restore", where))


def _flag(database: Database, kind: str, where: str, reason: str | None = None) -> int:
    with database.reading() as db:  # a user's SQL never runs where it could write
        live = find_experiment(db)
        chosen = sentences_where(db, where)
    with database.writing() as db:
        live.check_unmoved(db)
        changed = int(db.value(_CHANGES[kind], chosen=chosen, reason=reason))
        if changed:
            record_action(db, kind, f"{changed:,} where {where}")
            settle(db)
        query = """
            SELECT count(*) FROM private.sentence WHERE id IN (FROM chosen) AND state = 'excluded'
        """
        if kind == "restore" and (held := db.value(query, chosen=chosen)):
            progress.note(
                f"{held:,} stay excluded: they are junk or private too, match a dev or test set, or"
                " are no longer in their file."
            )
    return changed
