"""Scoring a system's output: checks, then statistics (in parallel, cached), then scores."""

import hashlib
import json
from collections.abc import Iterable, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from corpusal.errors import InputError, UsageError
from corpusal.metrics import METRIC_LABELS, Score
from corpusal.metrics.base import Floats, Metric, References
from corpusal.metrics.beer import Beer
from corpusal.metrics.bootstrap import interval, paired_p_value, resample
from corpusal.metrics.sacre import Bleu, Chrf, Ter
from corpusal.runtime.files import replacing
from corpusal.runtime.local import LocalExecutor
from corpusal.runtime.progress import task

_METRICS: dict[str, type[Metric]] = {metric.name: metric for metric in (Bleu, Chrf, Ter, Beer)}
_CHUNK = 50  # sentences
# Characters of output. Below this, starting processes costs more than it saves.
_PARALLEL_FROM = 50_000


@dataclass(frozen=True)
class Measurement:
    """A score with its bootstrap draws, from which intervals and paired tests follow."""

    value: float
    resampled: Floats
    signature: str

    def score(self, baseline: "Measurement | None" = None) -> Score:
        p_value = None
        if baseline is not None:
            p_value = paired_p_value(
                self.value - baseline.value, self.resampled - baseline.resampled
            )
        return Score(self.value, *interval(self.resampled), self.signature, p_value)


def score_translations(
    hypotheses: Sequence[str],
    references: References,
    *,
    language: str,
    metrics: Iterable[str] = METRIC_LABELS,
    baseline: Sequence[str] | None = None,
    cache: Path | None = None,
) -> dict[str, Score]:
    """Score `hypotheses`, written in `language`, by each of `metrics`.

    `references` holds one list of sentences per translator. With `baseline`, another system's
    output, each score also has the p-value of its difference from that system's.
    """
    names = check_metrics(metrics)
    for output in (hypotheses,) if baseline is None else (hypotheses, baseline):
        _check_lengths(output, references)
    scores = {}
    for name in names:
        ours = measure(name, hypotheses, references, language=language, cache=cache)
        theirs = None
        if baseline is not None:
            theirs = measure(name, baseline, references, language=language, cache=cache)
        scores[name] = ours.score(theirs)
    return scores


def measure(
    name: str,
    hypotheses: Sequence[str],
    references: References,
    *,
    language: str,
    cache: Path | None = None,
) -> Measurement:
    _check_lengths(hypotheses, references)
    metric = _METRICS[name](language)
    signature = metric.signature(
        -1 if any(None in each for each in references) else len(references)
    )
    if cache is None:
        statistics = _statistics(metric, hypotheses, references)
    else:
        key = json.dumps([signature, list(hypotheses), [list(lines) for lines in references]])
        path = cache / f"{name}-{hashlib.sha256(key.encode()).hexdigest()[:32]}.npy"
        try:
            statistics = np.load(path)
        except (OSError, ValueError, EOFError):
            statistics = _statistics(metric, hypotheses, references)
            _write_cache(statistics, path)
    return Measurement(
        metric.value(statistics.sum(axis=0)), resample(metric.value, statistics), signature
    )


def check_metrics(metrics: Iterable[str]) -> list[str]:
    names = list(dict.fromkeys(name.lower() for name in metrics))
    for name in names:
        if name not in _METRICS:
            raise UsageError(f"There is no metric {name!r}. Choose from {', '.join(_METRICS)}.")
    return names


def _check_lengths(hypotheses: Sequence[str], references: References) -> None:
    # sacreBLEU would score the lines that the two have in common, and say nothing.
    if not references or any(isinstance(lines, str) for lines in (hypotheses, *references)):
        raise UsageError("Give a list of hypotheses, and a list of references for each translator.")
    for lines in references:
        if len(lines) != len(hypotheses):
            raise InputError(
                f"There are {len(hypotheses):,} hypotheses but {len(lines):,} references. "
                "Each reference needs one, in the same order; an empty line counts."
            )
    if len(hypotheses) == 0:
        raise InputError("There is nothing to score: both sides are empty.")


def _statistics(metric: Metric, hypotheses: Sequence[str], references: References) -> Floats:
    parallel = metric.slow and sum(map(len, hypotheses)) >= _PARALLEL_FROM
    spans = (slice(start, start + _CHUNK) for start in range(0, len(hypotheses), _CHUNK))
    chunks = ((hypotheses[span], [lines[span] for lines in references]) for span in spans)
    parts = []
    with ExitStack() as stack:
        progress = stack.enter_context(
            task(METRIC_LABELS[metric.name], len(hypotheses), "sentences")
        )
        apply = stack.enter_context(LocalExecutor(gpus=())).map if parallel else map
        for part in apply(lambda chunk: metric.statistics(*chunk), chunks):
            parts.append(part)
            progress.advance(len(part))
    return np.concatenate(parts)


def _write_cache(statistics: Floats, path: Path) -> None:
    with suppress(OSError):  # a cache that cannot be written costs time, not results
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as draft:
            np.save(draft, statistics)
