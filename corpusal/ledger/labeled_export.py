"""Writing out the pairs to train on, and the dev and test sets beside them."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

import polars as pl

from corpusal.corpus.browsing import held_out_sets
from corpusal.errors import UsageError
from corpusal.formats import trainers
from corpusal.formats.files import split_compression
from corpusal.formats.output import Outputs, on_one_line, writing
from corpusal.formats.writing import put_segments
from corpusal.ledger.records import Exported
from corpusal.ledger.since import Since, batch_or_time
from corpusal.runtime import progress
from corpusal.settings import Settings
from corpusal.store import Connection, Database
from corpusal.store.outputs import OutputGuard
from corpusal.text.prompts import DEFAULT_PROMPT, Prompt

_JSON_NAMES = ("", ".jsonl", ".ndjson")


def export_labeled(
    database: Database,
    path: Path,
    format: str | None,
    since: Since | None,
    *,
    with_metadata: bool,
    with_held_out: bool,
    force: bool,
) -> Exported:
    settings = database.settings
    shape = trainers.shape_named(format)
    if shape and split_compression(path)[0].suffix.lower() not in _JSON_NAMES:
        raise UsageError(f"The format {format} is JSON Lines. Give a name that ends in .jsonl.")
    guard = OutputGuard(database, force, "any" if with_held_out else "labeled")

    def put(outputs: Outputs, frames: Iterable[pl.DataFrame], path: Path) -> list[Path]:
        if shape is None:
            languages = settings.source, settings.target
            return put_segments(outputs, frames, path, *languages, format, exact=True)
        unused = () if with_metadata else ("id", "context")
        rows = (on_one_line(frame.drop(unused, strict=False)) for frame in frames)
        trainers.write(rows, outputs.open(path), shape, _prompt(settings))
        return [path]

    with database.reading() as db, progress.task("Writing", unit="pairs") as task:
        stream = _labeled(db, since, with_metadata, task)
        if (first := next(stream, None)) is None:
            raise UsageError(f"There are no labeled pairs{' that recent' if since else ''}.")
        with writing(path, guard) as outputs:
            files = put(outputs, chain([first], stream), path)
            for own_path, pairs in _held_out(db, path).items() if with_held_out else ():
                files += put(outputs, [pairs], own_path)
    return Exported(tuple(files), int(task.done))


def _labeled(
    db: Connection, since: Since | None, with_metadata: bool, task: progress.Task
) -> Iterator[pl.DataFrame]:
    batch, time = batch_or_time(since)
    query = """
        SELECT p.sentence_id AS id, p.source, p.target, c.context, p.version, t.batch, t.vendor,
            t.origin, t.imported_at
        FROM private.labeled_pair p
        LEFT JOIN (FROM private.sentence WHERE context IS NOT NULL) c ON c.id = p.sentence_id
        JOIN translations t USING (sentence_id, version)
        WHERE ($batch::INTEGER IS NULL OR t.batch >= $batch)
            AND ($since::TIMESTAMP IS NULL OR t.imported_at >= $since)
        ORDER BY p.sentence_id, p.version
    """
    has_contexts = db.value("SELECT count(context) FROM private.sentence WHERE state = 'labeled'")
    columns = ["id", "source", "target", "context"] if has_contexts else ["id", "source", "target"]
    columns += ["version", "batch", "vendor", "origin", "imported_at"] if with_metadata else []
    for block in db.blocks(query, 100_000, batch=batch, since=time):
        frame = pl.DataFrame(block)
        task.advance(frame.height)
        yield frame.select(columns)


def _held_out(db: Connection, path: Path) -> dict[Path, pl.DataFrame]:
    """Every line of each set, in its order, by its file: `dev.jsonl` beside `train.jsonl`."""
    plain, compression = split_compression(path)
    # `datasets` would take `corpus.train.test.jsonl` for a part of both splits.
    start = re.sub(r"(?i)(^|[-_.])train(ing)?$", "", plain.stem)
    query = """
        SELECT sentence_id AS id, source, target FROM test_sets WHERE name = $name ORDER BY position
    """
    files: dict[Path, pl.DataFrame] = {}
    for each in held_out_sets(db):
        name = re.sub(r"[^\w-]+", "-", each.name.lower())[:60]
        name = each.kind if name == each.kind else f"{each.kind}-{name}"
        stem = "-".join(filter(None, (start, name)))
        while (own := path.with_name(stem + plain.suffix + compression)) in (path, *files):
            stem += "_"
        if (pairs := db.frame(query, name=each.name)).height:
            files[own] = pairs
    if not files:
        raise UsageError("There is no dev or test set to write. `corpusal holdout` makes them.")
    return files


def _prompt(settings: Settings) -> Prompt:
    """The one that the project's engine asks with, so that a model trained elsewhere fits it."""
    table = settings.table("engine")
    template, system = str(table.get("prompt", DEFAULT_PROMPT)), str(table.get("system", ""))
    return Prompt(settings.source, settings.target, template, system)
