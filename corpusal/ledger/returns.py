"""Taking translations back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from corpusal.corpus.records import Imported, Query
from corpusal.corpus.tally import SkipTally
from corpusal.errors import InputError, UsageError
from corpusal.formats import SEGMENT_SCHEMA, Layout, read_segments, write_table
from corpusal.ledger.batches import batch_lines, committed, find_batch, list_batches
from corpusal.ledger.checks import find_problems
from corpusal.runtime import progress
from corpusal.settings import Settings
from corpusal.store import Connection, Database, find_experiment, read_sql, redo_if_stale
from corpusal.store.actions import protected_files, record_action, record_origin
from corpusal.store.outputs import log_output
from corpusal.store.states import settle
from corpusal.text.cleaning import clean_sources, clean_targets
from corpusal.text.ids import parse_ids

_EARLIER = "an earlier version, since corrected"


@dataclass(frozen=True)
class ImportOptions:
    """Where translations came from, and how strictly to take them."""

    name: str
    path: Path | None = None
    batch: int | None = None
    vendor: str | None = None
    dry_run: bool = False
    strict: bool = False
    accept_copies: bool = False
    queries: Path | None = None


def import_file(
    database: Database, path: Path, target_path: Path | None, layout: Layout, options: ImportOptions
) -> Imported:
    languages = {"source": database.settings.source, "target": database.settings.target}
    with progress.task(f"Reading {path.name}"):
        frames = list(
            read_segments(path, target_path, **languages, purpose="returns", layout=layout)
        )
    if not frames:
        raise InputError("it holds no translations.", path)
    if options.queries is not None and options.queries.resolve() == path.resolve():
        raise UsageError("The queries would overwrite the file being imported. Name another.")
    segments = pl.concat(frames)
    if segments["id"].is_null().all() and segments["source"].is_null().all():
        segments = _identified_by_position(database, segments, path, options.batch)
    return redo_if_stale(lambda: _take(database, segments, options))


def enter_translations(
    database: Database, typed: Mapping[int, str], vendor: str | None
) -> Imported:
    """Take translations that a user has typed. What they typed stands, even an old version."""
    rows = [(n, str(id), None, text, None, None) for n, (id, text) in enumerate(typed.items(), 1)]
    segments = pl.DataFrame(rows, SEGMENT_SCHEMA, orient="row")
    options = ImportOptions("typed", vendor=vendor, accept_copies=True)
    return redo_if_stale(lambda: _take(database, segments, options))


def count_unimported(database: Database, path: Path, besides: Sequence[str] = ()) -> int:
    """How many translations in a file the project lacks: 0 if it is no return file at all."""
    if not path.is_file():
        return 0
    settings = database.settings
    try:
        frames = list(
            read_segments(path, source=settings.source, target=settings.target, purpose="returns")
        )
    except InputError:
        return 0
    if not frames:
        return 0
    with database.reading() as db:
        rows = _matched(db, pl.concat(frames), ImportOptions(path.name))
    ours = _plain_quotes("source") == _plain_quotes("original")
    return rows.filter(ours, ~pl.col("target").is_in(["", *besides]), ~pl.col("seen")).height


def _identified_by_position(
    database: Database, segments: pl.DataFrame, path: Path, batch: int | None
) -> pl.DataFrame:
    cure = "Give the exported source file as well: `corpusal import SOURCE_FILE TARGET_FILE`"
    if batch is None:
        raise InputError(
            f"it has neither ids nor sources. {cure}, or name its --batch if it has one line for"
            " each of the batch's sentences, in order.",
            path,
        )
    with database.reading() as db:
        find_batch(db, batch)
        lines = batch_lines(db, batch)
    if not lines["bought"].all():
        raise InputError(f"batch {batch} has changed, so line order proves nothing. {cure}.", path)
    if lines.height != segments.height:
        counts = f"{segments.height:,} lines, but batch {batch} has {lines.height:,} sentences"
        raise InputError(f"it has {counts}. {cure}.", path)
    return segments.with_columns(id=lines["sentence_id"].cast(pl.String))


def _take(database: Database, segments: pl.DataFrame, options: ImportOptions) -> Imported:
    with database.reading() as db:
        live = find_experiment(db)
        if options.batch is not None:
            find_batch(db, options.batch)
        rows = _matched(db, segments, options)
    with progress.task("Checking"):
        rows = _judged(rows, options, database.settings.target)
    tally = SkipTally()
    kept = tally.sift(rows)
    accepted = kept.filter(pl.col("outcome") != "unchanged")
    queries = _queries(rows)
    if options.queries is not None:
        if count_unimported(database, options.queries, besides=rows["target"].to_list()):
            cause = "it holds answers that have not been imported. Import it, or name another file."
            raise InputError(cause, options.queries)
        _write_queries(queries, options.queries, protected_files(database))
        log_output(database, [options.queries], rows["sentence_id"].drop_nulls().to_list())

    changes = accepted.height and not options.dry_run
    action = None
    with database.writing() if changes else database.reading() as db:
        if changes:
            live.check_unmoved(db)
            action = _record(db, database.settings, accepted, options)
        touched = set(rows["batch"].drop_nulls())
        batches = tuple(batch for batch in list_batches(db) if batch.batch in touched)
    outcomes = dict(kept["outcome"].value_counts().rows())
    return Imported(
        origin=options.name,
        read=rows.height,
        accepted=outcomes.get("accepted", 0),
        corrected=outcomes.get("corrected", 0),
        unchanged=outcomes.get("unchanged", 0),
        skipped=tally.report(),
        words=int(kept.filter(outcome="accepted")["words"].sum()),
        queries=queries,
        batches=batches,
        dry_run=options.dry_run,
        action=action,
    )


def _matched(db: Connection, segments: pl.DataFrame, options: ImportOptions) -> pl.DataFrame:
    rows = segments.with_row_index("row").with_columns(
        number=parse_ids(pl.col("id")),
        source=clean_sources(segments["source"].fill_null("")).replace("", None),
        target=clean_targets(segments["target"].fill_null("")),
    )
    returned = rows.select("row", "number", "source", "target")
    known = db.frame(
        read_sql("returns/match"), returned=returned, batch=options.batch, vendor=options.vendor
    )
    return rows.hstack(known.drop("row"))


def _judged(rows: pl.DataFrame, options: ImportOptions, language: str) -> pl.DataFrame:
    """Adds each row's reason to `skip`, its `outcome` otherwise, and any `problem` to query."""
    column = pl.col
    owed = column("batch").is_not_null() & (column("state") != "returned")
    unknown = column("original").is_null()
    copied = (column("target") == column("original")) & column("target").str.contains(r"\p{L}")
    empty = column("target") == ""
    altered = _plain_quotes("source") != _plain_quotes("original")
    narrowed = options.batch is not None or options.vendor is not None
    # Labeled text can be corrected though it was never bought, but not under a batch's name.
    unordered = column("batch").is_null() & (~column("translated") | (options.batch is not None))
    is_news = owed | ~column("current")
    refusals = [
        (column("id").is_null() & column("source").is_null() & empty, "blank line"),
        (unknown & column("number").is_not_null(), "id not in this project"),
        (unknown, "no id, and source not in this project"),
        (altered, "source differs from the one with this id"),
        (unordered, "not in that batch or vendor's share" if narrowed else "not in any batch"),
        (empty, "empty"),
        (owed & (column("vendors") > 1), "went to two vendors: say whose it is with --vendor"),
        (copied & is_news & (not options.accept_copies), "copied source"),
        (column("seen") & ~column("current") & ~owed & (options.path is not None), _EARLIER),
    ]  # fmt: skip
    reasons = (pl.when(fault).then(pl.lit(reason)) for fault, reason in refusals)
    rows = rows.with_columns(skip=pl.coalesce("skip", *reasons), is_news=is_news)

    fresh = rows.filter(column("skip").is_null() & column("is_news"))
    problems = fresh.select(
        "row", problem=find_problems(fresh["original"], fresh["target"], language)
    )
    rows = rows.join(problems, on="row", how="left", maintain_order="left")
    if options.strict:
        held = pl.when(column("problem").is_not_null()).then(pl.lit("failed a check"))
        rows = rows.with_columns(skip=pl.coalesce("skip", held))

    taken = column("skip").is_null()
    sentence = pl.when(taken).then("sentence_id")
    repeated = ~pl.struct(sentence, "target").is_first_distinct()
    rival = taken & column("is_news") & ~repeated & ~sentence.is_first_distinct() & owed
    return rows.with_columns(
        outcome=pl.when(~column("is_news") | repeated)
        .then(pl.lit("unchanged"))
        .when(owed & sentence.is_first_distinct())
        .then(pl.lit("accepted"))
        .otherwise(pl.lit("corrected")),
        problem=pl.when(rival)
        .then(pl.lit("translated twice in this file; the last stands"))
        .otherwise("problem"),
    )


def _plain_quotes(name: str) -> pl.Expr:
    """Editors curl quotation marks unasked; that is no change of the source."""
    return pl.col(name).str.replace_all("[“”„]", '"').str.replace_all("[‘’]", "'")


def _queries(rows: pl.DataFrame) -> tuple[Query, ...]:
    problem = pl.coalesce("problem", "skip")
    # A row that is merely not yet translated elsewhere, or was corrected later, needs no answer.
    settled = problem.is_in([_EARLIER, "blank line"]) | (
        (pl.col("skip") == "empty") & pl.col("translated")
    ).fill_null(False)
    raised = rows.filter(problem.is_not_null() & ~settled).select(
        "line",
        pl.coalesce(pl.col("sentence_id").cast(pl.String), "id"),
        pl.coalesce("source", "original"),
        "target",
        problem.alias("query"),
        pl.col("skip").is_null().alias("accepted"),
    )
    return tuple(Query(*row) for row in raised.iter_rows())


def _write_queries(queries: tuple[Query, ...], path: Path, protected: set[Path]) -> None:
    """In the layout of an export, so that the answered file can be imported as it is."""
    rows = [(q.id, q.source, q.target, q.problem, "yes" if q.accepted else "no") for q in queries]
    schema = dict.fromkeys(("id", "source", "target", "query", "accepted"), pl.String)
    write_table(pl.DataFrame(rows, schema, orient="row"), path, protected)


def _record(
    db: Connection, settings: Settings, accepted: pl.DataFrame, options: ImportOptions
) -> int:
    summary = f"{options.name}: {accepted.height:,} translations"
    action = record_action(db, "import", summary)
    origin = record_origin(db, action, "return", options.name, paths=(options.path, None))
    table = accepted.select("row", "sentence_id", "target", "batch", "vendor")
    db.run(read_sql("returns/accept"), accepted=table, origin=origin, vendor=options.vendor)
    settle(db)
    if late := accepted.filter(
        pl.col("state").is_in(["cancelled", "rejected", "withdrawn"])
    ).height:
        progress.note(
            f"{late:,} translations came after their order was called off; they are kept."
        )
    query = """
        SELECT count(*) FROM private.sentence
        WHERE banned IS NOT NULL AND id IN (SELECT sentence_id FROM accepted)
    """
    if barred := db.value(query, accepted=table):
        progress.note(f"{barred:,} of these sentences are excluded from training; see `restore`.")
    if settings.budget is not None and (spent := committed(db, settings)[1]) > settings.budget:
        progress.note(f"The project now costs {spent:,.2f}, over its budget of {settings.budget}.")
    return action
