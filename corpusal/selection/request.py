"""A user's options for choosing, with the files that they name read in."""

from dataclasses import dataclass, fields
from pathlib import Path
from typing import Self

from corpusal.options import ChoiceOptions
from corpusal.settings import Settings


@dataclass(frozen=True)
class Request(ChoiceOptions):
    strategy: str = ""
    sample: tuple[str, ...] = ()  # the text of `like`

    @classmethod
    def of(cls, options: ChoiceOptions, settings: Settings) -> Self:
        given = {field.name: getattr(options, field.name) for field in fields(ChoiceOptions)}
        given |= {"strategy": options.strategy or settings.strategy, "like": None}
        if options.like is None:
            return cls(**given)
        from corpusal.selection.sample import read_sample

        return cls(**given, sample=read_sample(Path(options.like).expanduser(), settings))
