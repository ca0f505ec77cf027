"""Reversible exclusions."""

from corpusal.runtime import progress
from corpusal.store import Database, find_experiment, redo_if_stale
from corpusal.store.actions import record_action
from corpusal.store.queries import sentences_where
from corpusal.store.states import settle

_CHANGES = {
    "exclude": """
        UPDATE private.sentence SET banned = $reason, is_rejected = false
        WHERE id IN (FROM chosen)
            -- What is rejected in one language may still be trained on in another.
            AND (banned IS NULL OR id IN (SELECT id FROM every.sentence WHERE state = 'labeled'))
            AND id NOT IN (SELECT id FROM {sentences} WHERE state IN ('dev', 'test'))
    """,
    # Only the flag that shows is cleared: junk that a user had also excluded is junk again.
    "restore": """
        UPDATE private.sentence s SET
            banned = NULL,
            is_rejected = false,
            public_kinds = if(is_private, private_kinds, public_kinds),
            junk = CASE WHEN banned IS NOT NULL OR is_private THEN junk END
        FROM (
            SELECT id, bool_or(flag_kind = 'private') AS is_private FROM {sentences}
            WHERE id IN (FROM chosen) AND state = 'excluded' GROUP BY id
        ) shown
        WHERE shown.id = s.id AND (coalesce(banned, junk) IS NOT NULL OR is_private)
    """,
}


def shown_sentences(database: Database) -> str:
    """SQL for the sentences with their states in the language that the user named, or in each."""
    return "every.sentence" if database.is_joint else "private.sentence"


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
        change = _CHANGES[kind].format(sentences=shown_sentences(database))
        changed = int(db.value(change, chosen=chosen, reason=reason))
        if changed:
            record_action(db, kind, f"{changed:,} where {where}")
            settle(db)
        query = f"""
            SELECT count(DISTINCT id) FROM {shown_sentences(database)}
            WHERE id IN (FROM chosen) AND state = 'excluded'
        """
        if kind == "restore" and (held := db.value(query, chosen=chosen)):
            progress.note(
                f"{held:,} stay excluded: they are junk or private too, match a dev or test set, or"
                " are no longer in their file."
            )
    return changed
