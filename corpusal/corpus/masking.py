"""Offering private sentences for sale with a placeholder in the place of each value."""

from corpusal.corpus.indexing import store_new_sentences
from corpusal.corpus.screening import keep_screened
from corpusal.corpus.staging import describe_sentences
from corpusal.store import Database, find_experiment, read_sql, redo_if_stale
from corpusal.store.actions import record_action
from corpusal.store.queries import sentences_where
from corpusal.store.screens import make_screen
from corpusal.store.states import settle
from corpusal.text.tokenising import Tokeniser


def mask(database: Database, where: str) -> int:
    """Put a masked copy of each private sentence that meets `where` into the pool, on its lines.

    The original stays held back. Returns how many sentences got a copy.
    """
    return redo_if_stale(lambda: _mask(database, where))


def _mask(database: Database, where: str) -> int:
    settings = database.settings
    screen = make_screen(keep_screened(database), settings.source)
    query = """
        SELECT id AS original_id, source FROM private.sentence
        WHERE id IN (FROM chosen) AND flag LIKE 'private: %' ORDER BY id
    """
    with database.reading() as db:
        live = find_experiment(db)
        originals = db.frame(query, chosen=sentences_where(db, where))
    if originals.is_empty():
        return 0
    copies = originals.with_columns(source=screen.mask(originals["source"]))
    with database.writing() as db:
        live.check_unmoved(db)
        new = db.frame(read_sql("adding/masked_ids"), copies=copies)
        if new.height:
            tokeniser = Tokeniser(settings.source, case_fold=settings.case_fold)
            store_new_sentences(db, describe_sentences(new, screen), tokeniser)
        masked = db.frame(read_sql("adding/masked_lines"), copies=copies)["original_id"].n_unique()
        if masked:
            record_action(db, "mask", f"{masked:,} where {where}")
            settle(db)
    return masked
