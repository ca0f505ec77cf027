"""The list of actions, and undoing one."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from corpusal.corpus.personal import screen_again, sentences_about_people
from corpusal.corpus.results import Action
from corpusal.errors import UsageError
from corpusal.store import Connection, Database, read_sql
from corpusal.store.states import settle

if TYPE_CHECKING:
    import polars as pl

_RANK_COUNT = "SELECT count(*) FROM every.oov_rank WHERE rank IS NOT NULL"
_OTHER_WAYS_BACK = {
    "select": "Cancel the batch with `corpusal batch cancel`.",
    "reject": "Bring the sentences back with `corpusal restore --where \"flag = 'rejected'\"`.",
    "exclude": "Use `corpusal restore`.",
    "restore": "Use `corpusal exclude`.",
    "mask": "Use `corpusal exclude` on the masked sentences.",
    "accept": "Use `corpusal returns refuse`.",
    "refuse": "Use `corpusal returns accept`.",
    "language": "To buy nothing more in it, give it weight = 0 in corpusal.toml.",
    "aim": "Set another aim, or run `corpusal aim --clear`.",
}


def list_actions(db: Connection) -> list[Action]:
    query = """
        SELECT id, kind, summary, created_at, undone_at IS NOT NULL AS undone
        FROM private.action ORDER BY id
    """
    return db.records(Action, query)


def undo(database: Database, action_id: int | None) -> Action:
    with database.writing() as db:
        actions = list_actions(db)
        if action_id is None and db.tag and not db.is_joint:
            query = (
                "SELECT action_id FROM private.origin ANTI JOIN private.foreign_origin USING (id)"
            )
            own = {number for (number,) in db.rows(query)}
            actions = [action for action in actions if action.id in own]
        action = _undoable(actions, action_id)
        dropped = list_origins(db).filter(action=action.id)
        if obstacles := dependants(db, dropped, may_lose_returns=False):
            raise UsageError(
                f"Action {action.id} ({action.kind}) cannot be undone: {'; '.join(obstacles)}."
            )
        drop_origins(db, dropped, is_removal=False, may_lose_ranks=False)
    return replace(action, undone=True)


def _undoable(actions: list[Action], action_id: int | None) -> Action:
    if action_id is None:
        for action in reversed(actions):
            if not action.is_undoable or action.undone:
                continue
            if action.kind == "import":  # paid work is not undone on a guess
                raise UsageError(
                    f"The latest action that `undo` reverts is an import ({action.summary}), and"
                    f" that takes its id: `corpusal undo {action.id}`."
                )
            return action
        raise UsageError("There is no add, import or holdout to undo.")
    found = next((action for action in actions if action.id == action_id), None)
    if found is None:
        raise UsageError(f"There is no action {action_id}; `corpusal history` lists them.")
    if found.undone:
        raise UsageError(f"Action {action_id} has been undone already.")
    if not found.is_undoable:
        way_back = _OTHER_WAYS_BACK.get(found.kind, "")
        raise UsageError(f"Only an add, import or holdout can be undone. {way_back}".strip())
    return found


def list_origins(db: Connection) -> pl.DataFrame:
    return db.frame("""
        SELECT id, action_id AS action, role, name, path, target_path, language
        FROM private.origin ORDER BY id
    """)


def origins_named(origins: pl.DataFrame, origin: str) -> pl.DataFrame:
    import polars as pl

    path = str(Path(origin).resolve())
    inside = pl.col("path").str.starts_with(str(Path(path) / "_")[:-1])
    found = origins.filter((pl.col("path") == path) | (pl.col("target_path") == path) | inside)
    if found.is_empty():
        found = origins.filter(name=origin)
        if found["path"].n_unique() > 1:
            paths = ", ".join(map(str, found["path"].unique(maintain_order=True)))
            raise UsageError(f"Several files are named {origin}. Give one of: {paths}")
    return found


def dependants(db: Connection, dropped: pl.DataFrame, *, may_lose_returns: bool) -> list[str]:
    return [each for own in db.languages() for each in _dependants(own, dropped, may_lose_returns)]


def _dependants(db: Connection, dropped: pl.DataFrame, may_lose_returns: bool) -> Iterator[str]:
    for kind, name, state in db.rows(read_sql("history/dependants"), dropped=dropped.select("id")):
        if kind == "holdout":
            yield f"action {name} held sentences out of it (`corpusal undo {name}`)"
        elif kind == "experiment":
            yield f"experiment {name} started from it (`{db.command} experiment delete`)"
        elif state == "pending":
            yield f"batch {name} has its sentences out (`{db.command} batch cancel {name}`)"
        elif not may_lose_returns:
            paid = f"batch {name} paid for" if kind == "batch" else f"action {name} imported"
            yield (
                f"{paid} translations of it{db.in_words} (undo the import, or lose them with"
                " `corpusal remove --origin FILE --with-translations`)"
            )


def drop_origins(
    db: Connection, dropped: pl.DataFrame, *, is_removal: bool, may_lose_ranks: bool
) -> None:
    ranks, personal = db.value(_RANK_COUNT), sentences_about_people(db, dropped["id"].to_list())
    given = {"dropped": dropped.select("id"), "actions": dropped["action"].to_list()}
    for step in ("history/drop_returns", "history/drop_origins"):
        for own in db.languages():
            own.run(read_sql(step), is_removal=is_removal, **given)
    # Those that stay, by another file, may now be under the ordinary rule.
    ((rules, language),) = db.rows("SELECT screened_with, source FROM private.project")
    if rules is not None:
        screen_again(db, personal, rules, language)
    settle(db)
    if not may_lose_ranks and db.value(_RANK_COUNT) < ranks:  # the transaction is undone
        raise UsageError(
            "People have ranked translations of this text for the expert. To lose their ranks,"
            " use `corpusal remove --origin FILE --with-translations`."
        )
