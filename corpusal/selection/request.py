"""A user's options for choosing, with the aim that they come to."""

from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, Self

from corpusal.options import ChoiceOptions
from corpusal.selection.aim import Aim, aim_of_files, project_aim
from corpusal.selection.registry import is_strategy, strategy_class
from corpusal.store import Database


@dataclass(frozen=True)
class Request(ChoiceOptions):
    strategy: str = ""
    aimed_at: Aim | None = None

    @classmethod
    def of(cls, options: ChoiceOptions, database: Database, *, own_aim: bool = True) -> Self:
        """Without `own_aim`, only `like` gives it an aim, and the project's is left aside."""
        given = _choices(options)
        given["strategy"] = options.strategy or database.settings.strategy
        if options.like is not None:
            like = [Path(options.like).expanduser()]
            return cls(**given, aimed_at=aim_of_files(database, like, "like"))
        if not (own_aim and cls(**given).wants_aim):
            return cls(**given)
        with database.reading() as db:
            return cls(**given, aimed_at=project_aim(db))

    @property
    def wants_aim(self) -> bool:
        """Not so with the paper's strategies, which stay as published, unless on a shortlist."""
        names = {self.strategy, self.shortlist_by if self.shortlist else ""}
        return self.aim and any(
            strategy_class(name).follows_aim for name in filter(is_strategy, names)
        )

    @property
    def leaves_aim_open(self) -> bool:
        """Whether the strategy follows an aim, and nothing says what is wanted."""
        is_said = self.aimed_at or self.like or self.where or not self.aim
        is_known = is_strategy(self.strategy)
        return not is_said and is_known and strategy_class(self.strategy).follows_aim

    def choices(self) -> dict[str, Any]:
        """The options to store. The aim is stored apart."""
        return _choices(self)


def _choices(options: ChoiceOptions) -> dict[str, Any]:
    given = {field.name: getattr(options, field.name) for field in fields(ChoiceOptions)}
    return given | {"like": None}
