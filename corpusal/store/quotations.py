"""Keeps the record of which sentences quote dev or test text, in whatever order they came."""

from __future__ import annotations

from typing import TYPE_CHECKING

from corpusal.runtime import progress
from corpusal.store.connection import Connection

if TYPE_CHECKING:
    import polars as pl

    from corpusal.text.quotations import QuotationFinder

_BLOCK = 100_000  # sentences


def finder_for_new_sentences(db: Connection) -> QuotationFinder | None:
    """Whoever stores a sentence searches it with this. None while nothing is guarded."""
    query = """
        SELECT id AS guarded_id, source FROM private.sentence WHERE id IN (FROM private.guarded)
    """
    return _finder(db, db.frame(query))


def store_quotations(db: Connection, found: pl.DataFrame) -> None:
    db.run("INSERT INTO private.quotation BY NAME FROM found", found=found)


def guard_new_sets(db: Connection) -> None:
    """Search every sentence for the dev and test text that is new."""
    new = """
        SELECT id AS guarded_id, source FROM private.sentence
        WHERE id IN (SELECT sentence_id FROM private.held_sentence EXCEPT FROM private.guarded)
    """
    any_new = "SELECT sentence_id FROM private.held_sentence EXCEPT FROM private.guarded LIMIT 1"
    if db.value(any_new) is None or (finder := _finder(db, guarded := db.frame(new))) is None:
        return
    import polars as pl

    from corpusal.text.keys import loose_key

    with progress.task("Looking for quoted test text"):
        found = [
            finder.find(pl.DataFrame(block).with_columns(loose_key=loose_key(pl.col("source"))))
            for block in db.blocks("SELECT id AS sentence_id, source FROM private.sentence", _BLOCK)
        ]
    store_quotations(db, pl.concat(found))
    db.run("INSERT INTO private.guarded SELECT guarded_id FROM guarded", guarded=guarded)


def _finder(db: Connection, guarded: pl.DataFrame) -> QuotationFinder | None:
    if guarded.is_empty():
        return None
    from corpusal.text.quotations import QuotationFinder

    return QuotationFinder(guarded, db.value("SELECT source FROM private.project"))
