"""Metrics of the user's own: a plug-in, a program or a file that scores each sentence."""

import hashlib
import json
import math
import re
import shlex
import subprocess
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from importlib.metadata import entry_points
from pathlib import Path
from typing import Annotated, Any, ClassVar

import numpy as np
from annotated_types import MinLen

from corpusal.errors import CorpusalError, EngineError, InputError, UsageError
from corpusal.formats import read_lines, read_table
from corpusal.formats.files import split_compression
from corpusal.formats.registry import format_of_extension
from corpusal.metrics import COVERAGE_LABELS, METRIC_LABELS, OWN, label_of
from corpusal.metrics.bootstrap import resample
from corpusal.metrics.scoring import Measurement
from corpusal.runtime.programs import fill, find_program, placeholders_in, write_input
from corpusal.runtime.progress import task
from corpusal.validation import validated

ENTRY_POINT_GROUP = "corpusal.metrics"
FROM_FILE = f"{OWN}file"

_NAME = re.compile(r"[a-z][a-z0-9_-]{0,31}")  # it names files in a report too
_FILES = ("source", "hypothesis", "reference")
_PLACEHOLDERS = (*_FILES, "source_language", "target_language")
_COMET_LINE = re.compile(r"\tSegment (\d+)\tscore: (\S+)")
_LOG_TAIL = 1500
_SCRIPTS = (".py", ".sh", ".pl", ".perl", ".r", ".rb", ".js", ".jl", ".awk", ".ps1", ".bat")


@dataclass(frozen=True)
class SentenceMetric(ABC):
    """A plug-in's base class. `options` is its `[metrics.NAME]` table, and `root` the project."""

    name: str
    source: str
    target: str
    options: Mapping[str, Any] = field(default_factory=dict)
    root: Path = field(default_factory=Path.cwd)

    version: ClassVar[str] = "1"  # change it, and stored scores are made again

    def __post_init__(self) -> None:  # noqa: B027 (optional)
        pass

    @property
    def lower_is_better(self) -> bool:
        return False

    @abstractmethod
    def scores(
        self, sources: Sequence[str], hypotheses: Sequence[str], references: Sequence[str]
    ) -> Sequence[float]:
        """One for each sentence. The set's score is their mean."""

    def permissions(self) -> list[str]:
        """What a user must trust the project to do, one line each."""
        return [f"run the plug-in for the metric {self.name}"]

    def signature(self) -> str:
        described = json.dumps([self.version, self.options], sort_keys=True, default=str)
        digest = hashlib.sha256(described.encode() + self._code()).hexdigest()[:8]
        return _signature(f"{OWN}{digest}", self.lower_is_better)

    def _code(self) -> bytes:
        """What decides the scores, beyond the version and the options."""
        return b""


@dataclass(frozen=True)
class _ProgramSettings:
    command: Annotated[list[str], MinLen(1)]
    lower_is_better: bool = False


class _Program(SentenceMetric):
    def __post_init__(self) -> None:
        place = f"[metrics.{self.name}]"
        if isinstance(self.options["command"], str):
            raise UsageError(f"{place} command must be a list of arguments: no shell is used.")
        named = placeholders_in(validated(_ProgramSettings, self.options, place).command)
        for unknown in named - set(_PLACEHOLDERS):
            known = ", ".join(f"{{{name}}}" for name in _PLACEHOLDERS)
            raise UsageError(f"{place} command cannot use {{{unknown}}}. Known: {known}.")
        if "hypothesis" not in named:
            raise UsageError(f"{place} command needs {{hypothesis}}, the file of translations.")

    @property
    def lower_is_better(self) -> bool:
        return validated(_ProgramSettings, self.options, self.name).lower_is_better

    def permissions(self) -> list[str]:
        return [shlex.join(self.options["command"])]

    def _code(self) -> bytes:
        """The scripts that the command names. Another file may be a log, or a large model."""
        scripts = []
        for argument in self.options["command"]:
            with suppress(OSError, ValueError, RuntimeError):  # it names no file
                if (path := self.root / Path(argument).expanduser()).is_file():
                    with path.open("rb") as file:
                        if file.read(2) == b"#!" or path.suffix.lower() in _SCRIPTS:
                            scripts.append(path.read_bytes())
        return b"".join(scripts)

    def scores(
        self, sources: Sequence[str], hypotheses: Sequence[str], references: Sequence[str]
    ) -> Sequence[float]:
        program, *arguments = self.options["command"]
        what = f"The program for {self.name}"
        with tempfile.TemporaryDirectory(prefix="corpusal-") as scratch:
            paths = {name: Path(scratch, f"{name}.txt") for name in _FILES}
            for path, lines in zip(paths.values(), (sources, hypotheses, references), strict=True):
                write_input(path, lines)
            known = {**paths, "source_language": self.source, "target_language": self.target}
            command = [find_program(self.root, program, what), *fill(arguments, known)]
            try:
                run = subprocess.run(
                    command, stdin=subprocess.DEVNULL, capture_output=True, cwd=self.root
                )
            except OSError as error:
                raise EngineError(f"{what} could not be started: {error}") from None
        if run.returncode:
            log = run.stderr[-_LOG_TAIL:].decode(errors="replace").strip()
            raise EngineError(f"{what} ended with exit code {run.returncode}.\n{log}".strip())
        lines = run.stdout.decode("utf-8-sig", errors="replace").splitlines()
        return _parse(lines, len(sources), f"the output for {self.name}")


def own_metrics(
    tables: Mapping[str, Any], source: str, target: str, root: Path
) -> list[SentenceMetric]:
    """Those under `[metrics]`. A table without a command turns on the plug-in of its name."""
    metrics = []
    for key, options in tables.items():
        name = checked_name(key)
        if not isinstance(options, Mapping):
            raise UsageError(f"[metrics] holds a table for each metric, such as [metrics.{name}].")
        kind = _Program if "command" in options else _plug_in(name)
        metrics.append(kind(name, source, target, options, root))
    return metrics


def checked_name(name: str) -> str:
    if not _NAME.fullmatch(name := name.lower()):
        raise UsageError(f"{name!r} cannot name a metric. Use a-z, 0-9, - and _.")
    if name in METRIC_LABELS | COVERAGE_LABELS:
        raise UsageError(f"corpusal measures {name} itself. Give yours another name.")
    return name


def measure_own(
    metric: SentenceMetric,
    sources: Sequence[str],
    hypotheses: Sequence[str],
    references: Sequence[str],
) -> Measurement:
    with task(label_of(metric.name)):
        try:
            scores = np.array(metric.scores(sources, hypotheses, references), np.float64)
        except CorpusalError:
            raise
        except Exception as error:
            raise EngineError(f"The metric {metric.name} failed: {error!r}") from error
    if scores.shape != (len(sources),) or not np.isfinite(scores).all():
        raise EngineError(
            f"The metric {metric.name} gave {np.isfinite(scores).sum():,} finite scores for"
            f" {len(sources):,} sentences."
        )
    return _mean(scores, metric.signature())


def measure_given(scores: Sequence[float], lower_is_better: bool = False) -> Measurement:
    return _mean(scores, _signature(FROM_FILE, lower_is_better))


def read_scores(path: Path, ids: Sequence[int | None]) -> list[float]:
    """From lines, or from a table's column `score`. `ids` are those of the set's sentences."""
    kind = format_of_extension(split_compression(path)[0].suffix[1:].lower())
    if not (kind and kind.read_tables):
        return _parse(read_lines(path), len(ids), path)
    table = read_table(path, ["score"], optional=["id"])
    scores = _numbers(table.select("line", "score").rows(), len(ids), path)
    given = table["id"].str.strip_chars().cast(int, strict=False)
    if set(given) == set(ids):
        by_id = dict(zip(given, scores, strict=True))
        scores = [by_id[id] for id in ids]
    elif not given.has_nulls() and not given.is_sorted():
        raise InputError(
            "its ids are neither the set's nor in order. Put it in the set's order.", path
        )
    return scores


def _signature(start: str, lower_is_better: bool) -> str:
    return f"{start}|better:{'lower' if lower_is_better else 'higher'}"


def _mean(scores: Sequence[float] | np.ndarray, signature: str) -> Measurement:
    column = np.array(scores, np.float64)[:, None]
    draws = resample(lambda total: float(total[0]) / len(column), column)
    return Measurement(float(column.mean()), draws, signature)


def _parse(lines: list[str], sentences: int, place: Path | str) -> list[float]:
    """A number a line, or the lines of `comet-score` that are about a segment."""
    if segments := [found for line in lines if (found := _COMET_LINE.search(line))]:
        if [int(found[1]) for found in segments] != list(range(len(segments))):
            raise InputError("it has the scores of several systems. Give those of one.", place)
        lines = [found[2] for found in segments]
    while lines and not lines[-1].strip():
        lines = lines[:-1]
    has_header = len(lines) == sentences + 1 and re.fullmatch(
        r"(?!nan|inf)[^\W\d][\w -]*", lines[0]
    )
    return _numbers(list(enumerate(lines, 1))[bool(has_header) :], sentences, place)


def _numbers(lines: list[tuple[int, str]], sentences: int, place: Path | str) -> list[float]:
    scores = []
    for number, cell in lines:
        line = cell or ""
        try:
            scores.append(float(line.replace(",", ".").replace("−", "-")))
        except ValueError:
            scores.append(math.nan)
        if not math.isfinite(scores[-1]):
            raise InputError(
                f"{line[:60]!r} is not a score. Give one number a line.", place, number
            )
    if len(scores) != sentences:
        raise InputError(
            f"it has {len(scores):,} scores for {sentences:,} sentences. Give one for each, in the"
            " set's order, and no total.",
            place,
        )
    return scores


def _plug_in(name: str) -> type[SentenceMetric]:
    point = next(iter(entry_points(group=ENTRY_POINT_GROUP, name=name)), None)
    if point is None:
        raise UsageError(f"[metrics.{name}] needs a command, as no plug-in has that name.")
    try:
        found = point.load()
    except Exception as error:
        raise EngineError(f"The metric {name!r} could not be loaded: {error}") from error
    if not (isinstance(found, type) and issubclass(found, SentenceMetric)):
        raise EngineError(
            f"{point.value} must be a subclass of corpusal.metrics.own.SentenceMetric."
        )
    return found
