"""Whether a request can run. Selecting, `iterate`, `simulate` and the TUI's form all ask here."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from corpusal.errors import UsageError
from corpusal.selection.candidates import Context
from corpusal.selection.registry import make_strategy
from corpusal.selection.request import Request
from corpusal.selection.strategy import Need, Strategy
from corpusal.store import Database, find_experiment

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


def check_request(
    context: Context, request: Request, planned: PlannedModel | None = None
) -> list[Strategy]:
    """The strategy, and then the shortlist's if there is one. Raises what either lacks."""
    settings = context.database.settings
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


def live_context(database: Database, request: Request) -> Context:
    with database.reading() as db:
        return Context(database, find_experiment(db), request.seed, request.aimed_at)


def needs_of(strategies: list[Strategy]) -> frozenset[Need]:
    return frozenset(need for strategy in strategies for need in strategy.needs)
