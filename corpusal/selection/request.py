"""A user's options for choosing, with the aim that they come to."""

from __future__ import annotations

from dataclasses import dataclass, fields, replace
from typing import Any

from corpusal.options import ChoiceOptions
from corpusal.selection.aim import Aim


@dataclass(frozen=True)
class Request(ChoiceOptions):
    strategy: str = ""
    aimed_at: Aim | None = None

    @classmethod
    def of(cls, options: ChoiceOptions, strategy: str) -> Request:
        """With no aim as yet."""
        return replace(cls(**_choices(options)), strategy=strategy)

    def choices(self) -> dict[str, Any]:
        """The options to store. The aim is stored apart."""
        return _choices(self)


def _choices(options: ChoiceOptions) -> dict[str, Any]:
    given = {field.name: getattr(options, field.name) for field in fields(ChoiceOptions)}
    return given | {"like": None}
