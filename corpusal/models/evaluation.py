"""Scoring models on the project's test sets."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass

import numpy as np
import polars as pl

from corpusal.corpus.browsing import held_out_sets
from corpusal.errors import UsageError
from corpusal.metrics import METRIC_LABELS
from corpusal.metrics.own import FROM_FILE, SentenceMetric, measure_own
from corpusal.metrics.scoring import Measurement, measure
from corpusal.models.cache import digest_tables
from corpusal.models.records import Evaluation
from corpusal.models.translating import translate_lines
from corpusal.runtime import progress
from corpusal.runtime.executor import Executor
from corpusal.runtime.executors import Cluster, open_executor
from corpusal.selection.stored_models import (
    decoding_options,
    is_on_disk,
    load_model,
    project_metrics,
)
from corpusal.store import Connection, Database, read_sql
from corpusal.store.models import (
    ModelInfo,
    find_model,
    list_models,
)

Measurements = dict[str, Measurement]


@dataclass(frozen=True, eq=False)
class HeldOut:
    name: str
    lines: pl.DataFrame  # position, sentence_id, source, target
    digest: str
    references: list[list[str | None]]  # a list for each translator, with None where one has none


def read_test_sets(db: Connection, names: Sequence[str] | None = None) -> list[HeldOut]:
    """The dev or test sets with these names, or else every test set."""
    kinds = {each.name: each.kind for each in held_out_sets(db)}
    sets = []
    for name in dict.fromkeys(names or [name for name in kinds if kinds[name] == "test"]):
        if name not in kinds:
            raise UsageError(f"There is no set {name!r}. There are: {', '.join(kinds) or 'none'}.")
        query = """
            SELECT position, sentence_id, source, target, other_targets
            FROM test_sets WHERE name = $name
            ORDER BY position
        """
        lines = db.frame(query, name=name)
        others = lines.drop_in_place("other_targets").list
        translators = range(int(others.len().sort()[-1]) if lines.height else 0)
        references = lines.select(
            "target", *(others.get(n, null_on_oob=True).alias(f"target {n}") for n in translators)
        )
        digest = digest_tables(lines.select("source").hstack(references))
        sets.append(HeldOut(name, lines, digest, [column.to_list() for column in references]))
    return sets


def require_test_sets(db: Connection, names: Sequence[str] | None) -> list[HeldOut]:
    if sets := read_test_sets(db, names):
        return sets
    raise UsageError(
        "There is no test set to measure on. Add one with `corpusal add test FILE`, or take one"
        " from the labeled pairs with `corpusal holdout --test N`."
    )


def evaluate_models(
    database: Database,
    model: int | None,
    experiment: str | None,
    test_sets: Sequence[str],
    baseline: int | None,
    cluster: Cluster,
) -> list[Evaluation]:
    """One model, by default the one in use, or all of an experiment's."""
    if model is not None and experiment is not None:
        raise UsageError("Evaluate either one model or all of an experiment's.")
    with database.reading() as db:
        sets = require_test_sets(db, test_sets)
        models = list_models(db, experiment) if experiment else [find_model(db, model)]
        compared = None if baseline is None else find_model(db, baseline)
    if not models:
        raise UsageError(f"{experiment} has no models. See `corpusal model list --all`.")
    with open_executor(cluster) as executor:
        return evaluate(database, models, sets, executor, compared)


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
        theirs = measure_model(database, baseline, held_out, executor)[0] if baseline else None
        for info in models:
            ours, trained_on = measure_model(database, info, held_out, executor)
            if ours:
                evaluations.append(make_evaluation(info, held_out, ours, theirs, trained_on))
    return evaluations


def measurement_table(measurements: Measurements) -> pl.DataFrame:
    rows = [
        {"metric": name, **asdict(each.score()), "resampled": each.resampled.tolist()}
        for name, each in measurements.items()
    ]
    return pl.DataFrame(rows).drop("p_value")


def measure_model(
    database: Database, info: ModelInfo, held_out: HeldOut, executor: Executor
) -> tuple[Measurements, int]:
    """The scores, and how many of the set's lines the model was trained on.

    There are no scores for a model that is not here to run, and was never scored on this set.
    """
    own = project_metrics(database)
    model = load_model(database, info.folder) if is_on_disk(database, info.folder) else None
    place = score_key(info.model, held_out, decoding_options(model) if model else {})
    with database.reading() as db:
        measurements, trained_on = stored_scores(db, place, any_decoding=model is None)
    if not measurements and model is None:
        progress.note(f"Model {info.model} is not here to translate {held_out.name}.")
    elif not measurements and model is not None:
        hypotheses = translate_lines(model, held_out.lines["source"], executor)
        measurements = measure_text(database, hypotheses, held_out)
        with database.writing() as db:
            trained_on = store_scores(db, place, held_out, hypotheses, measurements)
    for metric in own if "bleu" in measurements else ():  # so the translations are stored
        stored = measurements[metric.name].signature if metric.name in measurements else ""
        if stored != metric.signature() and not stored.startswith(FROM_FILE):
            with database.reading() as db:
                hypotheses = stored_hypotheses(db, place)
            measurements[metric.name] = measure_by(metric, hypotheses, held_out)
            with database.writing() as db:
                store_own(db, place, {metric.name: measurements[metric.name]})
    if trained_on:
        progress.note(
            f"Model {info.model} was trained on {trained_on:,} lines of {held_out.name}, so its"
            " scores there are too good, and are left out of curves and reports. Train again for"
            " true ones."
        )
    return measurements, trained_on


def stored_scores(
    db: Connection, place: Mapping[str, object], *, any_decoding: bool
) -> tuple[Measurements, int]:
    query = """
        SELECT metric, value, resampled, signature, trained_on
        FROM private.quality
        WHERE model_id = $model AND test_set = $test_set AND set_digest = $set_digest
            AND (decoding = $decoding OR $any_decoding)
    """
    rows = db.rows(query, **place, any_decoding=any_decoding)
    measurements = {
        name: Measurement(value, np.array(draws), signature)
        for name, value, draws, signature, _ in rows
    }
    return measurements, rows[0][-1] if rows else 0


def stored_hypotheses(db: Connection, place: Mapping[str, object]) -> list[str]:
    query = """
        SELECT hypothesis FROM private.test_hypothesis
        WHERE model_id = $model AND test_set = $test_set ORDER BY position
    """
    return db.frame(query, **place)["hypothesis"].to_list()


def measure_by(metric: SentenceMetric, hypotheses: list[str], held_out: HeldOut) -> Measurement:
    sources, references = (held_out.lines[side].fill_null("") for side in ("source", "target"))
    return measure_own(metric, sources.to_list(), hypotheses, references.to_list())


def measure_text(database: Database, hypotheses: list[str], held_out: HeldOut) -> Measurements:
    language, cache = database.settings.target, database.scratch() / "metrics"
    return {
        name: measure(name, hypotheses, held_out.references, language=language, cache=cache)
        for name in METRIC_LABELS
    }


def score_key(model: int, held_out: HeldOut, decoding: Mapping[str, object]) -> dict[str, object]:
    return {
        "model": model,
        "test_set": held_out.name,
        "set_digest": held_out.digest,
        "decoding": json.dumps(decoding),
    }


def store_scores(
    db: Connection,
    place: Mapping[str, object],
    held_out: HeldOut,
    hypotheses: list[str],
    measurements: Measurements,
) -> int:
    """Returns how many of the set's lines the model was trained on."""
    output = held_out.lines.with_columns(hypothesis=pl.Series(hypotheses))
    measured = measurement_table(measurements)
    return int(
        db.value(read_sql("models/store_quality"), measured=measured, output=output, **place)
    )


def store_own(db: Connection, place: Mapping[str, object], measurements: Measurements) -> None:
    if measurements:
        db.run(read_sql("models/store_own"), measured=measurement_table(measurements), **place)


def make_evaluation(
    info: ModelInfo,
    held_out: HeldOut,
    ours: Measurements,
    theirs: Measurements | None,
    trained_on: int = 0,
) -> Evaluation:
    names = [name for name in dict.fromkeys([*METRIC_LABELS, *sorted(ours)]) if name in ours]
    scores = {name: ours[name].score((theirs or {}).get(name)) for name in names}
    return Evaluation(
        info.experiment, info.model, info.iteration, held_out.name, scores, trained_on
    )
