"""Scoring models, and output made elsewhere, on the project's test sets."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
import polars as pl

from corpusal.errors import InputError, UsageError
from corpusal.formats import read_lines
from corpusal.metrics import METRIC_LABELS
from corpusal.metrics.scoring import Measurement, measure
from corpusal.models.cache import digest_tables
from corpusal.models.live import live_position, translate_lines
from corpusal.models.records import BASELINE, CEILING, Evaluation
from corpusal.runtime import progress
from corpusal.runtime.executor import Executor
from corpusal.selection.stored_models import decoding_options, is_on_disk, load_model
from corpusal.store import LIVE, Connection, Database
from corpusal.store.models import ModelInfo, find_model, place_model
from corpusal.text.cleaning import clean_targets

Measurements = Mapping[str, Measurement]


@dataclass(frozen=True, eq=False)
class HeldOut:
    name: str
    lines: pl.DataFrame  # position, sentence_id, source, target
    digest: str


def read_test_sets(db: Connection, names: Sequence[str] | None = None) -> list[HeldOut]:
    """The dev or test sets with these names, or else every test set."""
    kinds = {name: kind for name, kind, _ in db.rows("states/test_sets")}
    sets = []
    for name in dict.fromkeys(names or [name for name in kinds if kinds[name] == "test"]):
        if name not in kinds:
            raise UsageError(f"There is no set {name!r}. There are: {', '.join(kinds) or 'none'}.")
        lines = db.frame("models/test_set", name=name)
        sets.append(HeldOut(name, lines, digest_tables(lines.select("source", "target"))))
    return sets


def require_test_sets(db: Connection, names: Sequence[str] | None) -> list[HeldOut]:
    if sets := read_test_sets(db, names):
        return sets
    raise UsageError(
        "There is no test set to measure on. Add one with `corpusal add test FILE`, or take one"
        " from the labeled pairs with `corpusal holdout --test N`."
    )


def evaluate(
    database: Database,
    models: Sequence[ModelInfo],
    sets: Sequence[HeldOut],
    executor: Executor,
    baseline: ModelInfo | None = None,
) -> list[Evaluation]:
    """Scores that are stored, and still hold, are not computed again."""
    evaluations = []
    for held_out in sets:
        theirs = _measure_model(database, baseline, held_out, executor) if baseline else None
        for info in models:
            if ours := _measure_model(database, info, held_out, executor):
                evaluations.append(_evaluation(info, held_out, ours, theirs))
    return evaluations


def evaluate_file(
    database: Database,
    path: Path,
    held_out: HeldOut,
    system: str,
    executor: Executor,
    baseline: ModelInfo | None = None,
) -> Evaluation:
    """Record a file of translations as what `system` gives with the words bought so far."""
    if not system.strip() or not system.isprintable() or system in (LIVE, BASELINE, CEILING):
        raise UsageError(f"{system!r} cannot name a system.")
    lines = read_lines(path)
    if len(lines) != held_out.lines.height:
        raise InputError(
            f"it has {len(lines):,} lines, but the set {held_out.name} has"
            f" {held_out.lines.height:,}. Give one translation a line, in the set's order.",
            path,
        )
    hypotheses = clean_targets(pl.Series(lines, dtype=pl.String)).fill_null("").to_list()
    ours = _measure_text(database, hypotheses, held_out)
    theirs = _measure_model(database, baseline, held_out, executor) if baseline else None
    with database.writing() as db:
        position, pairs = live_position(db), db.value("models/live_size")
        key = json.dumps([system, position.iteration, position.words_bought, pairs])
        model = db.value("models/find_by_key", key=key) or db.value(
            "models/add", key=key, data_key="", engine=system, folder=None, seed=None, pairs=pairs,
            settings="{}", figures="{}",
        )  # fmt: skip
        place_model(db, model, position)
        _store(db, _place(model, held_out, {}), held_out, hypotheses, ours)
        return _evaluation(find_model(db, model), held_out, ours, theirs)


def measurement_table(measurements: Measurements) -> pl.DataFrame:
    rows = [
        {"metric": name, **asdict(each.score()), "resampled": each.resampled.tolist()}
        for name, each in measurements.items()
    ]
    return pl.DataFrame(rows).drop("p_value")


def _measure_model(
    database: Database, info: ModelInfo, held_out: HeldOut, executor: Executor
) -> Measurements:
    """Empty for a model that is not here to run, and was never scored on this set."""
    model = load_model(database, info.folder) if is_on_disk(database, info.folder) else None
    place = _place(info.model, held_out, decoding_options(model) if model else {})
    with database.reading() as db:
        rows = db.rows("models/quality", **place, any_decoding=model is None)
        if not rows and model is None:
            progress.note(f"Model {info.model} is not here to translate {held_out.name}.")
        if rows or model is None:
            return {
                name: Measurement(value, np.array(draws), sign) for name, value, draws, sign in rows
            }
        seen = db.value("models/seen_in_training", model=info.model, name=held_out.name)
    if seen:
        progress.note(
            f"Model {info.model} was trained on {seen:,} sentences that are now in {held_out.name},"
            " so its scores there are too good."
        )
    hypotheses = translate_lines(model, held_out.lines["source"], executor)
    measurements = _measure_text(database, hypotheses, held_out)
    with database.writing() as db:
        _store(db, place, held_out, hypotheses, measurements)
    return measurements


def _measure_text(database: Database, hypotheses: list[str], held_out: HeldOut) -> Measurements:
    references = [held_out.lines["target"].to_list()]
    language, cache = database.settings.target, database.scratch() / "metrics"
    return {
        name: measure(name, hypotheses, references, language=language, cache=cache)
        for name in METRIC_LABELS
    }


def _place(model: int, held_out: HeldOut, decoding: Mapping[str, object]) -> dict[str, object]:
    return {
        "model": model,
        "test_set": held_out.name,
        "set_digest": held_out.digest,
        "decoding": json.dumps(decoding),
    }


def _store(
    db: Connection,
    place: Mapping[str, object],
    held_out: HeldOut,
    hypotheses: list[str],
    measurements: Measurements,
) -> None:
    output = held_out.lines.with_columns(hypothesis=pl.Series(hypotheses))
    db.run("models/store_quality", measured=measurement_table(measurements), output=output, **place)


def _evaluation(
    info: ModelInfo, held_out: HeldOut, ours: Measurements, theirs: Measurements | None
) -> Evaluation:
    scores = {name: ours[name].score(theirs[name] if theirs else None) for name in METRIC_LABELS}
    return Evaluation(info.experiment, info.model, info.iteration, held_out.name, scores)
