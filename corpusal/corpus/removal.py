"""Deleting a file's text for good, from all that corpusal manages.

The rows go in one transaction, which records the removal as unfinished. The files are cleared after
it; if a kill comes between, whoever opens the project next does that.
"""

from __future__ import annotations

import shutil
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC
from pathlib import Path
from typing import TYPE_CHECKING

from corpusal.corpus.conditions import erase_conditions, erase_logged_conditions
from corpusal.corpus.history import dependants, drop_origins, list_origins, origins_named
from corpusal.corpus.results import Removal
from corpusal.errors import BusyError, InputError, UsageError
from corpusal.runtime import progress
from corpusal.store import Connection, Database, model_folders, read_sql
from corpusal.store.actions import record_action
from corpusal.store.backups import delete_backups
from corpusal.store.copies import compact
from corpusal.store.outputs import logged_outputs

if TYPE_CHECKING:
    import polars as pl


def remove(database: Database, origin: str, *, with_translations: bool) -> int:
    """Returns how many sentences went with the file."""
    path = Path(origin).resolve()
    with database.writing() as db:
        dropped = _with_old_versions(db, origins_named(list_origins(db), origin))
        if not db.is_joint and (others := {*dropped["language"]} - {db.language, None}):
            raise UsageError(
                f"{origin} was read for {' and '.join(sorted(others))}, and `remove` deletes it in"
                " every language. If you mean that, leave out --target."
            )
        _check_dependants(db, dropped, origin, with_translations)
        db.run(read_sql("history/before_removal"), dropped=dropped.select("id"))
        for own in db.languages():
            own.run(read_sql("history/drop_terms"), dropped=dropped.select("id"))
        if dropped.height:
            drop_origins(db, dropped, is_removal=True, may_lose_ranks=with_translations)
        removed = int(db.value(read_sql("history/after_removal")))
        erase_conditions(db)
        if dropped.filter(role="return").height:
            progress.note("Its translations are deleted. What they cost stays on the bill.")
        sample_lines = _remove_from_aims(db, database, path, is_added=bool(dropped.height))
        if not dropped.height and not sample_lines:
            earlier = _earlier_removal(db, origin, path)
            progress.note(f"{origin} has been removed already.")
            _tell_holders(earlier.still_held)
            return 0
        held = _holders(db, database, dropped["action"].to_list()) if dropped.height else []
        action = record_action(db, "remove", f"{origin}: {removed:,} sentences")
        query = """
            INSERT INTO private.removal VALUES ($action, $origin, $path, $removed, $held, false)
        """
        db.run(query, action=action, origin=origin, path=str(path), removed=removed, held=held)
    finish_removals(database)
    _tell_holders(held)
    return removed


def list_removals(db: Connection) -> list[Removal]:
    query = "SELECT origin, sentences, still_held FROM private.removal ORDER BY action_id"
    return [Removal(origin, sentences, tuple(held)) for origin, sentences, held in db.rows(query)]


def has_unfinished(db: Connection) -> bool:
    return bool(db.value("SELECT count(*) FROM private.removal WHERE NOT finished"))


def finish_removals(database: Database) -> None:
    with database.reading() as db:
        # A removal with no path is the last release's, and so older than any backup.
        query = "SELECT max(action_id), count(path) FILTER (NOT finished) FROM private.removal"
        ((latest, may_be_backed_up),) = db.rows(query)
    if may_be_backed_up:
        for backup in delete_backups(database):
            progress.note(f"Deleted {backup}, which may have held the text.")
    shutil.rmtree(database.folder / "cache", ignore_errors=True)
    erase_logged_conditions(database.folder)
    first = database.languages()[0]  # for which an owner's name is its folder's
    for owner in (database.folder / model_folders.MODELS).glob("*/"):
        # An interrupted training keeps a copy of its text.
        with suppress(BusyError), model_folders.claim(first, owner.name, ""):
            model_folders.discard_unrecorded(first, owner.name)
    compact(database)
    with database.writing() as db:  # which also sweeps what a kill left in the second copy
        db.run("UPDATE private.removal SET finished = true WHERE action_id <= $id", id=latest)


def _with_old_versions(db: Connection, named: pl.DataFrame) -> pl.DataFrame:
    query = """
        SELECT unnest(list_prepend(id, replaces)) AS id FROM private.origin WHERE id IN (FROM named)
    """
    return list_origins(db).join(db.frame(query, named=named.select("id")), on="id", how="semi")


def _check_dependants(
    db: Connection, dropped: pl.DataFrame, origin: str, with_translations: bool
) -> None:
    obstacles = dependants(db, dropped, may_lose_returns=with_translations)
    if not with_translations and (returns := dropped.filter(role="return")).height:
        obstacles.append(
            f"{returns['name'][0]} holds returned translations (to lose them, add"
            " --with-translations)"
        )
    if obstacles:
        raise UsageError(f"{origin} cannot be removed: {'; '.join(obstacles)}.")


def _earlier_removal(db: Connection, origin: str, path: Path) -> Removal:
    query = """
        SELECT origin, sentences, still_held FROM private.removal
        WHERE origin = $origin OR path = $path ORDER BY action_id DESC
    """
    if found := db.records(Removal, query, origin=origin, path=str(path)):
        return found[0]
    raise UsageError(f"No text came from {origin}; `corpusal history` lists the files.")


def _remove_from_aims(db: Connection, database: Database, path: Path, *, is_added: bool) -> int:
    """Delete the lines of stored samples that came from the file, or hold a sentence of it."""
    import polars as pl

    from corpusal.formats import read_segments
    from corpusal.text.cleaning import clean_sources
    from corpusal.text.keys import loose_key
    from corpusal.text.splitting import split_paragraphs

    settings = database.settings
    lines = db.frame("SELECT DISTINCT text FROM private.aim_line")
    if lines.is_empty():
        return 0
    cut = (  # whichever way it was split when it was added
        split_paragraphs(lines["text"], settings.source, every_cut=every) for every in (False, True)
    )
    split = (lines.with_columns(part=each).explode("part") for each in cut)
    parts = pl.concat([*split, lines.with_columns(part="text")])
    in_file = [lines.clear()]
    if not is_added and path.is_file():  # older batches did not record their sample's file
        with suppress(InputError):
            frames = read_segments(
                path, source=settings.source, target=settings.target, purpose="pool"
            )
            in_file += [clean_sources(frame["source"]).to_frame("text") for frame in frames]
    return int(
        db.value(
            read_sql("history/remove_from_aims"),
            parts=parts.select("text", key=loose_key(pl.col("part"))),
            in_file=pl.concat(in_file),
            path=str(path),
            folder=str(path / "_")[:-1],
        )
    )


def _holders(db: Connection, database: Database, actions: list[int]) -> list[str]:
    """What has the removed text, and is the user's to delete or to ask back."""
    query = """
        SELECT DISTINCT id, folder FROM every.model
        WHERE folder IS NOT NULL AND id IN (
            SELECT unnest([m.id, m.reverse_id])
            FROM every.trained_sentence t JOIN every.model m ON m.id = t.model_id
            WHERE t.sentence_id IN (SELECT id FROM removed WHERE is_translated)
        )
        ORDER BY id
    """
    held = [
        f"model {number}, in {folder}"
        for number, folder in db.rows(query)
        if (database.folder / folder).exists()
    ]
    first = min(actions)
    added_at = db.value("SELECT created_at FROM private.action WHERE id = $id", id=first)
    for encoder in sorted((database.folder / model_folders.MODELS).glob("embedders/*")):
        if encoder.stat().st_mtime >= added_at.replace(tzinfo=UTC).timestamp():
            held.append(f"the embedding model {encoder.relative_to(database.folder)}")

    removed = db.frame("SELECT id, is_translated FROM removed")
    ids = set(removed["id"])
    latest = {output.path: output for output in logged_outputs(database)}
    for output in latest.values():
        if output.contents == "labeled":
            has_it = removed["is_translated"].any()
        else:
            has_it = output.contents == "any" or not ids.isdisjoint(output.contents)
        if has_it and output.action >= first:
            held.append(output.path)
    query = """
        SELECT DISTINCT batch, vendor FROM private.ledger
        WHERE experiment_id = 0 AND sent_at IS NOT NULL AND sentence_id IN (SELECT id FROM removed)
        ORDER BY ALL
    """
    return held + [
        f"{vendor or 'the vendor'}, who was sent batch {number}{own.in_words}"
        for own in db.languages()
        for number, vendor in own.rows(query)
    ]


def _tell_holders(held: Sequence[str]) -> None:
    if held:
        progress.note(
            "These still hold the text, or may:" + "".join(f"\n  {each}" for each in held)
        )
