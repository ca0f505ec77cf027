"""All that an export would send with each row of a batch, without sending anything."""

import polars as pl

from corpusal.corpus.screening import keep_screened
from corpusal.ledger.aids import find_aids
from corpusal.ledger.batches import find_batch
from corpusal.store import Database, find_experiment, read_sql
from corpusal.store.screens import make_screen


def outgoing(database: Database, batch: int | None) -> pl.DataFrame:
    settings = database.settings
    screen = make_screen(keep_screened(database), settings.source)
    with database.reading() as db:
        place = {"experiment": find_experiment(db).id, "batches": [find_batch(db, batch).batch]}
        rows = db.frame(read_sql("export/batches"), **place, vendor=None, order=None)
        rows = rows.filter(
            state="pending", sentence_state="pending", is_private=False, is_translated=False
        )
        table = rows.select("id", "source", "draft")
        if rows.height:
            table = table.with_columns(find_aids(db, rows, screen, settings.target).columns)
            context = db.frame(read_sql("export/context"), chosen=rows.select("id"))
            table = table.join(context, "id", "left", maintain_order="left")
    return table.select("id", "source", *(c.name for c in table[:, 2:] if c.count()))
