"""The text that models are trained on. `start` is a simulation's frozen start; None is live."""

import polars as pl

from corpusal.corpus.glossary import stored_terms
from corpusal.engines import Engine
from corpusal.store import Connection
from corpusal.store.lost_files import require_lost_files

_MOST_BPE_SENTENCES = 1_000_000


def labeled_pairs(db: Connection) -> pl.DataFrame:
    require_lost_files(db)
    return db.frame("SELECT source, target FROM private.labeled_pair ORDER BY sentence_id, version")


def glossary_for(db: Connection, engine: Engine, start: int | None = None) -> pl.DataFrame | None:
    terms = stored_terms(db, start) if engine.takes_glossary else None
    return terms if terms is not None and terms.height else None


def dev_pairs(db: Connection, start: int | None = None) -> pl.DataFrame | None:
    """A simulation keeps to the dev sets that there were at its start."""
    query = """
        SELECT s.source, h.reference AS target
        FROM private.held_out_line h
        JOIN private.origin o ON o.id = h.origin_id AND o.role = 'dev'
        JOIN private.sentence s ON s.id = h.sentence_id
        LEFT JOIN private.start ON start.id = $start::INTEGER
        WHERE h.reference <> '' AND (start.id IS NULL OR o.action_id <= start.action_id)
        ORDER BY o.id, h.position
    """
    dev = db.frame(query, start=start)
    return dev if dev.height else None


def pool_text(db: Connection, start: int | None = None) -> pl.Series:
    """Source text to learn the BPE from, beside L. A large pool is sampled evenly."""
    query = """
        WITH pool AS (
            SELECT id, source FROM private.sentence
            WHERE CASE
                WHEN $start::INTEGER IS NULL
                    THEN state = 'pool' OR (state = 'pending' AND in_owned > 0)
                ELSE id IN (
                    SELECT sentence_id FROM private.start_sentence
                    WHERE start_id = $start AND in_pool > 0
                )
            END
        )
        SELECT source FROM pool WHERE id % (1 + (SELECT count(*) FROM pool) // $most) = 0
        ORDER BY id
    """
    return db.frame(query, start=start, most=_MOST_BPE_SENTENCES).to_series()
