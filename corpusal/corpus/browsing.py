"""Reads for looking through a project: pages of sentences, its sets, and a query's rows."""

from __future__ import annotations

import unicodedata
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING

from corpusal.corpus.results import HeldOutSet
from corpusal.errors import UsageError
from corpusal.store import Connection, Database, read_sql
from corpusal.store.outputs import OutputGuard
from corpusal.store.queries import run_query

if TYPE_CHECKING:
    import polars as pl

STATES = ("pool", "pending", "labeled", "dev", "test", "excluded")

_WIDENING = 16  # how much further to look each time that a range of ids gives too few rows


def export_query(
    database: Database, query: str, path: Path, cancel: Event | None, force: bool
) -> int:
    from corpusal.formats import write_table

    with database.reading() as db:
        rows = run_query(db, query, cancel=cancel)
    write_table(rows, path, OutputGuard(database, force))
    return rows.height


def sentence_page(
    db: Connection, start: int | None, backward: bool, search: str, state: str | None, limit: int
) -> pl.DataFrame:
    """Look through ever wider ranges of ids, so that a page costs the same in any corpus."""
    import polars as pl

    if state is not None and state not in STATES:
        raise UsageError(f"A state is one of {', '.join(STATES)}; not {state!r}.")
    if limit < 1:
        raise UsageError(f"The limit must be at least 1, not {limit}.")
    last = db.value("SELECT next_sentence_id - 1 FROM private.project")
    step = -1 if backward else 1
    near = (last if backward else 1) if start is None else start
    near = min(max(near, 0), last) if backward else max(min(near, last + 1), 1)
    wanted = {"state": state, "search": unicodedata.normalize("NFC", search), "direction": step}
    pages: list[pl.DataFrame] = []
    width = limit
    while not pages or (limit and 1 <= near <= last):
        far = near + step * (min(width, last + 1) - 1)
        low, high = sorted((near, far))
        pages.append(
            db.frame(read_sql("browse/sentences"), low=low, high=high, limit=limit, **wanted)
        )
        limit -= pages[-1].height
        near, width = far + step, width * _WIDENING
    return pl.concat(pages[::step])


def held_out_sets(db: Connection) -> list[HeldOutSet]:
    query = """
        SELECT name, kind, count(*) AS sentences FROM private.held_out
        GROUP BY ALL ORDER BY kind, name
    """
    return db.records(HeldOutSet, query)
