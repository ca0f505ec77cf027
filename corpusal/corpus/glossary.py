"""The project's glossary: terms, and the translations that are wanted for them."""

import hashlib
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import polars as pl

from corpusal.corpus.outgoing import OutgoingScreen
from corpusal.corpus.results import Added, Addition
from corpusal.corpus.tally import SkipTally
from corpusal.corpus.targets import readings
from corpusal.errors import InputError
from corpusal.formats import Layout, limits, read_terms, term_status
from corpusal.runtime import progress
from corpusal.settings import Settings
from corpusal.store import Connection, Database
from corpusal.store.actions import record_action, record_origin
from corpusal.store.screens import current_rules, make_screen
from corpusal.text.cleaning import clean_sources, clean_targets
from corpusal.text.display import counted
from corpusal.text.messages import without_tags

_SYNONYM = r"[^|;； ](?:[^|;；]*[^|;； ])?"  # between the marks that part synonyms in a cell


def add_glossary(database: Database, path: Path, layout: Layout) -> Addition:
    """Add the pairs of any bilingual file as terms. `new` counts those that the project lacked."""
    found = {
        each.database.settings.target: _terms(path, each.database.settings, layout)
        for each in readings(database, [(path.name, path, None)], layout, "glossary")
    }
    if not (size := sum(terms.height for terms, _ in found.values())):
        reasons = ", ".join(skip.reason for _, added in found.values() for skip in added.skipped)
        raise InputError(f"it holds no terms to add{reasons and f' (skipped: {reasons})'}.", path)
    with database.writing() as db:
        summary = f"{path.name}: {counted(size, 'term')}"
        action = cache(partial(record_action, db, "add glossary", summary))
        files = [_store(db.in_language(code), path, *read, action) for code, read in found.items()]
        is_new = any(file.kept and not file.already_added for file in files)
        return Addition(action() if is_new else None, tuple(files))


def _terms(path: Path, settings: Settings, layout: Layout) -> tuple[pl.DataFrame, Added]:
    tally = SkipTally()
    read, kept = _read(path, settings, layout, tally)
    terms = kept.select(pl.col("source", "target").str.extract_all(_SYNONYM))
    if terms.filter(pl.max_horizontal(pl.all().list.len()) > limits.MAX_SYNONYMS).height:
        raise InputError(limits.TOO_MANY_SYNONYMS, path)
    terms = terms.explode("source").explode("target").drop_nulls().unique(maintain_order=True)
    counts = path.name, read, kept.height, tally.report(), {"glossary": kept.height}
    return terms, Added(*counts, language=settings.target if settings.several else None)


def _store(
    db: Connection, path: Path, terms: pl.DataFrame, added: Added, action: Callable[[], int]
) -> Added:
    digest = hashlib.sha256(terms.sort("source", "target").write_csv().encode()).hexdigest()
    earlier = db.rows("""
        SELECT action_id, name, source_digest
        FROM private.origin ANTI JOIN private.foreign_origin USING (id) WHERE role = 'glossary'
        """)
    same = next((number for number, _, stored in earlier if stored == digest), None)
    if same or terms.is_empty():
        return replace(added, already_added=same)
    for number in (number for number, name, _ in earlier if name == path.name):
        progress.note(
            f"The terms of an earlier {path.name} still count. If this file replaces it, run"
            f" `corpusal undo {number}`."
        )
    new = terms.join(stored_terms(db), on=("source", "target"), how="anti").height
    origin = record_origin(
        db, action(), "glossary", path.name, paths=(path, None), digests=(digest, None)
    )
    query = "INSERT INTO private.term BY NAME SELECT *, $origin AS origin_id FROM terms"
    db.run(query, terms=terms.with_row_index("position", 1), origin=origin)
    return replace(added, new=new)


def stored_terms(db: Connection, start: int | None = None) -> pl.DataFrame:
    """Each `source` and `target`: the latest file's first, and within a file in its order.

    With a simulation's `start`, only those that there were then.
    """
    query = """
        SELECT t.source, t.target
        FROM private.term t
        JOIN private.origin o ON o.id = t.origin_id
        LEFT JOIN private.start ON start.id = $start::INTEGER
        WHERE start.id IS NULL OR o.action_id <= start.action_id
        ORDER BY t.origin_id DESC, t.position
    """
    return db.frame(query, start=start)


def screened_terms(terms: pl.DataFrame, screen: OutgoingScreen) -> pl.DataFrame:
    """Those that a vendor may see."""
    return terms.filter(screen.passes(terms["source"]) & screen.passes(terms["target"]))


def vendors_glossary(database: Database) -> pl.DataFrame:
    """The terms that exports give, and that returns are checked for."""
    with database.reading() as db:
        if (terms := stored_terms(db)).is_empty():
            return terms
        screen = make_screen(current_rules(database), database.settings.source)
        return screened_terms(terms, OutgoingScreen(db, screen, database.settings.target))


def _read(
    path: Path, settings: Settings, layout: Layout, tally: SkipTally
) -> tuple[int, pl.DataFrame]:
    """How many rows the file has, and those with both a term and a translation."""
    with progress.task(f"Reading {path.name}"):
        frames = read_terms(path, settings.source, settings.target, layout, settings.several)
    if not frames:
        raise InputError("it holds no terms to add.", path)
    rows = pl.concat(frames)
    rows = rows.with_columns(
        source=clean_sources(without_tags(rows["source"].fill_null(""))),
        target=clean_targets(without_tags(rows["target"].fill_null(""))),
    )
    blanks = (
        pl.when(~pl.col(side).str.contains(_SYNONYM)).then(pl.lit(f"blank {side}"))
        for side in ("source", "target")
    )
    is_marked = pl.Series(map(term_status.is_marked, rows["source"] + " " + rows["target"]))
    marked = pl.when(is_marked).then(pl.lit("marked as forbidden, in brackets"))
    return rows.height, tally.sift(rows.with_columns(pl.coalesce("skip", *blanks, marked)))
