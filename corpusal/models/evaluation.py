"""Scoring models on the project's test sets."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import compress

import numpy as np
import polars as pl

from corpusal.corpus.browsing import held_out_sets
from corpusal.engines import Model
from corpusal.errors import EngineError, UsageError
from corpusal.metrics import METRIC_LABELS
from corpusal.metrics.own import FROM_FILE, SentenceMetric, measure_own
from corpusal.metrics.scoring import Measurement, measure
from corpusal.models.cache import digest_tables
from corpusal.models.output_checks import with_checks
from corpusal.models.records import Evaluation
from corpusal.models.translating import translate_lines
from corpusal.runtime import progress
from corpusal.runtime.executor import Executor
from corpusal.runtime.local_or_cluster import Cluster, open_executor
from corpusal.selection.stored_models import (
    decoding_options,
    is_on_disk,
    load_model,
    project_metrics,
    require_model,
)
from corpusal.store import Connection, Database, read_sql
from corpusal.store.models import (
    ModelInfo,
    find_model,
    list_models,
)
from corpusal.text.display import counted

Measurements = dict[str, Measurement]

_PART = "|lines:"  # in the signature of a score that is not of the whole set
_MOST_BLANK = 0.01  # of a set. Without so few lines, a score is still a point of the set's curve


@dataclass(frozen=True, eq=False)
class HeldOut:
    name: str
    lines: pl.DataFrame  # position, sentence_id, source, target
    digest: str
    references: list[list[str | None]]  # a list for each translator, with None where one has none
    left_out: int = 0  # lines of the whole set that this part of it lacks

    def only(self, kept: pl.Series) -> "HeldOut":
        """The lines where `kept` is true. A new digest keeps the part's scores apart."""
        if kept.all():
            return self
        lines = self.lines.filter(kept)
        digest = digest_tables(pl.DataFrame({"set": [self.digest]}), lines.select("position"))
        references = [list(compress(each, kept)) for each in self.references]
        return HeldOut(self.name, lines, digest, references, self.left_out + int((~kept).sum()))


@dataclass(frozen=True)
class ModelScores:
    measurements: Measurements
    held_out: HeldOut  # the lines that were scored
    trained_on: int = 0  # lines of the set
    place: Mapping[str, object] | None = None  # the key of the stored scores; None if not stored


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
    """Score one model, by default the one in use, or all the models of an experiment."""
    if model is not None and experiment is not None:
        raise UsageError("Evaluate either one model or all of an experiment's.")
    with database.reading() as db:
        sets = require_test_sets(db, test_sets)
        models = list_models(db, experiment) if experiment else [require_model(database, model)]
        compared = None if baseline is None else find_model(db, baseline)
    if not models:
        raise UsageError(f"{experiment} has no models. See `corpusal model list --all`.")
    with open_executor(cluster) as executor:
        return with_checks(database, evaluate(database, models, sets, executor, compared))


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
        theirs = measure_model(database, baseline, held_out, executor) if baseline else None
        for info in models:
            if (ours := measure_model(database, info, held_out, executor)).measurements:
                evaluations.append(make_evaluation(info, ours, theirs))
    return evaluations


def measurement_table(measurements: Measurements) -> pl.DataFrame:
    rows = [
        {"metric": name, **asdict(each.score()), "resampled": each.resampled.tolist()}
        for name, each in measurements.items()
    ]
    return pl.DataFrame(rows).drop("p_value")


def measure_model(
    database: Database, info: ModelInfo, held_out: HeldOut, executor: Executor
) -> ModelScores:
    """There are no scores for a model that is not here to run, and was never scored on this set."""
    own = project_metrics(database)
    model = load_model(database, info.folder) if is_on_disk(database, info.folder) else None
    held_out = _sendable(model, held_out) if model else held_out
    place = score_key(info.model, held_out, decoding_options(model) if model else {})
    with database.reading() as db:
        measurements, trained_on = stored_scores(db, place, any_decoding=model is None)
        hypotheses = stored_hypotheses(db, place) if "bleu" in measurements else []
    # A blank line from a server says nothing of the model, so it is left out and asked for again.
    is_served = bool(model and model.engine.addresses())
    is_partial = "bleu" in measurements and _PART in measurements["bleu"].signature
    if model and (not measurements or (is_served and "" in hypotheses)):
        earlier, hypotheses = hypotheses, translate_lines(model, held_out.lines["source"], executor)
        part, texts = _translated(held_out, hypotheses) if is_served else (held_out, hypotheses)
        if blank := len(hypotheses) - len(texts):
            is_kept = blank <= _MOST_BLANK * len(hypotheses)
            progress.note(
                f"The server left {counted(blank, 'line')} of {held_out.name} blank. Model"
                f" {info.model}'s scores are of the other {len(texts):,}"
                f"{'' if is_kept else ', and are not stored: no curve has them'}. The next"
                " `corpusal evaluate` asks for the rest."
            )
            if not is_kept:
                return _measure_unstored(database, info, texts, part)
        if hypotheses != earlier or not is_partial:
            if lost := [
                n for n, old in measurements.items() if old.signature.startswith(FROM_FILE)
            ]:
                progress.note(f"Dropped {', '.join(lost)}, as those scores were of other lines.")
            measurements = measure_text(database, texts, part)
            with database.writing() as db:
                trained_on = store_scores(db, place, held_out, hypotheses, measurements)
        held_out, hypotheses = part, texts
    elif is_partial:
        held_out, hypotheses = _translated(held_out, hypotheses)
    elif not measurements:
        progress.note(f"Model {info.model} is not here to translate {held_out.name}.")
    for metric in own if hypotheses else ():
        stored = measurements[metric.name].signature if metric.name in measurements else ""
        if stored != metric.signature() and not stored.startswith(FROM_FILE):
            measurements[metric.name] = measure_by(metric, hypotheses, held_out)
            with database.writing() as db:
                store_own(db, place, {metric.name: measurements[metric.name]})
    if trained_on:
        progress.note(
            f"Model {info.model} was trained on {trained_on:,} lines of {held_out.name}, so its"
            " scores there are too good, and are left out of curves and reports. Train again for"
            " true ones."
        )
    return ModelScores(measurements, held_out, trained_on, place)


def _sendable(model: Model, held_out: HeldOut) -> HeldOut:
    """The set without the lines that the model's server may not be sent."""
    if model.engine.gate is None:
        return held_out
    sources = held_out.lines["source"].fill_null("")
    part = held_out.only(model.engine.gate.sources(sources) & (sources != ""))
    if part.lines.is_empty():
        raise UsageError(f"Every line of {held_out.name} holds personal data, so none is sent.")
    if part.left_out:
        progress.note(
            f"Not sent, for being blank or holding personal data: {counted(part.left_out, 'line')}"
            f" of {held_out.name}. The scores are of the other {part.lines.height:,}, and are"
            " compared only with scores of the same lines."
        )
    return part


def _translated(held_out: HeldOut, hypotheses: list[str]) -> tuple[HeldOut, list[str]]:
    """The lines whose hypothesis is not blank, and those hypotheses."""
    if not any(hypotheses):
        raise EngineError(f"The server translated no line of {held_out.name}.")
    return held_out.only(pl.Series(hypotheses) != ""), list(filter(None, hypotheses))


def _measure_unstored(
    database: Database, info: ModelInfo, hypotheses: list[str], held_out: HeldOut
) -> ModelScores:
    place = {"model": info.model, "test_set": held_out.name}
    with database.writing() as db:
        trained_on = int(db.value(read_sql("models/forget_blank_scores"), **place))
    return ModelScores(measure_text(database, hypotheses, held_out), held_out, trained_on)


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
    lines, measurements = held_out.lines.height, {}
    part = f"{_PART}{lines}/{lines + held_out.left_out}" if held_out.left_out else ""
    for name in METRIC_LABELS:
        found = measure(name, hypotheses, held_out.references, language=language, cache=cache)
        measurements[name] = replace(found, signature=found.signature + part)
    return measurements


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


def make_evaluation(info: ModelInfo, ours: ModelScores, baseline: ModelScores | None) -> Evaluation:
    measured, test_set = ours.measurements, ours.held_out.name
    theirs = baseline.measurements if baseline else {}
    if baseline and theirs and baseline.held_out.digest != ours.held_out.digest:
        progress.note(f"No p-values: the baseline was scored on other lines of {test_set}.")
        theirs = {}
    names = dict.fromkeys([*METRIC_LABELS, *sorted(measured)])
    scores = {name: measured[name].score(theirs.get(name)) for name in names if name in measured}
    return Evaluation(
        info.experiment, info.model, info.iteration, test_set, scores, ours.trained_on
    )
