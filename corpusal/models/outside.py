"""Translations and scores that were made elsewhere, recorded from their files."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import polars as pl

from corpusal.errors import EngineError, InputError, UsageError
from corpusal.formats import read_lines
from corpusal.metrics import lower_is_better
from corpusal.metrics.own import FROM_FILE, checked_name, measure_given, read_scores
from corpusal.models.evaluation import (
    HeldOut,
    Measurements,
    ModelScores,
    make_evaluation,
    measure_by,
    measure_model,
    measure_text,
    require_test_sets,
    score_key,
    store_own,
    store_scores,
    stored_hypotheses,
    stored_scores,
)
from corpusal.models.output_checks import with_checks
from corpusal.models.records import BASELINE, CEILING, Evaluation
from corpusal.runtime import progress
from corpusal.runtime.local_or_cluster import open_executor
from corpusal.selection.stored_models import (
    project_metrics,
)
from corpusal.store import LIVE, Connection, Database
from corpusal.store.models import (
    add_model,
    count_labeled_pairs,
    find_by_key,
    find_model,
    live_position,
    place_model,
)
from corpusal.text.cleaning import clean_targets
from corpusal.text.display import counted

_OTHER_SCALE = 20  # times the usual score


@dataclass(frozen=True)
class ScoreFile:
    """A score for each sentence of a test set, made elsewhere."""

    path: Path
    metric: str
    lower_is_better: bool | None = None  # None keeps what was said before


def evaluate_file(
    database: Database,
    path: Path | None,
    test_set: str | None,
    system: str,
    baseline: int | None,
    scores: ScoreFile | None = None,
) -> Evaluation:
    """Record translations, or scores, or both, as what `system` gives with the words bought."""
    if not system.strip() or not system.isprintable() or system in (LIVE, BASELINE, CEILING):
        raise UsageError(f"{system!r} cannot name a system.")
    held_out, own = _one_set(database, test_set), project_metrics(database)
    given = _measure_scores(database, scores, _read_scores(scores, held_out)) if scores else {}
    hypotheses = None if path is None else _read_hypotheses(path, held_out)
    built_in = {} if hypotheses is None else measure_text(database, hypotheses, held_out)
    if hypotheses is not None:
        given = {
            m.name: measure_by(m, hypotheses, held_out) for m in own if m.name not in given
        } | given
    theirs = _measure_baseline(database, baseline, held_out)
    with database.writing() as db:
        position, pairs = live_position(db), count_labeled_pairs(db)
        key = json.dumps([system, position.iteration, position.words_bought, pairs])
        found = find_by_key(db, key)
        model = found[0] if found else add_model(db, key, system, pairs)
        place_model(db, model, position)
        place = score_key(model, held_out, {})
        if hypotheses is not None:
            given = _from_files(db, place, hypotheses) | given
            store_scores(db, place, held_out, hypotheses, built_in)
        store_own(db, place, given)
        ours = stored_scores(db, place, any_decoding=True)[0]
        evaluation = make_evaluation(find_model(db, model), ModelScores(ours, held_out), theirs)
    return with_checks(database, [evaluation])[0]


def evaluate_scores(
    database: Database,
    scores: ScoreFile,
    model: int | None,
    test_set: str | None,
    baseline: int | None,
) -> Evaluation:
    """Record a file's scores as those of one of the project's models."""
    held_out = _one_set(database, test_set)
    read = _read_scores(scores, held_out)
    with database.reading() as db:
        info = find_model(db, model)
    with open_executor() as executor:
        ours = measure_model(database, info, held_out, executor)
    if ours.place is None:
        raise EngineError(f"No score is recorded until the server has translated {held_out.name}.")
    kept = held_out.lines["position"].is_in(ours.held_out.lines["position"].implode())
    given = _measure_scores(database, scores, read.filter(kept))
    theirs = _measure_baseline(database, baseline, held_out)
    with database.writing() as db:
        store_own(db, ours.place, given)
    ours = replace(ours, measurements=ours.measurements | given)
    return with_checks(database, [make_evaluation(info, ours, theirs)])[0]


def _from_files(db: Connection, place: Mapping[str, object], hypotheses: list[str]) -> Measurements:
    """The scores that came from files, if they still hold for these translations."""
    stored = stored_scores(db, place, any_decoding=True)[0]
    own = {name: each for name, each in stored.items() if each.signature.startswith(FROM_FILE)}
    if own and stored_hypotheses(db, place) not in ([], hypotheses):
        progress.note(f"Dropped {', '.join(own)}, as those scores were of other translations.")
        return {}
    return own


def _one_set(database: Database, name: str | None) -> HeldOut:
    with database.reading() as db:
        held_out, *others = sets = require_test_sets(db, None if name is None else [name])
    if others:
        names = ", ".join(each.name for each in sets)
        raise UsageError(f"Say with --test-set which set the file is of: {names}.")
    return held_out


def _read_hypotheses(path: Path, held_out: HeldOut) -> list[str]:
    lines = read_lines(path)
    if len(lines) != held_out.lines.height:
        raise InputError(
            f"it has {len(lines):,} lines, but the set {held_out.name} has"
            f" {held_out.lines.height:,}. Give one translation a line, in the set's order.",
            path,
        )
    hypotheses = clean_targets(pl.Series(lines, dtype=pl.String)).fill_null("").to_list()
    if blank := hypotheses.count(""):
        progress.note(f"{path} has {counted(blank, 'blank line')}, scored as empty translations.")
    return hypotheses


def _read_scores(scores: ScoreFile, held_out: HeldOut) -> pl.Series:
    checked_name(scores.metric)  # before any translating
    return pl.Series(read_scores(scores.path, held_out.lines["sentence_id"].to_list()))


def _measure_scores(database: Database, scores: ScoreFile, values: pl.Series) -> Measurements:
    name = checked_name(scores.metric)
    query = """
        SELECT coalesce(arg_max(signature, created_at), ''), median(abs(value))
        FROM private.quality WHERE metric = $name
    """
    with database.reading() as db:
        ((signature, usual),) = db.rows(query, name=name)
    is_lower = scores.lower_is_better
    is_lower = lower_is_better(name, signature) if is_lower is None else is_lower
    read = measure_given(values.to_list(), is_lower)
    if usual and read.value and not 1 / _OTHER_SCALE < abs(read.value) / usual < _OTHER_SCALE:
        progress.note(
            f"These scores average {read.value:.4g}, and earlier ones by {name} {usual:.4g}. If"
            " they are on another scale, record them again on the same."
        )
    return {name: read}


def _measure_baseline(
    database: Database, baseline: int | None, held_out: HeldOut
) -> ModelScores | None:
    if baseline is None:
        return None
    with database.reading() as db:
        compared = find_model(db, baseline)
    with open_executor() as executor:
        return measure_model(database, compared, held_out, executor)
