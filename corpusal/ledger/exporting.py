"""Writing batches out, and recording that they have gone."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path

import polars as pl

from corpusal.corpus.records import Band, Exported, Order, Quote
from corpusal.corpus.screening import count_withheld, keep_screened
from corpusal.errors import UsageError
from corpusal.formats import Brief, format_to_write, write_segments
from corpusal.formats.trainers import shape_named
from corpusal.ledger.aids import find_aids
from corpusal.ledger.batches import find_batch, list_batches
from corpusal.ledger.drafts import Drafter, find_drafts
from corpusal.ledger.labeled_export import export_labeled
from corpusal.ledger.orders import (
    check_overall_budget,
    find_order,
    list_orders,
    spending,
    store_details,
)
from corpusal.ledger.pricing import check_batch_money
from corpusal.ledger.since import Since, batch_or_time
from corpusal.runtime import progress
from corpusal.settings import Settings
from corpusal.store import LIVE, Connection, Database, find_experiment, read_sql, redo_if_stale
from corpusal.store.actions import record_action
from corpusal.store.outputs import Contents, OutputGuard
from corpusal.store.screens import make_screen
from corpusal.text.private import Screen

_METADATA = ("batch", "rank", "score", "strategy", "words", "state", "vendor")


@dataclass(frozen=True)
class ExportOptions:
    """Which batches' sentences to write, and what to write beside them."""

    batches: Sequence[int] | None = None
    since: Since | None = None
    experiment: str = LIVE
    vendor: str | None = None
    order: str | int | None = None
    pending_only: bool = False
    with_metadata: bool = False
    with_context: bool = False
    drafter: Drafter | None = None
    due: date | str | None = None
    instructions: str | None = None
    force: bool = False
    bare: bool = False  # with no notes, documents, matches or terms
    with_held_out: bool = False


def export(
    database: Database, path: Path, format: str | None, options: ExportOptions, *, labeled: bool
) -> Exported:
    if options.order is not None and (options.batches or options.since) is not None:
        raise UsageError("An order is of one batch: give --order without --batch or --since.")
    if not labeled:
        if options.with_held_out or shape_named(format):
            flag = "--with-held-out" if options.with_held_out else f"--format {format}"
            raise UsageError(f"{flag} is for a trainer, and goes with --labeled.")
        return export_batches(database, path, format, options)
    unused = ExportOptions(since=options.since, with_metadata=options.with_metadata)
    if options.experiment != LIVE:
        raise UsageError("To export what an experiment bought, use --since 1.")
    if replace(options, force=False, with_held_out=False) != unused:
        raise UsageError(
            "--labeled goes only with --since, --with-metadata, --with-held-out and --format."
        )
    return export_labeled(
        database,
        path,
        format,
        options.since,
        with_metadata=options.with_metadata,
        with_held_out=options.with_held_out,
        force=options.force,
    )


def export_batches(
    database: Database, path: Path, format: str | None, options: ExportOptions
) -> Exported:
    source, target = database.settings.source, database.settings.target
    has_columns = format_to_write(path, source, target, format).write_sides is None
    if options.drafter is not None and not has_columns:
        progress.note("Plain text has no room for drafts, so the order is one for translation.")
        options = replace(options, drafter=None)
    is_out = pl.col("state") == "pending"

    def attempt() -> Exported:
        rules = keep_screened(database)
        with database.reading() as db:
            experiment = find_experiment(db, options.experiment)
            order = None if options.order is None else find_order(db, options.order)
            numbers = [order.batch] if order else _numbers(db, options)
            place = {"experiment": experiment.id, "batches": numbers, "vendor": options.vendor}
            rows = db.frame(read_sql("export/batches"), **place, order=order and order.reference)
            if options.pending_only:
                rows = rows.filter(state="pending")
            screen = screened = None
            if (rows["state"] == "pending").any():  # so the file is for a vendor
                rows, screened = _fit_to_send(db, rows, screen := make_screen(rules, source))
            _check_rows(rows, numbers, options)
            table = rows.select("id", "source", "target")
            if screen:
                table = table.with_columns(comment=pl.lit(None, pl.String))
            if experiment.is_live:
                table = table.with_columns(rows["order"])
            contents: Contents = rows["id"].to_list()
            if screen and has_columns and not options.bare:
                aids = find_aids(db, rows, screen, target)
                table, contents = table.with_columns(aids.columns), [*rows["id"], *aids.match_ids]
            if options.with_context:
                context = db.frame(read_sql("export/context"), chosen=rows.select("id"))
                table, contents = table.join(context, "id", "left", maintain_order="left"), "any"
        rows = rows.with_columns(draft=pl.lit(None, pl.String))
        if options.drafter is not None:
            rows = rows.with_columns(draft=find_drafts(database, rows, options.drafter))
            table = table.with_columns(rows["draft"])
        if options.with_metadata:
            table = table.hstack(rows.select(_METADATA))
        # The file is written under the lock, so that it and the ledger agree on what went out.
        with database.writing() as db:
            experiment.check_unmoved(db)
            if (out := rows.filter(is_out)).height:
                _send(db, database.settings, out, options)
                record_action(db, "export", f"batch {', '.join(map(str, numbers))} to {path.name}")
            orders = {order.reference: order for order in list_orders(db)}
            sent = [orders[reference] for reference in out["order"].unique(maintain_order=True)]
            quotes = tuple(_quote(order, out.filter(order=order.reference)) for order in sent)
            files = write_segments(
                [table],
                path,
                source=source,
                target=target,
                format=format,
                guard=OutputGuard(database, options.force, contents),
                briefs=[Brief(order.reference, order.due, order.instructions) for order in sent],
            )
        return Exported(tuple(files), rows.height, tuple(numbers), quotes, screened)

    return redo_if_stale(attempt)


def _send(db: Connection, settings: Settings, out: pl.DataFrame, options: ExportOptions) -> None:
    before = spending(db, settings).committed
    query = """
        UPDATE private.selection l
        SET sent_at = coalesce(l.sent_at, make_timestamp(epoch_us(now()))),
            draft = coalesce(sent.draft, l.draft)
        FROM sent
        WHERE l.order_id = sent.order_id AND l.rank = sent.rank;

        -- Drafts change the price only while none of the work has come back.
        UPDATE private.purchase_order SET is_post_editing = true
        WHERE post_editing_rate IS NOT NULL
            AND id IN (SELECT order_id FROM sent WHERE draft IS NOT NULL)
            AND id NOT IN (SELECT order_id FROM private.returned_row WHERE order_id IS NOT NULL)
    """
    db.run(query, sent=out.select("order_id", "rank", "draft"))
    if spending(db, settings).committed > before:
        check_overall_budget(db, settings, before, "Send no drafts")
        for number in out["batch"].unique():
            check_batch_money(db, settings, number, "At the post-editing rate")
    for reference in out["order"].unique():
        store_details(db, reference, {"due": options.due, "instructions": options.instructions})


def _fit_to_send(db: Connection, rows: pl.DataFrame, screen: Screen) -> tuple[pl.DataFrame, str]:
    """Without what has become private or needless since it first went out; and a line on that."""
    needless = (pl.col("state") == "pending") & (
        (pl.col("sentence_state") != "pending") | pl.col("is_translated")
    )
    if count := rows.filter(needless).height:
        progress.note(
            f"{count:,} sentences are left out: since they were sent, they have been translated,"
            " held out or excluded. `corpusal batch reject` calls them off."
        )
    is_reference = (pl.col("state") == "returned") & pl.col("is_test_text")
    if count := rows.filter(is_reference).height:
        progress.note(f"{count:,} translated sentences are left out: they are dev or test text.")
    rows = rows.filter(~is_reference)
    kinds = ", ".join(dict.fromkeys((*screen.kinds, *screen.patterns))).replace("_", " ")
    line = f"Screened for {kinds}: {count_withheld(db):,} of the pool's sentences are held back"
    if count := rows.filter("is_private", ~needless).height:
        line += f", and {count:,} that went out earlier are left out of this file"
    return (
        rows.filter(~pl.col("is_private"), ~needless),
        f"{line}. Names are not looked for." if kinds else "Not screened for personal data.",
    )


def _numbers(db: Connection, options: ExportOptions) -> list[int]:
    if options.batches is not None:
        if options.since is not None:
            raise UsageError("Give --batch or --since, not both.")
        return sorted({find_batch(db, n, options.experiment).batch for n in options.batches})
    if options.since is None:
        return [find_batch(db, None, options.experiment).batch]
    first, time = batch_or_time(options.since)
    numbers = [
        batch.batch
        for batch in list_batches(db, options.experiment)
        if batch.batch >= (first or 0) and batch.created_at >= (time or datetime.min)
    ]
    if not numbers:
        raise UsageError(f"There is no batch since {options.since}.")
    return numbers


def _check_rows(rows: pl.DataFrame, numbers: list[int], options: ExportOptions) -> None:
    which = f"Batch {', '.join(map(str, numbers))}"
    if rows.is_empty():
        kind = "pending sentences" if options.pending_only else "sentences"
        whose = f" for {options.vendor}" if options.vendor else ""
        raise UsageError(f"{which} has no {kind}{whose}; see `corpusal batch list`.")
    vendors = rows["vendor"].drop_nulls().unique(maintain_order=True)
    if len(vendors) > 1 and (rows["state"] == "pending").any():
        progress.note(
            f"This file holds the sentences of {' and '.join(vendors)}. Send each its own:"
            " `corpusal export --vendor NAME`."
        )


def _quote(order: Order, rows: pl.DataFrame) -> Quote:
    words = int(rows["words"].sum())
    by_band = rows.group_by("band", "share").agg(pl.sum("words")).sort("band", descending=True)
    bands = tuple(Band(match, share, words, 0) for match, share, words in by_band.rows())
    cost = None
    if order.rate is not None:
        cost = order.rate * sum((band.share * band.quoted_words for band in bands), Decimal(0))
    # The minimum is the whole order's, so a file with a part of it is quoted by the word.
    is_minimum = words == order.quoted_words and (cost or 0) < (order.minimum or 0)
    cost = order.minimum if is_minimum else cost
    return Quote(
        order.reference, order.vendor, order.rate, rows.height, words, cost, bands, is_minimum
    )
