"""Storing an iteration's scores without buying anything."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from corpusal.corpus.records import Scored, StrategyInfo
from corpusal.errors import CorpusalError, UsageError
from corpusal.selection import Context
from corpusal.selection.choosing import digest, score_pool
from corpusal.selection.registry import make_strategy, strategy_names
from corpusal.selection.request import Request
from corpusal.selection.strategy import Scores
from corpusal.store import Database, StaleError, find_experiment, redo_if_stale

if TYPE_CHECKING:
    from corpusal.formats import Layout
    from corpusal.runtime.executor import Executor


def score(database: Database, request: Request, executor: Executor | None) -> Scored:
    def attempt() -> Scored:
        with database.reading() as db:
            live = find_experiment(db)
        scoring = score_pool(database, live, request, executor=executor)
        with database.writing() as db:
            live.check_unmoved(db)
            scoring.store(db)
        return _summary(request.strategy, live.iteration, scoring.scores, scoring.signature)

    return redo_if_stale(attempt)


def import_scores(database: Database, name: str, path: Path, layout: Layout) -> Scored:
    from corpusal.selection.strategies.outside import check_known, read_scores

    if name in strategy_names() or not name.strip() or not name.isprintable():
        raise UsageError("Give these scores a name of their own, such as --strategy comet-qe.")
    given = read_scores(path, layout).sort("id")
    signature = f"strategy:{name}|scores:{digest(given.select('id', 'score').write_csv())}"
    with database.writing() as db:
        check_known(db, given, path)
        live = find_experiment(db)
        db.run(
            "selection/store_scores",
            experiment=live.id,
            iteration=live.iteration,
            strategy=name,
            signature=signature,
            revision=None,
            scored=given.select("score", sentence_id="id"),
        )
        db.run("store/move_revision", experiment=live.id)  # a select under way has the old ones
    return _summary(name, live.iteration, given["score"].to_numpy(), signature)


def describe_strategies(database: Database) -> list[StrategyInfo]:
    with database.reading() as db:
        context = Context(database, find_experiment(db))
        outside = [name for (name,) in db.rows("selection/outside_names")]
    infos = []
    for name in strategy_names():
        info = StrategyInfo(name, "", (), {}, None)
        try:
            strategy = make_strategy(name, database.settings)
            needs = tuple(sorted(map(str, strategy.needs)))
            info = StrategyInfo(name, strategy.summary, needs, strategy.settings(), None)
            strategy.check(context)
        except StaleError:
            return describe_strategies(database)
        except CorpusalError as error:
            info = replace(info, lacks=str(error))
        infos.append(info)
    return infos + [
        StrategyInfo(name, "Scores read from a file.", (), {}, None) for name in outside
    ]


def _summary(strategy: str, iteration: int, scores: Scores, signature: str) -> Scored:
    lowest, median, highest = np.quantile(scores, [0, 0.5, 1]).tolist()
    return Scored(strategy, iteration, len(scores), lowest, median, highest, signature)
