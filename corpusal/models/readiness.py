"""What each job and each strategy lacks to run now, for the user to see before starting one."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from corpusal.engines import Engine
from corpusal.errors import CorpusalError, UsageError
from corpusal.models.evaluation import require_test_sets
from corpusal.planning.records import Status, StrategyInfo
from corpusal.planning.status import status
from corpusal.selection import Context
from corpusal.selection.registry import make_strategy, strategy_names
from corpusal.selection.request import Request
from corpusal.selection.requirements import PlannedModel, check_request
from corpusal.selection.stored_models import is_pretrained, project_engine, require_model
from corpusal.store import Database
from corpusal.store.scores import outside_names


@dataclass(frozen=True)
class Readiness:
    lacks: str | None  # whatever the strategy
    strategies: tuple[StrategyInfo, ...]  # each with what it lacks for this job
    presets: tuple[str, ...]  # of the project's engine
    words: int  # a budget to suggest


def describe_strategies(
    database: Database, planned: PlannedModel | None = None
) -> list[StrategyInfo]:
    infos = []
    with database.reading() as db:  # one connection for a dozen small checks
        context = Context.live(database, Request())
        for name in strategy_names():
            info = StrategyInfo(name, "", (), {}, None)
            try:
                strategy = make_strategy(name, database.settings)
                needs = tuple(sorted(map(str, strategy.needs)))
                info = StrategyInfo(name, strategy.summary, needs, strategy.settings(), None)
                check_request(replace(context, request=Request(name)), planned)
            except CorpusalError as error:
                info = replace(info, lacks=str(error))
            infos.append(info)
        outside = outside_names(db)
    return infos + [
        StrategyInfo(name, "Scores read from a file.", (), {}, None) for name in outside
    ]


def readiness(database: Database, action: str, train: bool) -> Readiness:
    trains = action in ("train", "iterate") or (action == "simulate" and train)
    with database.reading():
        now = status(database)
        lacks = _fault(partial(_check_project, database, now, action, trains))
        engine = None
        try:
            engine = project_engine(database) if trains else None
        except CorpusalError as error:
            lacks = lacks or str(error)
        planned = None
        if action in ("iterate", "simulate") and (engine or not trains):
            planned = PlannedModel(engine, now.labeled.sentences)
        chooses = action not in ("train", "evaluate")
        strategies = describe_strategies(database, planned) if chooses else []
    return Readiness(lacks, tuple(strategies), _presets(engine), now.suggestion.words or 100)


def _check_project(database: Database, now: Status, action: str, trains: bool) -> None:
    if action not in ("train", "evaluate") and not now.pool.sentences:
        raise UsageError("The pool is empty. Add untranslated text first.")
    if action == "train" and not now.labeled.sentences and not is_pretrained(database):
        raise UsageError("There are no labeled pairs to train on. Add some, or buy a batch.")
    with database.reading() as db:
        if action == "evaluate":
            require_model(database)
        if action in ("evaluate", "simulate"):
            require_test_sets(db, None)
        if (
            action == "simulate"
            and trains
            and not db.value("SELECT EXISTS (FROM private.hidden_reference)")
        ):
            raise UsageError(
                "The pool has no hidden references to stand in for translators. Add a parallel"
                " corpus, or turn training off for coverage curves alone."
            )
    if trains and (action != "iterate" or now.labeled.sentences):
        project_engine(database).check()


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
