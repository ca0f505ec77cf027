"""What an engine must provide. `Engine` lives in any process; a `Translator` only in a worker."""

import shlex
from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, ClassVar, Protocol, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from corpusal.errors import UsageError

Floats = NDArray[np.floating[Any]]


@dataclass(frozen=True)
class Hypothesis:
    """One translation. Logarithms are natural, and lengths include the end token."""

    text: str
    log_prob: float  # of the whole sequence, with no length normalisation
    length: int
    token_scores: Floats | None = None  # (length,) log-probabilities
    attention: Floats | None = None  # (length, source tokens without end token or padding)


class Translator(ABC):
    """A loaded model. It batches its input as it likes, and answers in the input's order."""

    @abstractmethod
    def translate(
        self,
        sources: Sequence[str],
        *,
        n_best: int = 1,
        token_scores: bool = False,
        attention: bool = False,
    ) -> list[list[Hypothesis]]:
        """Up to `n_best` hypotheses a source, best first. The two flags concern the best."""

    @abstractmethod
    def force_score(self, sources: Sequence[str], targets: Sequence[str]) -> list[Floats]:
        """The log-probability of each target token, the end token included."""

    def texts(self, sources: Sequence[str]) -> list[str]:
        """The best translations alone, for engines that can give them more cheaply."""
        return [hypotheses[0].text for hypotheses in self.translate(sources)]

    def too_long(self, sources: Sequence[str]) -> list[bool]:
        """Which sources the model reads only the beginning of."""
        return [False] * len(sources)


class BatchScorer(Translator):
    """A translator that works the scores out itself, as on a GPU, for whole batches at once."""

    @abstractmethod
    def uncertainties(
        self, sources: Sequence[str], names: Collection[str]
    ) -> tuple[list[str], dict[str, Floats]]:
        """The best translations, and the scores in `names`, out of lc, nse and cs."""

    @abstractmethod
    def round_trip_likelihoods(self, hypotheses: Sequence[str], sources: Sequence[str]) -> Floats:
        """Of a reverse model: each source's rttl."""


@dataclass(frozen=True)
class TrainingData:
    """`pairs` and `dev` have the columns `source` and `target`."""

    pairs: pl.DataFrame
    dev: pl.DataFrame | None = None
    extra_text: pl.Series | None = None  # more text to learn the BPE from, in either language
    glossary: pl.DataFrame | None = None  # the same two columns, for an engine that takes one

    def flipped(self) -> "TrainingData":
        def flip(frame: pl.DataFrame) -> pl.DataFrame:
            return frame.select(source="target", target="source")

        dev, terms = (None if each is None else flip(each) for each in (self.dev, self.glossary))
        return TrainingData(flip(self.pairs), dev, self.extra_text, terms)


class Gate(Protocol):
    """Says, row by row and as things stand now, what may be sent to a server."""

    def sources(self, texts: pl.Series) -> pl.Series: ...

    def examples(self, pairs: pl.DataFrame) -> pl.Series: ...

    def terms(self, pairs: pl.DataFrame) -> pl.Series: ...


@dataclass(frozen=True)
class Engine(ABC):
    """A way to get models for one language pair. It is cheap to make, and is sent to workers.

    `options` is the `[engine]` table of corpusal.toml without `name`; a subclass refuses bad ones
    in `__post_init__`. Relative paths in it start from `root`. `reverse` is set on the engine for
    the way back, whose `source` and `target` are already swapped.
    """

    name: ClassVar[str]
    # Options that change how a model is run, not how it is trained.
    decoding_options: ClassVar[tuple[str, ...]] = ()
    # Options that change no result. A stored model runs with today's.
    connection_options: ClassVar[tuple[str, ...]] = ()
    takes_glossary: ClassVar[bool] = False

    source: str
    target: str
    options: Mapping[str, Any] = field(default_factory=dict)
    root: Path = field(default_factory=Path.cwd)
    reverse: bool = False
    gate: Gate | None = field(default=None, compare=False, repr=False)  # a project's

    def __post_init__(self) -> None:  # noqa: B027 (optional)
        pass

    @property
    def pretrained(self) -> bool:
        """Whether training on no pairs gives a model: the base model, as it is."""
        return False

    @property
    def scores(self) -> tuple[str, ...]:
        """The scores, out of lc, nse and cs, that the engine's models can give."""
        return ("lc", "nse", "cs")

    @property
    def costly_scores(self) -> tuple[str, ...]:
        """The scores that need a search of their own, and so are given only on request."""
        return ()

    def addresses(self) -> list[str]:
        """The servers that the models send text to. Such models run in the calling process."""
        return []

    def programs(self) -> list[list[str]]:
        """The command lines that `train` and `load` may run, with their placeholders unfilled."""
        return []

    def permissions(self) -> list[str]:
        """What a user must trust the project to do, one line each."""
        return list(map(shlex.join, self.programs()))

    def check(self, scores: Collection[str] = ()) -> None:  # noqa: B027 (optional)
        """Raise a `CorpusalError` now if a part, a file or a setting is missing.

        `scores` are the scores that the caller will ask for, out of lc, nse, cs and rttl.
        """

    def check_scores(self, scores: Collection[str]) -> None:
        """Run `check`, and then refuse any score that is not in `self.scores`."""
        self.check(scores)
        if lacking := set(scores) - {*self.scores, "rttl"}:
            names = ", ".join(sorted(lacking))
            raise UsageError(f"The {self.name} engine, as it is set up, cannot give {names}.")

    def with_defaults(self, *, pairs: int, gpus: int) -> Self:
        """This engine with the choices that depend on data and hardware made, and fixed."""
        return self

    def training_memory(self) -> int | None:
        """The bytes of a GPU that one training needs. With None it has a GPU to itself."""
        return None

    def decoding_memory(self, folder: Path, gpu_memory: int) -> int | None:
        """The bytes that a worker needs to run the model in `folder`, on a GPU of `gpu_memory`.

        An engine that answers sizes its batches by the GPU, and is given shards to match.
        """
        return None

    def reversed(self) -> Self:
        return replace(self, source=self.target, target=self.source, reverse=not self.reverse)

    def with_reverse_of(self, other: "Engine") -> Self:
        """This engine with the `reverse_…` options of `other`. The forward model is unchanged."""
        if (other.name, other.pretrained) != (self.name, self.pretrained):
            return self
        options = {k: v for k, v in self.options.items() if not k.startswith("reverse_")}
        options |= {k: v for k, v in other.options.items() if k.startswith("reverse_")}
        return replace(self, options=options)

    def settings(self) -> dict[str, Any]:
        """Every setting that shapes training, as JSON values. Part of the model's key."""
        return {k: v for k, v in self.options.items() if k not in self.decoding_options}

    @abstractmethod
    def train(self, data: TrainingData, folder: Path, work: Path, seed: int) -> dict[str, float]:
        """In a worker: write all that `load` needs into `folder`, and return figures about it.

        `work` holds checkpoints. It is as an interrupted run on the same data left it, and is
        deleted on success.
        """

    @abstractmethod
    def load(self, folder: Path) -> Translator:
        """In a worker: load what `train` wrote. The folder may have moved since."""
