"""Making a request, and checking that it can run."""

from __future__ import annotations

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from corpusal.errors import UsageError
from corpusal.options import ChoiceOptions
from corpusal.selection.aim import aim_of_files, project_aim
from corpusal.selection.candidates import Context
from corpusal.selection.registry import is_strategy, make_strategy, strategy_class
from corpusal.selection.request import Request
from corpusal.selection.strategy import Need, Strategy
from corpusal.store import Database

if TYPE_CHECKING:
    from corpusal.engines import Engine


@dataclass(frozen=True)
class PlannedModel:
    """The model that a job trains before it selects, so that it is no fault to have none yet."""

    engine: Engine | None  # None if training is turned off
    pairs: int

    def check(self, strategy: Strategy) -> None:
        from corpusal.engines.uncertainty import SCORES

        if self.engine is None:
            raise UsageError(f"{strategy.name} needs a model, so it does not go with --no-train.")
        if not self.pairs and not self.engine.pretrained:
            raise UsageError(
                f"{strategy.name} needs a first model, and there are no labeled pairs to train it"
                " on. Add some, or buy the first batch with --strategy coverage."
            )
        wanted = {strategy.name, *(["rttl"] if Need.REVERSE_MODEL in strategy.needs else [])}
        self.engine.check_scores([name for name in SCORES if name in wanted])


def make_request(options: ChoiceOptions, database: Database, *, own_aim: bool = True) -> Request:
    """Without `own_aim`, only `like` gives the request an aim, and the project's is left aside."""
    request = Request.of(options, options.strategy or database.settings.strategy)
    if options.like is not None:
        like = [Path(options.like).expanduser()]
        return replace(request, aimed_at=aim_of_files(database, like, "like"))
    if not (own_aim and wants_aim(request)):
        return request
    with database.reading() as db:
        return replace(request, aimed_at=project_aim(db))


def wants_aim(request: Request) -> bool:
    """Not so with the paper's strategies, which stay as published, unless on a shortlist."""
    names = {request.strategy, request.shortlist_by if request.shortlist else ""}
    return request.aim and any(map(_follows_aim, names))


def leaves_aim_open(request: Request) -> bool:
    """Whether the strategy follows an aim, and nothing says what is wanted."""
    is_said = request.aimed_at or request.where or not request.aim
    return not is_said and _follows_aim(request.strategy)


def _follows_aim(name: str) -> bool:
    return is_strategy(name) and strategy_class(name).follows_aim


def check_request(context: Context, planned: PlannedModel | None = None) -> list[Strategy]:
    """The strategy, and then the shortlist's if there is one. Raises what either lacks."""
    settings, request = context.database.settings, context.request
    strategies = [make_strategy(request.strategy, settings, request.options)]
    if request.shortlist:
        strategies.append(make_strategy(request.shortlist_by, settings))
    for strategy in strategies:
        if planned is not None and Need.MODEL in strategy.needs:
            planned.check(strategy)
        else:
            strategy.check(context)
    if request.aimed_at and not any(strategy.follows_aim for strategy in strategies):
        raise UsageError(
            f"{request.strategy} does not follow an aim. Use --like with coverage, or add"
            " --shortlist N so that coverage narrows the pool first."
        )
    return strategies


def needs_of(strategies: list[Strategy]) -> frozenset[Need]:
    return frozenset(need for strategy in strategies for need in strategy.needs)
