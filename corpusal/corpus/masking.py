"""Offering private sentences for sale with a placeholder in the place of each value."""

from corpusal.corpus.flags import shown_sentences
from corpusal.corpus.indexing import store_new_sentences
from corpusal.corpus.screening import keep_screened
from corpusal.corpus.staging import describe_sentences
from corpusal.store import Database, find_experiment, read_sql, redo_if_stale
from corpusal.store.actions import record_action
from corpusal.store.queries import sentences_where
from corpusal.store.screens import make_screen, with_known_names
from corpusal.store.states import settle
from corpusal.text.messages import keeps_placeholders
from corpusal.text.tokenising import Tokeniser


def mask(database: Database, where: str, model: str | None = None) -> int:
    """Put a masked copy of each private sentence that meets `where` into the pool, on its lines.

    The original stays held back. `model` finds further names. Returns how many got a copy.
    """
    return redo_if_stale(lambda: _mask(database, where, model))


def _mask(database: Database, where: str, model: str | None) -> int:
    settings = database.settings
    screen = make_screen(keep_screened(database), settings.source)
    query = f"""
        SELECT DISTINCT id AS original_id, source, context FROM {shown_sentences(database)}
        WHERE id IN (FROM chosen) AND flag_kind = 'private' ORDER BY id
    """
    with database.reading() as db:
        live = find_experiment(db)
        screen = with_known_names(db, screen)
        originals = db.frame(query, chosen=sentences_where(db, where))
    if originals.is_empty():
        return 0
    entities = None
    if model is not None:
        from corpusal.embeddings.entities import find_entities

        entities = find_entities(model, originals["source"].to_list())
    copies = originals.with_columns(source=screen.mask(originals["source"], entities))
    with database.writing() as db:
        live.check_unmoved(db)
        # `%s@example.org` would lose its `%s`, and the translation would not fit the program.
        copies = copies.filter(list(map(keeps_placeholders, originals["source"], copies["source"])))
        new = db.frame(read_sql("adding/masked_ids"), copies=copies)
        if new.height:
            tokeniser = Tokeniser(settings.source, case_fold=settings.case_fold)
            store_new_sentences(db, describe_sentences(new, screen), tokeniser)
        masked = db.frame(read_sql("adding/masked_lines"), copies=copies)["original_id"].n_unique()
        if masked:
            record_action(db, "mask", f"{masked:,} where {where}")
            settle(db)
    return masked
