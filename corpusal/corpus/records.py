"""What the actions on the corpus and the ledger report."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from decimal import Decimal


@dataclass(frozen=True)
class Skipped:
    """Lines set aside for one reason."""

    reason: str
    count: int
    lines: tuple[int, ...]  # the first few


@dataclass(frozen=True)
class Added:
    """One file's fate: read = kept + skipped."""

    origin: str
    read: int
    kept: int
    skipped: tuple[Skipped, ...]
    parts: Mapping[str, int] = field(default_factory=dict)  # kept lines, by where they went
    new: int = 0  # sentences that the project did not have
    states: Mapping[str, int] = field(default_factory=dict)  # of the file's distinct sentences
    flags: Mapping[str, int] = field(default_factory=dict)  # why the excluded ones are
    already_added: int | None = None  # the action that added the same text; nothing changed


@dataclass(frozen=True)
class Addition:
    action: int | None  # None if nothing changed
    files: tuple[Added, ...]

    @property
    def read(self) -> int:
        return sum(file.read for file in self.files)

    @property
    def kept(self) -> int:
        return sum(file.kept for file in self.files)

    @property
    def new(self) -> int:
        return sum(file.new for file in self.files)


@dataclass(frozen=True)
class Action:
    id: int
    kind: str
    summary: str
    created_at: datetime
    undone: bool

    @property
    def is_undoable(self) -> bool:
        """Whether it is of a kind that `undo` reverts."""
        return self.kind.split()[0] in ("add", "import", "holdout")


@dataclass(frozen=True)
class Removal:
    origin: str
    sentences: int
    still_held: tuple[str, ...]  # the models, snapshots and exports that have its text


@dataclass(frozen=True)
class Batch:
    batch: int  # its number, from 1
    iteration: int
    strategy: str
    state: str  # draft, sent, partly returned, closed, cancelled
    sentences: int
    words: int
    cost: Decimal | None
    pending: int
    test_set: str | None
    signature: str
    created_at: datetime
    experiment: str
    aim: str | None = None  # what it was aimed at
    on_aim: float | None = None  # the share of its words

    @property
    def is_open(self) -> bool:
        return self.state not in ("closed", "cancelled")


@dataclass(frozen=True)
class Part:
    name: str  # a file, or a topic's telling words
    share: float  # of the words
    topic: int | None = None


@dataclass(frozen=True)
class MakeUp:
    """What a batch consists of, the largest parts first."""

    origins: tuple[Part, ...]
    topics: tuple[Part, ...]


@dataclass(frozen=True)
class Topic:
    """Shares are of words, from 0 to 1; None where there is no aim or no batch."""

    topic: int
    words: tuple[str, ...]
    examples: tuple[str, ...]
    sentences: int  # in the pool
    pool: float
    labeled: float
    aim: float | None
    batch: float | None


@dataclass(frozen=True)
class StrategyInfo:
    name: str
    summary: str
    needs: tuple[str, ...]
    settings: Mapping[str, object]
    lacks: str | None  # why it cannot run on the project now


@dataclass(frozen=True)
class Scored:
    strategy: str
    iteration: int
    sentences: int
    lowest: float
    median: float
    highest: float
    signature: str


@dataclass(frozen=True)
class Size:
    sentences: int = 0
    words: int = 0


@dataclass(frozen=True)
class HeldOutSet:
    name: str
    kind: str  # dev or test
    sentences: int
