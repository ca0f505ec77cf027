"""What a request needs, found out before minutes or days go into training."""

from corpusal.engines import Engine
from corpusal.engines.uncertainty import SCORES
from corpusal.selection import Context, Need
from corpusal.selection.registry import make_strategy
from corpusal.selection.request import Request
from corpusal.store import Database, find_experiment


def check_needs(database: Database, request: Request, engine: Engine | None) -> frozenset[Need]:
    """Raise what selecting would raise for a wrong setting or a missing part, but for a model."""
    with database.reading() as db:
        context = Context(database, find_experiment(db), request.seed, request.sample)
    strategies = [make_strategy(request.strategy, database.settings, request.options)]
    if request.shortlist:
        strategies.append(make_strategy(request.shortlist_by, database.settings))
    for strategy in strategies:
        if Need.MODEL not in strategy.needs:
            strategy.check(context)
        elif engine is not None:
            scores = (
                {strategy.name, "rttl"} if Need.REVERSE_MODEL in strategy.needs else {strategy.name}
            )
            engine.check_scores([name for name in SCORES if name in scores])
    return frozenset(need for strategy in strategies for need in strategy.needs)
