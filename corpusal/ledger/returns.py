"""Taking translations back."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cache
from pathlib import Path
from typing import Any

import polars as pl

from corpusal.corpus.glossary import vendors_glossary
from corpusal.corpus.tally import SkipTally
from corpusal.errors import InputError, UsageError
from corpusal.formats import Layout, read_lines, read_segments, write_table
from corpusal.formats.plain import order_file
from corpusal.formats.segments import ORDER_REFERENCE, as_segments
from corpusal.ledger.attribution import Row, Sender, attribute
from corpusal.ledger.batches import batch_lines, find_batch, list_batches
from corpusal.ledger.contexts import told_apart
from corpusal.ledger.judging import EARLIER, REFUSED, Rules, judge
from corpusal.ledger.orders import find_order, open_order, view_of_order
from corpusal.ledger.records import Imported, Query
from corpusal.ledger.rejoining import rejoined
from corpusal.ledger.review import store_accepted
from corpusal.ledger.routing import language_of_return, orders_in, possible_languages
from corpusal.ledger.tariffs import Prices, is_same_vendor
from corpusal.options import ImportOptions
from corpusal.runtime import progress
from corpusal.store import Connection, Database, find_experiment, redo_if_stale
from corpusal.store.actions import record_action, record_origin
from corpusal.store.outputs import OutputGuard, file_digest
from corpusal.text.cleaning import clean_sources, clean_targets
from corpusal.text.display import counted
from corpusal.text.identification import load_identifier_early
from corpusal.text.ids import parse_ids

_REFERENCE = pl.col("order").str.to_uppercase().str.extract(ORDER_REFERENCE, 0)


@dataclass(frozen=True)
class Delivery:
    """Where translations came from, and how strictly to take them."""

    sender: Sender
    rules: Rules
    paths: tuple[Path | None, Path | None] = (None, None)
    dry_run: bool = False
    queries: Path | None = None
    force: bool = False

    @property
    def name(self) -> str:
        return self.paths[0].name if self.paths[0] else "typed"


def import_file(database: Database, given: ImportOptions) -> Imported:
    (path, target_path), layout = given.paths, given.layout or Layout()
    queries = None if given.queries is None else Path(given.queries).expanduser()
    sender = Sender(given.batch, given.vendor, None if given.order is None else str(given.order))
    rules = Rules(given.strict, given.accept_copies, given.accept_doubtful)
    options = Delivery(sender, rules, (path, target_path), given.dry_run, queries, given.force)
    load_identifier_early()
    if options.queries is not None:
        if options.queries.resolve() in (path.resolve(), (target_path or path).resolve()):
            raise UsageError("The queries would overwrite the file being imported. Name another.")
        OutputGuard(database, options.force).check(options.queries)
    if sender.order is not None:
        database = view_of_order(database, sender.order)
        with database.reading() as db:
            order = find_order(db, sender.order)
        sender = replace(sender, order=order.reference, batch=sender.batch or order.batch)
    possible, others = possible_languages(database, path, target_path, layout)
    segments = _read(database.in_language(possible[0]), path, target_path, layout)
    if others:  # a row's order may then be that of another of its translations
        is_ours = ~_REFERENCE.is_in(orders_in(database, others))
        segments = segments.with_columns(order=pl.when(is_ours).then("order"))
    references = segments.select(_REFERENCE).to_series().drop_nulls().unique()
    database = database.in_language(language_of_return(database, path, possible, references))
    if database.settings.target != possible[0]:
        with progress.without_notes():
            segments = _read(database, path, target_path, layout)
    if sender.batch is not None:
        with database.reading() as db:
            find_batch(db, sender.batch)
    if segments["id"].is_null().all() and segments["source"].is_null().all():
        segments = _identified_by_position(database, segments, path, sender)
    digest = file_digest(target_path or path) if path.is_file() else None
    return redo_if_stale(lambda: _take(database, segments, replace(options, sender=sender), digest))


def _read(database: Database, path: Path, target_path: Path | None, layout: Layout) -> pl.DataFrame:
    settings = database.settings
    codes: dict[str, Any] = {"source": settings.source, "target": settings.target}
    codes["targets"] = settings.several
    with progress.task(f"Reading {path.name}"):
        frames = [*read_segments(path, target_path, **codes, purpose="returns", layout=layout)]
    if not frames:
        raise InputError("it holds no translations.", path)
    segments = pl.concat(frames)
    if target_path is None or not order_file(path).is_file():
        return segments
    references = dict(enumerate(read_lines(order_file(path)), 1))
    return segments.with_columns(order=pl.col("line").replace_strict(references, default=None))


def enter_translations(
    database: Database, typed: Mapping[int, str], vendor: str | None
) -> Imported:
    """Take translations that a user has typed. What they typed stands, even an old version."""
    rows = pl.DataFrame({"id": [*map(str, typed)], "target": [*typed.values()]})
    rules = Rules(accept_copies=True, accept_doubtful=True, is_typed=True)
    options = Delivery(Sender(vendor=vendor, is_user=True), rules)
    segments = as_segments(rows.with_row_index("line", 1))
    return redo_if_stale(lambda: _take(database, segments, options, None))


def _identified_by_position(
    database: Database, segments: pl.DataFrame, path: Path, sender: Sender
) -> pl.DataFrame:
    cure = "Give the exported source file as well: `corpusal import SOURCE_FILE TARGET_FILE`"
    if sender.batch is None:
        raise InputError(
            f"it has neither ids nor sources. {cure}, or name its --batch or --order if it has one"
            " line for each of those sentences, in order.",
            path,
        )
    with database.reading() as db:
        lines = batch_lines(db, sender.batch)
    whose = f"batch {sender.batch}"
    theirs = pl.Series([is_same_vendor(name, sender.vendor) for name in lines["vendor"]])
    if sender.order is not None:
        lines, whose = lines.filter(reference=sender.order), sender.order
    elif sender.vendor is not None and theirs.any():
        lines, whose = lines.filter(theirs), f"{sender.vendor}'s part of {whose}"
    if not lines["bought"].all():
        raise InputError(f"{whose} has changed, so line order proves nothing. {cure}.", path)
    if segments["target"][lines.height :].fill_null("").str.strip_chars().eq("").all():
        segments = segments.head(lines.height)  # blank lines at the end shift nothing
    if lines.height != segments.height:
        counts = f"{segments.height:,} lines, but {whose} has {lines.height:,} sentences"
        raise InputError(f"it has {counts}. {cure}.", path)
    return segments.with_columns(id=lines["sentence_id"].cast(pl.String), order=lines["reference"])


def _take(
    database: Database, segments: pl.DataFrame, options: Delivery, digest: str | None
) -> Imported:
    with database.reading() as db:
        live = find_experiment(db)
        rows = _identified(db, segments, options)
        attribute(db, rows, options.sender)
        query = """
            SELECT count(*) FROM private.origin ANTI JOIN private.foreign_origin USING (id)
            WHERE role = 'return' AND target_digest = $it
        """
        rules = replace(options.rules, is_old_file=bool(db.value(query, it=digest)))
    pairs = {(row.sentence_id, row.target) for row in rows}

    @cache
    def repeats(origin: int) -> bool:
        query = "SELECT sentence_id, target FROM private.translation WHERE origin_id = $origin"
        with database.reading() as db:
            delivered = db.rows(query, origin=origin)
        return 2 * len(pairs.intersection(delivered)) > len(delivered)

    judge(rows, database.settings, rules, repeats, vendors_glossary(database))
    queries = _queries(rows)
    if options.queries is not None:
        _write_queries(rows, options.queries, database, options.force)

    news = [row for row in rows if _is_worth_keeping(row)]
    action = None
    with database.writing() if news and not options.dry_run else database.reading() as db:
        if news and not options.dry_run:
            live.check_unmoved(db)
            if options.sender.is_user and options.sender.vendor is None:
                _take_over_unsent(db, news, database.settings.currency)
            action = _record(db, news, options, digest)
        touched = {row.order.batch for row in rows if row.order}
        batches = tuple(batch for batch in list_batches(db) if batch.batch in touched)
    tally = SkipTally()
    skips = {"line": [row.line for row in rows], "skip": [row.skip for row in rows]}
    tally.sift(pl.DataFrame(skips, {"line": pl.Int64, "skip": pl.String}))
    outcomes = Counter(row.outcome for row in rows)
    return Imported(
        origin=options.name,
        read=len(rows),
        accepted=outcomes["accepted"],
        corrected=outcomes["corrected"],
        held=outcomes["held"],
        unchanged=outcomes["unchanged"],
        skipped=tally.report(),
        words=sum(row.words or 0 for row in rows if row.outcome == "accepted"),
        queries=queries,
        comments=sum(map(_has_new_comment, rows)),
        batches=batches,
        dry_run=options.dry_run,
        action=action,
        language=database.settings.target if database.settings.several else None,
    )


def _identified(db: Connection, segments: pl.DataFrame, options: Delivery) -> list[Row]:
    """A row with no id is matched by its source and context."""
    column = pl.col
    rows = segments.with_row_index("row").with_columns(
        number=parse_ids(column("id")),
        source=clean_sources(segments["source"].fill_null("")).replace("", None),
        target=clean_targets(segments["target"].fill_null("")),
        comment=clean_targets(segments["comment"].fill_null("")).replace("", None),
        context=clean_sources(segments["context"].fill_null("")).replace("", None),
        reference=_REFERENCE,
    )
    rows = rejoined(db, rows)
    if rows["reference"].drop_nulls().n_unique() == 1:  # for a row whose cell was cleared
        rows = rows.with_columns(column("reference").fill_null(column("reference").min()))
    rows = told_apart(db, rows, options.sender, in_sequence=options.paths[1] is not None)
    query = """
        SELECT s.id AS sentence_id, s.source AS original, coalesce(l.words, s.words) AS words
        FROM returned r
        LEFT JOIN private.sentence same
            ON r.number IS NULL AND same.source = r.source AND same.context IS NULL
        LEFT JOIN private.sentence s ON s.id = coalesce(r.number, same.id)
        LEFT JOIN (  -- as billed, which an upgrade does not change
            SELECT sentence_id, arg_max(words, batch) AS words FROM private.selection
            WHERE experiment_id = 0 GROUP BY ALL
        ) l ON l.sentence_id = s.id
        ORDER BY r.row
    """
    rows = rows.hstack(db.frame(query, returned=rows.select("row", "number", "source")))
    unknown = column("original").is_null()
    is_blank = column("id").is_null() & column("source").is_null() & (column("target") == "")
    faults = {
        "blank line": is_blank,
        "id not in this project": unknown & column("number").is_not_null(),
        "no id, and source not in this project": unknown,
        "source differs from the one with this id": _plain_quotes("source")
        != _plain_quotes("original"),
    }
    reasons = (pl.when(fault).then(pl.lit(reason)) for reason, fault in faults.items())
    known = "line", "id", "source", "target", "comment", "reference"
    rows = rows.select(*known, pl.coalesce("skip", *reasons), "sentence_id", "original", "words")
    return [Row(*row) for row in rows.iter_rows()]


def _plain_quotes(name: str) -> pl.Expr:
    """Editors curl quotation marks unasked; that is no change of the source."""
    return pl.col(name).str.replace_all("[“”„]", '"').str.replace_all("[‘’]", "'")


def _fault(row: Row) -> str | None:
    return "; ".join(row.problems) or (row.skip if row.target and row.skip != EARLIER else None)


def _problem(row: Row) -> str | None:
    """As the view `returns` words it."""
    terms = row.missing_terms and f"glossary term missing: {row.missing_terms}"
    return "; ".join(filter(None, (_fault(row), terms))) or None


def _status(row: Row) -> str:
    if row.outcome == "unchanged":
        return "held" if row.problems else "accepted"
    return "accepted" if row.outcome == "corrected" else row.outcome


def _queries(rows: Sequence[Row]) -> tuple[Query, ...]:
    """A run of shifted rows is one query."""
    runs, queries = Counter(row.run for row in rows), []
    for row in rows:
        if (problem := _problem(row)) and (size := runs.pop(row.run, 0) if row.run else 1):
            id = str(row.sentence_id) if row.sentence_id else row.id
            text = id, row.source or row.original, row.target, problem
            queries.append(Query(row.line, *text, _status(row), row.comment, size))
    return tuple(queries)


def _write_queries(rows: Sequence[Row], path: Path, database: Database, force: bool) -> None:
    """In the layout of an export, so that the answered file can be imported as it is."""
    rows = [row for row in rows if _problem(row)]
    table = [
        (
            str(row.sentence_id or row.id or ""),
            # A wrong id may point at text that was never meant to leave the project.
            row.source or (row.original if line and line.is_sent else None),
            row.target,
            line.reference if line else row.reference,
            _problem(row),
            "yes" if _status(row) == "accepted" else "no",
            row.comment,
        )
        for row in rows
        for line in [None if row.unconfirmed else row.order]
    ]
    names = "id", "source", "target", "order", "query", "accepted", "comment"
    guard = OutputGuard(database, force, [row.sentence_id for row in rows if row.sentence_id])
    write_table(pl.DataFrame(table, dict.fromkeys(names, pl.String), orient="row"), path, guard)


def _has_new_comment(row: Row) -> bool:
    is_ours = row.order is not None or not row.skip
    return is_ours and row.comment not in (None, *(version.comment for version in row.versions))


def _is_worth_keeping(row: Row) -> bool:
    """A skipped row is kept for its comment, or for a query to a known vendor; and only once."""
    if row.outcome in ("accepted", "corrected", "held") or _has_new_comment(row):
        return True
    is_query = row.skip not in (None, REFUSED) and row.order is not None and _problem(row)
    return bool(is_query) and all(version.problem != _problem(row) for version in row.versions)


def _take_over_unsent(db: Connection, rows: Sequence[Row], currency: str) -> None:
    """A vendor is owed nothing for what the user typed before it went out, so such a line moves
    to an order of its own. It is struck, so that refusing the row sends it back to the pool."""
    for row in rows:
        line = row.order
        if line and line.vendor and not line.is_sent and row.outcome == "accepted":
            own = open_order(db, line.batch, None, Prices(Decimal(0)), currency)
            query = """
                UPDATE private.selection
                SET order_id = $own, struck = 'withdrawn', band = 0, share = 1
                WHERE order_id = $order AND rank = $rank
            """
            db.run(query, own=own, order=line.order_id, rank=line.rank)
            row.order = replace(line, order_id=own, vendor=None)


def _record(db: Connection, rows: Sequence[Row], options: Delivery, digest: str | None) -> int:
    stored = pl.DataFrame(
        [
            (
                row.line, row.sentence_id, row.order_id, row.order and row.order.rank,
                (row.order and row.order.vendor) or options.sender.vendor,
                row.target if is_kept else None, row.comment,
                _fault(row) if row.outcome != "unchanged" else None, row.missing_terms,
                row.run, _status(row) if is_kept else "skipped", bool(row.unconfirmed),
            )
            for row in rows
            for is_kept in [row.outcome not in ("skipped", "unchanged")]
        ],
        dict.fromkeys(("line", "sentence_id", "order_id", "rank"), pl.Int32())
        | dict.fromkeys(("vendor", "target", "comment", "problem", "missing_terms"), pl.String())
        | {"run": pl.Int32(), "status": pl.String(), "is_unconfirmed": pl.Boolean()},
        orient="row",
    )  # fmt: skip
    statuses = Counter(stored["status"])
    summary = f"{options.name}: {counted(statuses['accepted'], 'translation')}"
    action = record_action(
        db, "import", summary + f", {statuses['held']:,} held" * ("held" in statuses)
    )
    origin = record_origin(
        db, action, "return", options.name, paths=options.paths, digests=(None, digest)
    )
    first = db.value("SELECT coalesce(max(id), 0) + 1 FROM private.returned_row")
    stored = stored.with_row_index("id", first)
    query = """
        INSERT INTO private.returned_row BY NAME SELECT *, $origin AS origin_id FROM stored;

        -- What a vendor has worked on has gone out, by whatever way, and stays in its order.
        UPDATE private.selection l SET sent_at = make_timestamp(epoch_us(now()))
        FROM stored s
        WHERE s.status = 'held' AND NOT s.is_unconfirmed AND l.sent_at IS NULL
            AND s.order_id = l.order_id AND s.rank = l.rank
    """
    db.run(query, stored=stored, origin=origin)
    store_accepted(db, stored.filter(status="accepted").select("id"))
    return action
