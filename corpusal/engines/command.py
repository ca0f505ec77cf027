"""An engine made of the user's own programs, fed through files and never through a shell."""

import subprocess
import tempfile
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from annotated_types import MinLen

from corpusal.engines.base import Engine, Floats, Hypothesis, TrainingData, Translator
from corpusal.errors import EngineError, UsageError
from corpusal.runtime.programs import fill, find_program, placeholders_in, write_input
from corpusal.runtime.progress import task
from corpusal.validation import validated

_EVERYWHERE = ("source", "model", "source_language", "target_language")
_PLACEHOLDERS = {
    "train": (*_EVERYWHERE, "target", "dev_source", "dev_target", "extra_text", "work", "seed"),
    "translate": (*_EVERYWHERE, "output", "n_best"),
    "score": (*_EVERYWHERE, "target", "output"),
}
_FILES = "files"  # the programs' own part of a model's folder
_LOG_TAIL = 1500
_ROUNDING = 1e-3  # by which a printed log-probability may pass 0

_Arguments = Annotated[list[str], MinLen(1)]


@dataclass(frozen=True)
class CommandSettings:
    train: _Arguments = field(default_factory=list)
    translate: _Arguments = field(default_factory=list)
    score: _Arguments = field(default_factory=list)
    pretrained: bool = False  # whether `train` on empty files gives a base model


class CommandEngine(Engine):
    name = "command"
    decoding_options = ("translate", "score")

    def __post_init__(self) -> None:
        for action in _PLACEHOLDERS:
            if isinstance(self.options.get(action), str):
                raise UsageError(
                    f'[engine] {action} must be a list of arguments, such as ["python",'
                    f' "{action}.py", "{{source}}"]: no shell is used.'
                )
        if not self.parsed.translate:
            raise UsageError(
                '[engine] needs a line such as translate = ["./translate", "{source}"].'
            )
        for action, allowed in _PLACEHOLDERS.items():
            for unknown in self._placeholders(action) - set(allowed):
                known = ", ".join(f"{{{name}}}" for name in allowed)
                raise UsageError(f"[engine] {action} cannot use {{{unknown}}}. Known: {known}.")

    @property
    def parsed(self) -> CommandSettings:
        """The options, checked."""
        return validated(CommandSettings, self.options, "[engine]")

    @property
    def pretrained(self) -> bool:
        return not self.parsed.train or self.parsed.pretrained

    @property
    def scores(self) -> tuple[str, ...]:
        if "score" not in self.options:
            return ()
        return ("lc", "nse") if "n_best" in self._placeholders("translate") else ("lc",)

    def programs(self) -> list[list[str]]:
        return [list(self.options[action]) for action in _PLACEHOLDERS if action in self.options]

    def check(self, scores: Collection[str] = ()) -> None:
        for action in self.options.keys() & _PLACEHOLDERS:
            self._program(action)
        if "cs" in scores:
            raise UsageError("cs needs attention, which programs do not give. Choose lc or rttl.")
        if scores and "score" not in self.options:
            raise UsageError(f"{', '.join(scores)} needs a score program under [engine].")
        if "nse" in scores and "nse" not in self.scores:
            raise UsageError("nse needs a translate program that takes {n_best}.")
        named = self._placeholders("score") & {"source_language", "target_language"}
        if ("rttl" in scores or self.reverse) and self.pretrained and not named:
            raise UsageError(
                "rttl needs a reverse model: let the score program under [engine] choose its"
                " direction by {source_language} and {target_language}."
            )

    def settings(self) -> dict[str, Any]:
        """Without a train program, the translate and score programs identify the model."""
        return super().settings() if "train" in self.options else dict(self.options)

    def train(self, data: TrainingData, folder: Path, work: Path, seed: int) -> dict[str, float]:
        for place in (folder / _FILES, work / _FILES):
            place.mkdir(exist_ok=True)
        if "train" in self.options:
            dev = data.pairs.clear() if data.dev is None else data.dev
            texts = {side: data.pairs[side] for side in ("source", "target")}
            texts |= {f"dev_{side}": dev[side] for side in ("source", "target")}
            values = {"work": work / _FILES, "seed": seed}
            extra = () if data.extra_text is None else data.extra_text
            self.run("train", folder, work, {**texts, "extra_text": extra}, values)
        return {}

    def load(self, folder: Path) -> Translator:
        return _CommandTranslator(self, folder)

    def run(
        self,
        action: str,
        folder: Path,
        scratch: Path,
        texts: Mapping[str, Iterable[str]],
        values: Mapping[str, Any],
    ) -> Path:
        """Write `texts` to files, run the program on them, and give its output file."""
        paths = {name: scratch / f"{name}.txt" for name in (*texts, "output", "log")}
        for name, lines in texts.items():
            write_input(paths[name], lines)
        languages = {"source_language": self.source, "target_language": self.target}
        known = {**paths, **values, **languages, "model": folder / _FILES}
        command = fill(self.options[action], known)
        named = self._placeholders(action)
        printed = "output" if action != "train" and "output" not in named else "log"
        with (
            task(f"Running the {action} program"),
            paths["source"].open("rb") as stdin,
            paths["log"].open("ab") as stderr,
            paths[printed].open("ab") as stdout,
        ):
            try:
                code = subprocess.call(
                    [self._program(action), *command[1:]],
                    stdin=subprocess.DEVNULL if "source" in named else stdin,
                    stdout=stdout,
                    stderr=stderr,
                    cwd=self.root,
                )
            except OSError as error:
                raise EngineError(f"The {action} program could not be started: {error}") from None
        if code:
            log = paths["log"].read_bytes()[-_LOG_TAIL:].decode(errors="replace").strip()
            raise EngineError(f"The {action} program ended with exit code {code}.\n{log}".strip())
        return paths["output"]

    def _placeholders(self, action: str) -> set[str]:
        return placeholders_in(self.options.get(action, ()))

    def _program(self, action: str) -> str:
        return find_program(self.root, self.options[action][0], f"The {action} program")


class _CommandTranslator(Translator):
    def __init__(self, engine: CommandEngine, folder: Path) -> None:
        self._engine, self._folder = engine, folder

    def texts(self, sources: Sequence[str]) -> list[str]:
        return self._lines("translate", {"source": sources})

    def translate(
        self,
        sources: Sequence[str],
        *,
        n_best: int = 1,
        token_scores: bool = False,
        attention: bool = False,
    ) -> list[list[Hypothesis]]:
        n_best = n_best if "nse" in self._engine.scores else 1
        texts = self._lines("translate", {"source": sources}, n_best)
        forced = self.force_score([source for source in sources for _ in range(n_best)], texts)
        beams: list[dict[str, Hypothesis]] = [{} for _ in sources]
        for line, (text, scores) in enumerate(zip(texts, forced, strict=True)):
            found = Hypothesis(text, float(scores.sum()), len(scores))
            # A program with fewer than n_best to offer repeats one.
            beams[line // n_best].setdefault(
                text, replace(found, token_scores=scores) if token_scores else found
            )
        return [list(beam.values()) for beam in beams]

    def force_score(self, sources: Sequence[str], targets: Sequence[str]) -> list[Floats]:
        lines = self._lines("score", {"source": sources, "target": targets})
        return [_log_probabilities(line, number) for number, line in enumerate(lines, 1)]

    def _lines(self, action: str, texts: dict[str, Sequence[str]], n_best: int = 1) -> list[str]:
        wanted = len(texts["source"]) * n_best
        if not wanted:
            return []
        with tempfile.TemporaryDirectory(prefix="corpusal-") as scratch:
            path = self._engine.run(action, self._folder, Path(scratch), texts, {"n_best": n_best})
            try:
                output = path.read_bytes().decode("utf-8-sig")
            except FileNotFoundError:
                raise EngineError(f"The {action} program did not write {{output}}.") from None
            except UnicodeError:
                raise EngineError(f"The {action} program must write UTF-8.") from None
        lines = output.removesuffix("\n").split("\n") if output else []
        if len(lines) != wanted:
            raise EngineError(
                f"The {action} program wrote {len(lines):,} lines, not {wanted:,}. It must write"
                f" {n_best} for each line of its input, and its messages to stderr."
            )
        return [line.removesuffix("\r") for line in lines]


def _log_probabilities(line: str, number: int) -> Floats:
    try:
        scores = np.array(line.split(), dtype=np.float64)
    except ValueError:
        scores = np.array([])
    if not len(scores) or not np.isfinite(scores).all() or scores.max() > _ROUNDING:
        raise EngineError(
            f"Line {number} from the score program is {line[:60]!r}. It must hold each target"
            " token's log-probability (a finite number, at most 0), with spaces between."
        )
    return scores
