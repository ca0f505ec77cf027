"""Keeps the record of which sentences give dev or test text away, in whatever order they came."""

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
    for own in db.languages():
        _make_target_keys(own)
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


def without_references(db: Connection, pairs: pl.DataFrame) -> pl.DataFrame:
    """The pairs whose `target` is no reference of a dev or test set."""
    query = "SELECT md5_number_lower(key) IN (SELECT key FROM private.reference_key) FROM keys"
    is_reference = db.frame(query, keys=_keys(pairs["target"]).to_frame("key")).to_series()
    return pairs.filter(~is_reference.fill_null(False))


def _make_target_keys(db: Connection) -> None:
    query = """
        SELECT EXISTS (FROM private.own_held_sentence) AND (
            EXISTS (FROM private.translation WHERE target_key IS NULL)
            OR EXISTS (FROM private.held_out_line WHERE reference_keys IS NULL)
        )
    """
    if not db.value(query):
        return
    query = "SELECT sentence_id, version, target FROM private.translation WHERE target_key IS NULL"
    targets = db.frame(query)
    references = db.frame("""
        SELECT origin_id, position, unnest(list_prepend(reference, other_references)) AS target
        FROM private.held_out_line WHERE reference_keys IS NULL
        """)
    query = """
        UPDATE private.translation t SET target_key = md5_number_lower(k.target)
        FROM targets k WHERE k.sentence_id = t.sentence_id AND k.version = t.version;

        UPDATE private.held_out_line h SET reference_keys = k.keys
        FROM (
            SELECT origin_id, position, list(md5_number_lower(target)) AS keys
            FROM refs GROUP BY ALL
        ) k
        WHERE k.origin_id = h.origin_id AND k.position = h.position
    """
    db.run(
        query,
        targets=targets.with_columns(_keys(targets["target"])),
        refs=references.with_columns(_keys(references["target"])),
    )


def _keys(texts: pl.Series) -> pl.Series:
    import polars as pl

    from corpusal.text.keys import loose_key

    return texts.to_frame("target").select(target=loose_key(pl.col("target"))).to_series()


def _finder(db: Connection, guarded: pl.DataFrame) -> QuotationFinder | None:
    if guarded.is_empty():
        return None
    from corpusal.text.quotations import QuotationFinder

    return QuotationFinder(guarded, db.value("SELECT source FROM private.project"))
