"""What the actions on the corpus report."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime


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
    replaces: tuple[str, ...] = field(default=(), kw_only=True)  # its earlier versions
    states: Mapping[str, int] = field(default_factory=dict)  # of the file's distinct sentences
    flags: Mapping[str, int] = field(default_factory=dict)  # why the excluded ones are
    already_added: int | None = None  # the action that added the same text; nothing changed
    personal: str | None = None  # why all of it is taken for text about people
    personal_lines: int = 0  # how many lines are: all, or those of some stretches
    language: str | None = None  # that it was read for, of several

    @property
    def about_people(self) -> str:
        """What it was taken for, in words."""
        if self.personal:
            return f"Taken for text about people, as {self.personal}."
        count, verb = self.personal_lines, "is" if self.personal_lines == 1 else "are"
        return f"{count:,} of its lines {verb} taken for text about people, by values or style."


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
class Size:
    sentences: int = 0
    words: int = 0


@dataclass(frozen=True)
class HeldOutSet:
    name: str
    kind: str  # dev or test
    sentences: int
