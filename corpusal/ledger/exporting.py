"""Writing batches out, and recording that they have gone."""

from dataclasses import replace
from datetime import datetime
from decimal import Decimal
from pathlib import Path

import polars as pl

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
from corpusal.ledger.pricing import check_batch_money, store_shown_matches
from corpusal.ledger.records import Band, Exported, Order, Quote
from corpusal.ledger.since import batch_or_time
from corpusal.options import ExportOptions
from corpusal.runtime import progress
from corpusal.settings import Settings
from corpusal.store import LIVE, Connection, Database, find_experiment, read_sql, redo_if_stale
from corpusal.store.actions import record_action
from corpusal.store.lost_files import require_lost_files
from corpusal.store.outputs import Contents, OutputGuard
from corpusal.store.screens import make_screen
from corpusal.text.display import counted
from corpusal.text.private import VALUES, Screen

_METADATA = ("batch", "rank", "score", "strategy", "words", "state", "vendor")


def export(database: Database, options: ExportOptions, drafter: Drafter | None) -> Exported:
    path, format = Path(options.path).expanduser(), options.format
    with database.reading() as db:
        require_lost_files(db)
    if not options.labeled:
        if options.with_held_out or shape_named(format):
            flag = "--with-held-out" if options.with_held_out else f"--format {format}"
            raise UsageError(f"{flag} is for a trainer, and goes with --labeled.")
        return export_batches(database, path, options, drafter)
    if options.experiment != LIVE:
        raise UsageError("To export what an experiment bought, use --since 1.")
    allowed = ("labeled", "since", "with_metadata", "with_held_out", "format", "force")
    if options != ExportOptions(options.path, **{key: vars(options)[key] for key in allowed}):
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
    database: Database, path: Path, options: ExportOptions, drafter: Drafter | None
) -> Exported:
    source, target, format = database.settings.source, database.settings.target, options.format
    has_columns = format_to_write(path, source, target, format).write_sides is None
    if drafter is not None and not has_columns:
        progress.note("Plain text has no room for drafts, so the order is one for translation.")
        drafter = None
    if options.for_drafts:
        if drafter is not None or options.due or options.instructions:
            raise UsageError("--for-drafts sends nothing, so it takes no drafts, date or brief.")
        options = replace(options, pending_only=True, bare=True)
    is_out = (pl.col("state") == "pending") & (not options.for_drafts)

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
            if experiment.is_live and not options.for_drafts:
                table = table.with_columns(rows["order"])
            contents: Contents = rows["id"].to_list()
            if screen and has_columns and not options.bare:
                aids = find_aids(db, rows, screen, target)
                table, contents = table.with_columns(aids.columns), [*rows["id"], *aids.match_ids]
            elif (contexts := rows["context"].count()) and not screen:
                table = table.with_columns(rows["context"])
            elif contexts and not options.for_drafts:
                progress.note(
                    f"This file leaves out the context of {counted(contexts, 'sentence')}, which"
                    " says what is meant. A table or XLIFF, without --bare, has it."
                )
            if options.with_context:
                context = db.frame(read_sql("export/context"), chosen=rows.select("id"))
                table, contents = table.join(context, "id", "left", maintain_order="left"), "any"
        rows = rows.with_columns(match=table.get_column("match", default=None))
        if drafter is not None:
            drafts = find_drafts(database, rows, drafter)
            rows = rows.with_columns(draft=pl.coalesce(drafts, "draft"))
        if drafter is not None or rows.filter(is_out)["draft"].count():
            if not has_columns:
                raise UsageError(
                    "These sentences went out for post-editing, and plain text has no room for"
                    " their drafts. Export a table or XLIFF, or add --for-drafts."
                )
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
            quotes = tuple(_quote(db, order, out) for order in sent)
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
    """A line's price is agreed when it first goes out, by the match and the draft that it has."""
    before = {number: spending(db, number).committed for number in (None, *set(out["batch"]))}
    for (order,), lines in out.filter(~pl.col("is_sent")).group_by("order_id"):
        store_shown_matches(db, order, lines)
    query = """
        UPDATE private.selection l SET
            sent_at = coalesce(l.sent_at, make_timestamp(epoch_us(now()))),
            draft = coalesce(sent.draft, l.draft),
            is_post_editing = l.is_post_editing OR (
                l.sent_at IS NULL AND sent.draft IS NOT NULL AND o.post_editing_rate IS NOT NULL
            )
        FROM sent JOIN private.purchase_order o ON o.id = sent.order_id
        WHERE l.order_id = sent.order_id AND l.rank = sent.rank;

        SELECT count(*)
        FROM sent
        JOIN private.selection l USING (order_id, rank)
        JOIN private.purchase_order o ON o.id = l.order_id
        WHERE sent.draft IS NOT NULL AND o.post_editing_rate IS NOT NULL AND NOT l.is_post_editing
    """
    if kept := db.value(query, sent=out.select("order_id", "rank", "draft")):
        progress.note(
            f"{counted(kept, 'sentence')} had gone out for translation, at a price that drafts do"
            " not change. To get the text for your system unsent, use `export --for-drafts`."
        )
    check_overall_budget(db, settings, before.pop(None), "Send the matches, and no drafts")
    for number, earlier in before.items():
        if number and spending(db, number).committed > earlier:
            check_batch_money(db, number, "Priced by the matches and drafts that this file shows,")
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
    values = [kind for kind in screen.kinds if kind in VALUES]
    if len(values) == len(VALUES):  # as by default; they are listed only if some are off
        values = ["personal data"]
    kinds = ", ".join(dict.fromkeys((*values, *screen.patterns))).replace("_", " ")
    line = f"Screened for {kinds or 'names'}: "
    line += f"{count_withheld(db):,} of the pool's sentences are held back"
    if count := rows.filter("is_private", ~needless).height:
        line += f", and {count:,} that went out earlier are left out of this file"
    about = db.value("SELECT count(DISTINCT sentence_id) FROM private.about_people")
    names = f"Names are looked for only in text about people: {counted(about, 'sentence')}."
    return (
        rows.filter(~pl.col("is_private"), ~needless),
        f"{line}. {names}" if screen.kinds or kinds else "Not screened for personal data.",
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


def _quote(db: Connection, order: Order, out: pl.DataFrame) -> Quote:
    rows = out.filter(order=order.reference).select("order_id", "rank")
    query = """
        SELECT band, share, sum(words), 0, rate, is_post_editing
        FROM private.ledger SEMI JOIN quoted USING (order_id, rank)
        GROUP BY ALL ORDER BY is_post_editing DESC, band DESC
    """
    bands = tuple(Band(*band) for band in db.rows(query, quoted=rows))
    words, cost = sum(band.quoted_words for band in bands), None
    if order.rate is not None:
        cost = Decimal(sum((band.price or 0) * band.quoted_words for band in bands))
    rate = bands[0].rate if len({band.rate for band in bands}) == 1 else order.rate
    # The minimum is the whole order's, so a file with a part of it is quoted by the word.
    is_minimum = words == order.quoted_words and (cost or 0) < (order.minimum or 0)
    cost = order.minimum if is_minimum else cost
    return Quote(order.reference, order.vendor, rate, rows.height, words, cost, bands, is_minimum)
