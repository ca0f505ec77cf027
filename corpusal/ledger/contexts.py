"""Which entry a returned row answers, where entries with one source differ in their context."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain
from typing import Any

import polars as pl

from corpusal.ledger.attribution import Line, Sender
from corpusal.ledger.tariffs import is_same_vendor
from corpusal.store import Connection, read_sql

UNCLEAR = "several entries have this source: keep the id or the context"
OTHER_CONTEXT = "context differs from the one that was ordered"

_Row = dict[str, Any]
_Entries = dict[str | None, int]  # the ids of one source's sentences, by context


def told_apart(
    db: Connection, rows: pl.DataFrame, sender: Sender, *, in_sequence: bool
) -> pl.DataFrame:
    """Give each row whose source has a context in the project its `number`, or a `skip`.

    `rows` have a cleaned `source`, `target` and `context`, a `reference`, and their id as `number`.
    `in_sequence` is for aligned text. A table may have been sorted, so its order proves nothing.
    """
    query = """
        SELECT source, context, id FROM private.sentence
        WHERE source IN (
            SELECT source FROM private.sentence SEMI JOIN returned USING (source)
            WHERE context IS NOT NULL
        )
    """
    entries: dict[str, _Entries] = defaultdict(dict)
    for source, context, id in db.rows(query, returned=rows.select("source")):
        entries[source][context] = id
    if not entries:
        return rows
    wanted = pl.DataFrame({"id": [id for each in entries.values() for id in each.values()]})
    lines = defaultdict(list)
    for line in db.records(Line, read_sql("returns/lines"), wanted=wanted):
        if _fits(line, sender):
            lines[line.sentence_id].append(line)
    by_place = dict(_places(db, rows, [*chain(*lines.values())])) if in_sequence else {}
    has_contexts = rows["context"].count() > 0

    def settled(row: _Row) -> _Row:
        twins, context = entries.get(row["source"], {}), row["context"]
        # In a file that has contexts, to have none is to mean the entry with none.
        named = twins.get(context) if context or has_contexts else None
        if row["number"] is not None:
            is_swapped = context and named and row["number"] in set(twins.values()) - {named}
            return _skipped(row, OTHER_CONTEXT) if is_swapped else row
        if not twins or named:
            return row | {"number": named}
        if context:
            return _skipped(row, OTHER_CONTEXT)
        ordered = [
            id
            for id in twins.values()
            if any(row["reference"] in (None, line.reference) for line in lines[id])
        ] or [*twins.values()]
        number = ordered[0] if len(ordered) == 1 else by_place.get(row["row"])
        return row | {"number": number} if number else _skipped(row, UNCLEAR)

    return pl.DataFrame(map(settled, rows.to_dicts()), rows.schema)


def _fits(line: Line, sender: Sender) -> bool:
    return (
        (line.is_sent or line.state in ("pending", "returned"))
        and sender.batch in (None, line.batch)
        and sender.order in (None, line.reference)
        and (None in (sender.vendor, line.vendor) or is_same_vendor(line.vendor, sender.vendor))
    )


def _places(db: Connection, rows: pl.DataFrame, lines: list[Line]) -> Iterator[tuple[int, int]]:
    """Each `row` with its sentence, if the rows are those of one order, whole and in sequence."""
    query = """
        SELECT l.reference, list(s.source ORDER BY l.rank), list(s.id ORDER BY l.rank)
        FROM private.ledger l JOIN private.sentence s ON s.id = l.sentence_id
        WHERE l.bought AND l.order_id IN (FROM orders)
        GROUP BY l.reference
    """
    ids = pl.Series("id", [line.order_id for line in lines], pl.Int32)
    orders = db.rows(query, orders=ids.to_frame())
    for (reference,), part in rows.drop_nulls("source").group_by("reference"):
        sources = part["source"].to_list()
        same = [
            ids for name, texts, ids in orders if reference in (None, name) and texts == sources
        ]
        if len(same) == 1:
            yield from zip(part["row"], same[0], strict=True)


def _skipped(row: _Row, reason: str) -> _Row:
    return row | {"skip": row["skip"] or reason}
