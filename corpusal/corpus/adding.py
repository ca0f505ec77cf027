"""Adding text to a project."""

import shlex
from collections import Counter
from dataclasses import replace
from pathlib import Path

import polars as pl

from corpusal.corpus.history import list_origins
from corpusal.corpus.holdout import free_set_name
from corpusal.corpus.indexing import store_rows
from corpusal.corpus.parts import Split, assign_parts
from corpusal.corpus.personal_files import judge_added
from corpusal.corpus.results import Added, Addition
from corpusal.corpus.staging import AddOptions, Stage, StagedFile, staged
from corpusal.corpus.versions import replace_versions
from corpusal.errors import InputError, UsageError
from corpusal.formats import expand_paths
from corpusal.runtime import progress
from corpusal.store import Connection, Database, read_sql
from corpusal.store.actions import record_action, record_origin
from corpusal.store.lost_files import replace_lost_files
from corpusal.store.states import settle
from corpusal.text.display import counted

_ROLES = ("labeled", "pool", "dev", "test")


def add_text(
    database: Database,
    path: Path,
    target_path: Path | None,
    options: AddOptions,
    *,
    name: str | None = None,
    split: Split | None = None,
) -> Addition:
    """Add a file, a pair of aligned files, a folder or a glob, all in one action."""
    files = _files(path, target_path, options.role)
    with staged(database, options, files) as stage:
        if not stage.size:
            reasons = [s.reason for file in stage.files for s in file.tally.report()]
            found = f" (skipped: {', '.join(dict.fromkeys(reasons))})" if reasons else ""
            raise InputError(f"it holds no sentences to add{found}.", path)
        placings = [_place(stage, file, options.role, split) for file in stage.files]
        with progress.task("Adding"), database.writing() as db:
            return _commit(db, stage, placings, options, name)


def _files(path: Path, target_path: Path | None, role: str) -> list[tuple[str, Path, Path | None]]:
    if target_path is not None or path.is_file() or role not in ("pool", "labeled"):
        return [(path.name, path, target_path)]
    found = expand_paths(path)
    if path.is_dir():
        return [(str(file.relative_to(path.parent)), file, None) for file in found]
    names = Counter(file.name for file in found)
    return [(file.name if names[file.name] == 1 else str(file), file, None) for file in found]


def _place(stage: Stage, file: StagedFile, role: str, split: Split | None) -> pl.DataFrame:
    """The `role` of each `row` that is kept."""
    if split is None:
        is_owned = pl.col("row").is_in(file.translated.implode())
        rows = pl.select(row=pl.int_range(file.rows.start, file.rows.stop))
        return rows.with_columns(
            role=pl.when(is_owned).then(pl.lit("labeled")).otherwise(pl.lit(role))
        )
    # The hash only has to agree within this process.
    columns = ("row", "line", "junk", pl.col("loose_key").hash())
    rows = pl.concat(block.select(columns) for block in stage.blocks())
    return file.tally.sift(assign_parts(rows, split)).select("row", "role")


def _commit(
    db: Connection,
    stage: Stage,
    placings: list[pl.DataFrame],
    options: AddOptions,
    name: str | None,
) -> Addition:
    role = options.role
    action: int | None = None
    reports, placed, origins, paths = [], [], [], set(list_origins(db)["path"])
    for number, (file, placing) in enumerate(zip(stage.files, placings, strict=True)):
        earlier = _earlier_action(db, file, options, name)
        sizes = dict(placing["role"].value_counts().rows())
        parts = {part: sizes[part] for part in _ROLES if part in sizes}
        reports.append(
            Added(
                file.name, file.read, placing.height, file.tally.report(), parts,
                already_added=earlier,
            )
        )  # fmt: skip
        if earlier is not None:
            continue
        for part in parts:
            action = action or record_action(db, f"add {role}", "")
            origin = record_origin(
                db,
                action,
                part,
                file.name,
                set_name=free_set_name(db, part, name),
                paths=(file.path, file.target_path),
                digests=(file.source_digest, file.target_digest),
            )
            placed.append(placing.filter(role=part).with_columns(origin_id=pl.lit(origin)))
            origins.append((origin, number))
    if action is None:
        return Addition(None, tuple(reports))

    leaked_before = _count_flagged(db, "test")
    incoming = store_rows(db, stage, pl.concat(placed))
    files_and_reports = zip(stage.files, reports, strict=True)
    unchanged = [file.source_digest for file, report in files_and_reports if report.already_added]
    has_known_text = set(incoming.filter(~pl.col("is_new"))["origin_id"].unique())
    for number, file in enumerate(stage.files):
        own = [origin for origin, of in origins if of == number]
        is_known = str(file.path.resolve()) in paths or has_known_text.intersection(own)
        if own and (options.replaces or is_known):
            replaced = replace_versions(db, action, file, own, options, unchanged)
            reports[number] = replace(reports[number], replaces=replaced)
    outdated_before = _count_flagged(db, "outdated")
    replace_lost_files(db, action, is_corpus=role == "corpus")
    reports = judge_added(db, stage, incoming, dict(origins), reports)
    settle(db)
    if role in ("dev", "test") and (leaked := _count_flagged(db, "test") - leaked_before) > 0:
        progress.note(
            f"Now excluded, for matching this set: {counted(leaked, 'labeled or pool sentence')}."
        )
    if (outdated := _count_flagged(db, "outdated") - outdated_before) > 0:
        progress.note(
            f"No longer for sale, as only in the old version: {counted(outdated, 'sentence')}."
        )
    files = pl.DataFrame(origins, ["origin_id", "file"], orient="row")
    addition = Addition(action, _with_outcomes(db, reports, incoming, files))
    what = reports[0].origin if len(reports) == 1 else f"{len(reports):,} files"
    summary = f"{what}: {incoming.height:,} lines, {addition.new:,} new sentences"
    db.run(
        "UPDATE private.action SET summary = $summary WHERE id = $action",
        action=action,
        summary=summary,
    )
    return addition


def _earlier_action(
    db: Connection, file: StagedFile, options: AddOptions, set_name: str | None
) -> int | None:
    role = options.role
    digests = {"source_digest": file.source_digest, "target_digest": file.target_digest}
    found = db.rows(read_sql("adding/earlier_add"), role=role, set_name=set_name, **digests)
    if not found or not file.rows:
        return None
    action, name, path, target_digest = found[0]
    if target_digest == file.target_digest:
        return int(action)
    is_version = options.replaces or (path == str(file.path.resolve()) and not options.keep_old)
    if role == "pool" and not is_version:  # it would count every sentence twice
        raise UsageError(
            f"The sentences of {file.name} are in the pool already, from {name}, split otherwise"
            f" or with other references. To replace them, add --replaces {shlex.quote(path)}."
        )
    return None


def _with_outcomes(
    db: Connection, reports: list[Added], incoming: pl.DataFrame, files: pl.DataFrame
) -> tuple[Added, ...]:
    new = dict(incoming.join(files, on="origin_id").group_by("file").agg(pl.sum("is_new")).rows())
    states: list[Counter[str]] = [Counter() for _ in reports]
    flags: list[Counter[str]] = [Counter() for _ in reports]
    query = """
        SELECT f.file, s.state, s.flag, count(DISTINCT s.id) AS sentences
        FROM incoming i
        JOIN files f USING (origin_id)
        JOIN private.sentence s ON s.id = i.sentence_id
        GROUP BY ALL
        ORDER BY sentences DESC, s.state, s.flag
    """
    for file, state, flag, sentences in db.rows(query, files=files):
        states[file][state] += sentences
        if flag is not None:
            flags[file][flag] += sentences
    return tuple(
        replace(report, new=new.get(i, 0), states=dict(states[i]), flags=dict(flags[i]))
        for i, report in enumerate(reports)
    )


def _count_flagged(db: Connection, kind: str) -> int:
    return int(db.value("SELECT count(*) FROM private.sentence WHERE flag_kind = $kind", kind=kind))
