"""Writing batches and labeled pairs out."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from itertools import chain
from pathlib import Path

import polars as pl

from corpusal.corpus.records import Exported, Quote
from corpusal.corpus.screening import count_withheld, keep_screened, make_screen
from corpusal.errors import InputError, UsageError
from corpusal.formats import aligned_target, read_lines, write_segments
from corpusal.ledger.batches import find_batch, find_open_batch, list_batches, price
from corpusal.ledger.returns import count_unimported
from corpusal.runtime import progress
from corpusal.store import LIVE, Connection, Database, find_experiment, read_sql, redo_if_stale
from corpusal.store.actions import protected_files, record_action
from corpusal.store.outputs import log_output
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
    pending_only: bool = False
    with_metadata: bool = False
    with_context: bool = False
    drafter: Callable[[list[str]], list[str]] | None = None
    force: bool = False


def export(
    database: Database, path: Path, format: str | None, options: ExportOptions, *, labeled: bool
) -> Exported:
    if not labeled:
        return export_batches(database, path, format, options)
    unused = ExportOptions(since=options.since, with_metadata=options.with_metadata)
    if options.experiment != LIVE:
        raise UsageError("To export what an experiment bought, use --since 1.")
    if replace(options, force=False) != unused:
        raise UsageError("--labeled goes only with --since, --with-metadata and --format.")
    return export_labeled(database, path, format, options.since, options.with_metadata)


def export_batches(
    database: Database, path: Path, format: str | None, options: ExportOptions
) -> Exported:
    if not options.force:
        _check_nothing_unimported(database, path, format)

    def attempt() -> Exported:
        rules = keep_screened(database)
        with database.reading() as db:
            experiment = find_experiment(db, options.experiment)
            numbers = _numbers(db, options)
            place = {"experiment": experiment.id, "batches": numbers, "vendor": options.vendor}
            rows = db.frame(read_sql("export/batches"), **place)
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
        extras = [*(("before", "after") if options.with_context else ())]
        if options.drafter is not None:
            out = rows.filter(is_out)
            drafts = out.select(
                "id", draft=pl.Series(options.drafter(out["source"].to_list()), dtype=pl.String)
            )
            rows = rows.join(drafts, on="id", how="left", maintain_order="left")
            extras.append("draft")
        table = rows.select(*_COLUMNS, *extras, *(_METADATA if options.with_metadata else ()))
        protected = protected_files(database)
        # The file is written under the lock, so that it and the ledger agree on what went out.
        with database.writing() as db:
            experiment.check_unmoved(db)
            if experiment.is_live:
                query = """
                    UPDATE private.selection l SET sent_at = make_timestamp(epoch_us(now()))
                    FROM sent
                    WHERE l.experiment_id = 0 AND l.batch = sent.batch AND l.rank = sent.rank
                        AND l.sent_at IS NULL
                """
                db.run(query, sent=rows.filter(is_out).select("batch", "rank"))
            files = _write(database, [table], path, format, protected)
            if rows.filter(is_out).height:
                summary = f"batch {', '.join(map(str, numbers))} to {path.name}"
                record_action(db, "export", summary)
        log_output(database, files, "any" if options.with_context else rows["id"].to_list())
        return Exported(files, rows.height, tuple(numbers), _quotes(rows.filter(is_out)), screened)

    return redo_if_stale(attempt)


def _fit_to_send(db: Connection, rows: pl.DataFrame, screen: Screen) -> tuple[pl.DataFrame, str]:
    """Without what has become private or needless since it first went out; and a line on that."""
    needless = (pl.col("state") == "pending") & (pl.col("sentence_state") != "pending")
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
    database: Database, path: Path, format: str | None, since: Since | None, with_metadata: bool
) -> Exported:
    batch, time = _batch_or_time(since)
    protected = protected_files(database)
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
        files = _write(database, chain([first], stream), path, format, protected)
    log_output(database, files, "labeled")
    return Exported(files, int(task.done))


def fill(database: Database, number: int | None, path: Path, format: str | None) -> Exported:
    """Play the translator: answer a batch from the pool's hidden references."""
    with database.reading() as db:
        batch = find_open_batch(db, number)
        query = """
            SELECT l.sentence_id AS id, s.source, r.reference AS target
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
    files = _write(database, [rows], path, format, protected_files(database))
    log_output(database, files, rows["id"].to_list())
    return Exported(files, rows.height - missing, (batch.batch,))


def _write(
    database: Database,
    frames: Iterable[pl.DataFrame],
    path: Path,
    format: str | None,
    protected: set[Path],
) -> tuple[Path, ...]:
    settings = database.settings
    if path.resolve().parent == database.folder and path.stem == "corpusal":
        raise InputError("that name is kept for the project's own files. Choose another.", path)
    languages = {"source": settings.source, "target": settings.target}
    return tuple(write_segments(frames, path, **languages, format=format, protected=protected))


def _check_nothing_unimported(database: Database, path: Path, format: str | None) -> None:
    """Translators often fill in the very file that was exported, or write one beside it."""
    settings = database.settings
    beside = aligned_target(path, source=settings.source, target=settings.target, format=format)
    unimported = count_unimported(database, path)
    if not unimported and beside is not None and beside.is_file():
        lines = clean_targets(pl.Series("target", read_lines(beside), pl.String))
        with database.reading() as db:
            query = """
                -- How many of the texts in `lines` are no sentence's translation.
                SELECT count(*) FROM lines ANTI JOIN private.translation USING (target)
                WHERE target <> ''
            """
            unimported = db.value(query, lines=lines.to_frame("target"))
        path = beside
    if unimported:
        raise InputError(
            f"it holds {unimported:,} translations that have not been imported. Import it first,"
            " choose another name, or lose them with --force.",
            path,
        )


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


def _quotes(pending: pl.DataFrame) -> tuple[Quote, ...]:
    sums = pending.group_by("vendor", "rate", maintain_order=True).agg(pl.len(), pl.sum("words"))
    return tuple(
        Quote(vendor, rate, sentences, words, price(words, rate))
        for vendor, rate, sentences, words in sums.rows()
    )
