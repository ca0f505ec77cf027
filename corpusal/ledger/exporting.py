"""Writing batches and labeled pairs out."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime
from decimal import Decimal
from itertools import chain
from pathlib import Path

import polars as pl

from corpusal.corpus.screening import count_withheld, keep_screened, make_screen
from corpusal.errors import UsageError
from corpusal.formats import write_segments
from corpusal.ledger.batches import find_batch, find_open_batch, list_batches
from corpusal.ledger.orders import (
    check_overall_budget,
    find_order,
    list_orders,
    spending,
    store_details,
)
from corpusal.ledger.pricing import check_batch_money
from corpusal.ledger.records import Band, Exported, Quote
from corpusal.runtime import progress
from corpusal.settings import Settings
from corpusal.store import LIVE, Connection, Database, find_experiment, read_sql, redo_if_stale
from corpusal.store.actions import record_action
from corpusal.store.outputs import Contents, OutputGuard
from corpusal.text.cleaning import clean_targets
from corpusal.text.private import Screen

Since = int | datetime | str  # a batch's number or a time
_COLUMNS = ("id", "source", "target")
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
    drafter: Callable[[list[str]], list[str]] | None = None
    due: date | str | None = None
    instructions: str | None = None
    force: bool = False


def export(
    database: Database, path: Path, format: str | None, options: ExportOptions, *, labeled: bool
) -> Exported:
    if options.order is not None and (options.batches or options.since) is not None:
        raise UsageError("An order is of one batch: give --order without --batch or --since.")
    if not labeled:
        return export_batches(database, path, format, options)
    unused = ExportOptions(since=options.since, with_metadata=options.with_metadata)
    if options.experiment != LIVE:
        raise UsageError("To export what an experiment bought, use --since 1.")
    if replace(options, force=False) != unused:
        raise UsageError("--labeled goes only with --since, --with-metadata and --format.")
    return export_labeled(database, path, format, options)


def export_batches(
    database: Database, path: Path, format: str | None, options: ExportOptions
) -> Exported:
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
            screened = None
            if (rows["state"] == "pending").any():  # so the file is for a vendor
                rows, screened = _fit_to_send(
                    db, rows, make_screen(rules, database.settings.source)
                )
            _check_rows(rows, numbers, options)
            if options.with_context:
                context = db.frame(read_sql("export/context"), chosen=rows.select("id"))
                rows = rows.join(context, on="id", how="left", maintain_order="left")
        is_out = pl.col("state") == "pending"
        extras = ["order"] * experiment.is_live + ["before", "after"] * options.with_context
        rows = rows.with_columns(draft=pl.lit(None, pl.String))
        if options.drafter is not None:
            drafts = options.drafter(rows.filter(is_out)["source"].to_list())
            at = rows.select(is_out).to_series().arg_true()
            rows = rows.with_columns(rows["draft"].scatter(at, pl.Series(drafts, dtype=pl.String)))
            extras.append("draft")
        table = rows.select(*_COLUMNS, *extras, *(_METADATA if options.with_metadata else ()))
        contents: Contents = "any" if options.with_context else rows["id"].to_list()
        # The file is written under the lock, so that it and the ledger agree on what went out.
        with database.writing() as db:
            experiment.check_unmoved(db)
            if (out := rows.filter(is_out)).height:
                _send(db, database.settings, out, options)
                record_action(db, "export", f"batch {', '.join(map(str, numbers))} to {path.name}")
            quotes = _quotes(db, out)
            files = _write(
                database, [table], path, format, OutputGuard(database, options.force, contents)
            )
        return Exported(files, rows.height, tuple(numbers), quotes, screened)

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
    db.run(query, sent=out.select("order_id", "rank", draft=clean_targets(out["draft"])))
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
    kinds = ", ".join(dict.fromkeys((*screen.kinds, *screen.patterns))).replace("_", " ")
    line = f"Screened for {kinds}: {count_withheld(db):,} of the pool's sentences are held back"
    if count := rows.filter("is_private", ~needless).height:
        line += f", and {count:,} that went out earlier are left out of this file"
    return (
        rows.filter(~pl.col("is_private"), ~needless),
        f"{line}. Names are not looked for." if kinds else "Not screened for personal data.",
    )


def export_labeled(
    database: Database, path: Path, format: str | None, options: ExportOptions
) -> Exported:
    since, with_metadata = options.since, options.with_metadata
    batch, time = _batch_or_time(since)
    guard = OutputGuard(database, options.force, "labeled")
    with database.reading() as db, progress.task("Writing", unit="pairs") as task:

        def frames() -> Iterable[pl.DataFrame]:
            query = """
                SELECT p.sentence_id AS id, p.source, p.target, p.version, t.batch, t.vendor,
                    t.origin, t.imported_at
                FROM private.labeled_pair p
                JOIN translations t USING (sentence_id, version)
                WHERE ($batch::INTEGER IS NULL OR t.batch >= $batch)
                    AND ($since::TIMESTAMP IS NULL OR t.imported_at >= $since)
                ORDER BY id, p.version
            """
            for block in db.blocks(query, 100_000, batch=batch, since=time):
                frame = pl.DataFrame(block)
                task.advance(frame.height)
                yield frame if with_metadata else frame.select(_COLUMNS)

        stream = iter(frames())
        if (first := next(stream, None)) is None:
            raise UsageError(f"There are no labeled pairs{' that recent' if since else ''}.")
        files = _write(database, chain([first], stream), path, format, guard, exact=True)
    return Exported(files, int(task.done))


def fill(
    database: Database, number: int | None, path: Path, format: str | None, force: bool
) -> Exported:
    """Play the translator: answer a batch from the pool's hidden references."""
    with database.reading() as db:
        batch = find_open_batch(db, number)
        query = """
            SELECT l.sentence_id AS id, s.source, r.reference AS target, l.reference AS "order"
            FROM private.ledger l
            JOIN private.sentence s ON s.id = l.sentence_id
            LEFT JOIN private.hidden_reference r USING (sentence_id)
            WHERE l.experiment_id = 0 AND l.batch = $batch AND l.state = 'pending'
            ORDER BY l.rank
        """
        rows = db.frame(query, batch=batch.batch)
    missing = rows["target"].null_count()
    if missing == rows.height:
        raise UsageError(
            f"Batch {batch.batch} has no hidden references. They come with the pool:"
            " `corpusal add pool SOURCE_FILE TARGET_FILE`."
        )
    if missing:
        progress.note(f"{missing:,} sentences have no hidden reference and are left blank.")
    files = _write(
        database, [rows], path, format, OutputGuard(database, force, rows["id"].to_list())
    )
    return Exported(files, rows.height - missing, (batch.batch,))


def _write(
    database: Database,
    frames: Iterable[pl.DataFrame],
    path: Path,
    format: str | None,
    guard: OutputGuard,
    *,
    exact: bool = False,
) -> tuple[Path, ...]:
    languages = {"source": database.settings.source, "target": database.settings.target}
    return tuple(write_segments(frames, path, **languages, format=format, exact=exact, guard=guard))


def _numbers(db: Connection, options: ExportOptions) -> list[int]:
    if options.batches is not None:
        if options.since is not None:
            raise UsageError("Give --batch or --since, not both.")
        return sorted({find_batch(db, n, options.experiment).batch for n in options.batches})
    if options.since is None:
        return [find_batch(db, None, options.experiment).batch]
    first, time = _batch_or_time(options.since)
    numbers = [
        batch.batch
        for batch in list_batches(db, options.experiment)
        if batch.batch >= (first or 0) and batch.created_at >= (time or datetime.min)
    ]
    if not numbers:
        raise UsageError(f"There is no batch since {options.since}.")
    return numbers


def _batch_or_time(since: Since | None) -> tuple[int | None, datetime | None]:
    if since is None or isinstance(since, int):
        return since, None
    if isinstance(since, str):
        if since.isdecimal() and len(since) < len("20260131"):
            return int(since), None
        try:
            since = datetime.fromisoformat(since)
        except ValueError:
            raise UsageError(
                f"--since takes a batch's number or a date such as 2026-01-31, not {since!r}."
            ) from None
    return None, since.astimezone(UTC).replace(tzinfo=None) if since.tzinfo else since


def _check_rows(rows: pl.DataFrame, numbers: list[int], options: ExportOptions) -> None:
    which = f"Batch {', '.join(map(str, numbers))}"
    if rows.is_empty():
        kind = "pending sentences" if options.pending_only else "sentences"
        whose = f" for {options.vendor}" if options.vendor else ""
        raise UsageError(f"{which} has no {kind}{whose}; see `corpusal batch list`.")
    vendors = rows.filter(state="pending")["vendor"].drop_nulls().unique(maintain_order=True)
    if len(vendors) > 1:
        progress.note(
            f"This file holds the sentences of {' and '.join(vendors)}. Send each its own:"
            " `corpusal export --vendor NAME`."
        )


def _quotes(db: Connection, out: pl.DataFrame) -> tuple[Quote, ...]:
    orders, quotes = {order.reference: order for order in list_orders(db)}, []
    for (reference,), rows in out.group_by("order", maintain_order=True):
        order, words = orders[reference], int(rows["words"].sum())
        by_band = rows.group_by("band", "share").agg(pl.sum("words")).sort("band", descending=True)
        bands = tuple(Band(match, share, words, 0) for match, share, words in by_band.rows())
        cost = None
        if order.rate is not None:
            cost = order.rate * sum((band.share * band.quoted_words for band in bands), Decimal(0))
        # The minimum is the whole order's, so a file with a part of it is quoted by the word.
        is_minimum = words == order.quoted_words and (cost or 0) < (order.minimum or 0)
        cost = order.minimum if is_minimum else cost
        quotes.append(
            Quote(reference, order.vendor, order.rate, rows.height, words, cost, bands, is_minimum)
        )
    return tuple(quotes)
