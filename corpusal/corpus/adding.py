"""Adding text to a project."""

import shlex
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from functools import cache, partial
from pathlib import Path

import polars as pl

from corpusal.corpus.history import list_origins
from corpusal.corpus.holdout import free_set_name
from corpusal.corpus.indexing import store_rows
from corpusal.corpus.parts import Split, assign_parts
from corpusal.corpus.personal_files import judge_added
from corpusal.corpus.results import Added, Addition
from corpusal.corpus.staging import AddOptions, Stage, StagedFile, staged
from corpusal.corpus.targets import File, Reading, readings, unstated
from corpusal.corpus.versions import replace_versions
from corpusal.errors import InputError, UsageError
from corpusal.formats import expand_paths
from corpusal.options import CorpusOptions, FileOptions
from corpusal.runtime import progress
from corpusal.store import Connection, Database, read_sql
from corpusal.store.actions import record_action, record_origin
from corpusal.store.lost_files import replace_lost_files
from corpusal.store.states import settle
from corpusal.text.display import counted

_ROLES = ("labeled", "pool", "dev", "test")


@dataclass
class _Staged:
    """The files that were read for one language, on their way into the project."""

    language: str
    stage: Stage
    placings: list[pl.DataFrame]
    shared: list[bool]  # for each file, whether it is pool text and no more
    reports: list[Added] = field(default_factory=list)
    origins: dict[int, int] = field(default_factory=dict)  # each one's file, by its number
    incoming: pl.DataFrame = field(default_factory=pl.DataFrame)


def add_text(database: Database, role: str, given: FileOptions) -> Addition:
    """Add a file, a pair of aligned files, a folder or a glob, all in one action."""
    options, (path, target_path), split = AddOptions.of(role, given), given.paths, None
    if isinstance(given, CorpusOptions):
        split = Split(given.labeled, given.pool, given.dev, given.test, given.seed)
    files, parts = _files(path, target_path, role), []
    with ExitStack() as stack:
        for reading in readings(database, files, options.layout, options.role):
            stage = stack.enter_context(staged(reading.database, options, reading.files))
            placings = [_place(stage, file, options.role, split) for file in stage.files]
            shared = _are_shared(stage, reading, database, options.role)
            parts.append(_Staged(reading.database.settings.target, stage, placings, shared))
        if not any(part.stage.size for part in parts):
            tallies = (file.tally.report() for part in parts for file in part.stage.files)
            reasons = dict.fromkeys(skipped.reason for tally in tallies for skipped in tally)
            found = f" (skipped: {', '.join(reasons)})" if reasons else ""
            raise InputError(f"it holds no sentences to add{found}.", path)
        with progress.task("Adding"), database.writing() as db:
            return _commit(db, parts, options)


def _are_shared(stage: Stage, reading: Reading, database: Database, role: str) -> list[bool]:
    if reading.is_stated or role != "pool":
        return [False] * len(stage.files)
    shared = [not file.has_targets for file in stage.files]
    if database.is_joint and not all(shared):
        raise unstated(stage.files[shared.index(False)].path, database.settings)
    return shared


def _files(path: Path, target_path: Path | None, role: str) -> list[File]:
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


def _commit(db: Connection, parts: list[_Staged], options: AddOptions) -> Addition:
    role, flagged = options.role, _count_flagged(db)
    new_action = cache(partial(record_action, db, f"add {role}", ""))
    for part in parts:
        own = db.in_language(part.language)
        if placed := _record_files(own, part, options, new_action):
            _store(own, part, pl.concat(placed), options, new_action())
    if not any(part.origins for part in parts):
        return Addition(None, tuple(report for part in parts for report in part.reports))

    settle(db)
    flagged = _count_flagged(db) - flagged
    if role in ("dev", "test") and (leaked := flagged["test"]):
        progress.note(
            f"Now excluded, for matching this set: {counted(leaked, 'labeled or pool sentence')}."
        )
    if outdated := flagged["outdated"]:
        progress.note(
            f"No longer for sale, as only in the old version: {counted(outdated, 'sentence')}."
        )
    reports = [each for part in parts for each in _outcomes(db.in_language(part.language), part)]
    addition, names = Addition(new_action(), tuple(reports)), {each.origin for each in reports}
    what = min(names) if len(names) == 1 else f"{len(names):,} files"
    if languages := dict.fromkeys(filter(None, (report.language for report in reports))):
        what += f" ({', '.join(languages)})"
    lines = sum(part.incoming.height for part in parts)
    db.run(
        "UPDATE private.action SET summary = $summary WHERE id = $action",
        action=new_action(),
        summary=f"{what}: {lines:,} lines, {addition.new:,} new sentences",
    )
    return addition


def _record_files(
    db: Connection, part: _Staged, options: AddOptions, action: Callable[[], int]
) -> list[pl.DataFrame]:
    """Give each new file an origin for each of its roles. Returns the rows to store."""
    placed, reports = [], {}
    # A template after its catalogue, as it then adds nothing.
    for number, file in sorted(enumerate(part.stage.files), key=lambda it: not it[1].has_targets):
        placing = part.placings[number]
        language = None if part.shared[number] else db.tag
        earlier = _earlier_action(db, file, options, language)
        sizes = dict(placing["role"].value_counts().rows())
        roles = {role: sizes[role] for role in _ROLES if role in sizes}
        counts = file.name, file.read, placing.height, file.tally.report(), roles
        reports[number] = Added(*counts, already_added=earlier, language=language)
        if earlier is not None or not roles:
            continue
        for role in roles | ({"pool": 0} if options.role == "pool" else {}):
            origin = record_origin(
                db,
                action(),
                role,
                file.name,
                set_name=free_set_name(db, role, options.name),
                paths=(file.path, file.target_path),
                digests=(file.source_digest, file.target_digest),
                is_shared=language is None,
            )
            placed.append(placing.filter(role=role).with_columns(origin_id=pl.lit(origin)))
            part.origins[origin] = number
    part.reports = [reports[number] for number in sorted(reports)]
    return placed


def _store(
    db: Connection, part: _Staged, placed: pl.DataFrame, options: AddOptions, action: int
) -> None:
    stage, reports = part.stage, part.reports
    paths = set(list_origins(db).filter(pl.col("action") < action)["path"])
    incoming = part.incoming = store_rows(db, stage, placed)
    if options.role == "pool" and any(len(file.translated) for file in stage.files):
        lines = stage.table("row", "position", "line", "document", "note")
        db.run(read_sql("adding/translated_lines"), staged=lines, origins=[*part.origins])
    files_and_reports = zip(stage.files, reports, strict=True)
    unchanged = [file.source_digest for file, report in files_and_reports if report.already_added]
    has_known_text = set(incoming.filter(~pl.col("is_new"))["origin_id"].unique())
    for number, file in enumerate(stage.files):
        own = [origin for origin, of in part.origins.items() if of == number]
        is_known = str(file.path.resolve()) in paths or has_known_text.intersection(own)
        if own and (options.replaces or is_known):
            language = reports[number].language
            replaced = replace_versions(db, action, file, own, options, unchanged, language)
            reports[number] = replace(reports[number], replaces=replaced)
    replace_lost_files(db, [*part.origins], is_corpus=options.role == "corpus")
    part.reports = judge_added(db, stage, incoming, part.origins, reports)


def _earlier_action(
    db: Connection, file: StagedFile, options: AddOptions, language: str | None
) -> int | None:
    role = options.role
    digests = {"source_digest": file.source_digest, "target_digest": file.target_digest}
    query = read_sql("adding/earlier_add")
    found = db.rows(query, role=role, set_name=options.name, language=language, **digests)
    if not found or not file.rows:
        return None
    action, name, path, target_digest, lines = found[0]
    is_version = options.replaces or (path == str(file.path.resolve()) and not options.keep_old)
    is_cut_alike = lines in (len(file.rows), None)  # none are stored yet of this add's own files
    adds_nothing = is_cut_alike and not file.has_targets and not is_version
    if target_digest == file.target_digest or adds_nothing:
        return int(action)
    if role == "pool" and not is_version:  # it would count every sentence twice
        raise UsageError(
            f"The sentences of {file.name} are in the pool already, from {name}, split otherwise"
            f" or with other references. To replace them, add --replaces {shlex.quote(path)}."
        )
    return None


def _outcomes(db: Connection, part: _Staged) -> list[Added]:
    reports = part.reports
    if not part.origins:
        return reports
    files = pl.DataFrame([*part.origins.items()], ["origin_id", "file"], orient="row")
    lines = part.incoming.join(files, on="origin_id").select("file", "sentence_id", "is_new")
    new = dict(lines.group_by("file").agg(pl.sum("is_new")).rows())
    states: list[Counter[str]] = [Counter() for _ in reports]
    flags: list[Counter[str]] = [Counter() for _ in reports]
    query = """
        SELECT l.file, s.state, s.flag, count(DISTINCT s.id) AS sentences
        FROM lines l JOIN private.sentence s ON s.id = l.sentence_id
        GROUP BY ALL
        ORDER BY sentences DESC, s.state, s.flag
    """
    for file, state, flag, sentences in db.rows(query, lines=lines):
        states[file][state] += sentences
        if flag is not None:
            flags[file][flag] += sentences
    return [
        replace(report, new=new.get(i, 0), states=dict(states[i]), flags=dict(flags[i]))
        for i, report in enumerate(reports)
    ]


def _count_flagged(db: Connection) -> Counter[str]:
    query = """
        SELECT flag_kind, count(DISTINCT id) FROM every.sentence
        WHERE flag_kind IN ('test', 'outdated') GROUP BY ALL
    """
    return Counter(dict(db.rows(query)))
