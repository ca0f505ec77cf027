"""What a job would lack, for a form to say before anything is started."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from corpusal.corpus.records import Status, StrategyInfo
from corpusal.engines import Engine
from corpusal.errors import CorpusalError, UsageError
from corpusal.ledger.scoring import describe_strategies
from corpusal.ledger.status import status
from corpusal.models.cache import project_engine
from corpusal.models.evaluation import require_test_sets
from corpusal.models.needs import check_needs
from corpusal.selection import Need
from corpusal.selection.request import Request
from corpusal.store import Database
from corpusal.store.models import find_model


@dataclass(frozen=True)
class Readiness:
    lacks: str | None  # whatever the strategy
    strategies: tuple[StrategyInfo, ...]  # each with what it lacks for this job
    presets: tuple[str, ...]  # of the project's engine
    words: int  # a budget to suggest


def readiness(database: Database, action: str, train: bool) -> Readiness:
    with database.reading():  # one connection for a dozen small checks
        return _assess(database, action, train)


def _assess(database: Database, action: str, train: bool) -> Readiness:
    trains = action in ("train", "iterate") or (action == "simulate" and train)
    strategies = [] if action in ("train", "evaluate") else describe_strategies(database)
    standing = status(database)
    words = int(float(f"{min(max(standing.pool.words / 50, 100), 50_000):.1g}"))
    lacks = _fault(lambda: _check_project(database, standing, action, trains))
    try:
        engine = project_engine(database) if trains else None
    except CorpusalError as error:
        return Readiness(lacks or str(error), tuple(strategies), (), words)
    if action in ("iterate", "simulate"):
        strategies = [_with_own_models(database, info, engine) for info in strategies]
    return Readiness(lacks, tuple(strategies), _presets(engine), words)


def _check_project(database: Database, standing: Status, action: str, trains: bool) -> None:
    if action not in ("train", "evaluate") and not standing.pool.sentences:
        raise UsageError("The pool is empty. Add untranslated text first.")
    if action == "train" and not standing.labeled.sentences:
        raise UsageError("There are no labeled pairs to train on. Add some, or buy a batch.")
    with database.reading() as db:
        if action == "evaluate":
            find_model(db)
        if action in ("evaluate", "simulate"):
            require_test_sets(db, None)
        if action == "simulate" and trains and not db.value("browse/has_references"):
            raise UsageError(
                "The pool has no hidden references to stand in for translators. Add a parallel"
                " corpus, or turn training off for coverage curves alone."
            )
    if trains and (action != "iterate" or standing.labeled.sentences):
        project_engine(database).check()


def _with_own_models(database: Database, info: StrategyInfo, engine: Engine | None) -> StrategyInfo:
    """These jobs train before they choose, so it is no fault that there is no model yet."""
    if Need.MODEL not in info.needs:
        return info
    if engine is None:
        return replace(info, lacks=f"{info.name} needs a model, so training must be on.")
    with database.reading() as db:
        pairs = db.value("models/live_size")
    if not pairs and not engine.pretrained:
        return replace(info, lacks=f"{info.name} needs labeled pairs to train a first model on.")
    return replace(info, lacks=_fault(lambda: check_needs(database, Request(info.name), engine)))


def _presets(engine: Engine | None) -> tuple[str, ...]:
    if engine is None or engine.name != "fairseq":
        return ()
    from corpusal.engines.fairseq.recipe import PRESETS

    return tuple(PRESETS)


def _fault(check: Callable[[], object]) -> str | None:
    try:
        check()
    except CorpusalError as error:
        return str(error)
    return None
