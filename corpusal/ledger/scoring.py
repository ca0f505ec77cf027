"""Storing an iteration's scores without buying anything."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from corpusal.errors import UsageError
from corpusal.ledger.records import Scored
from corpusal.options import ScoreOptions
from corpusal.selection import Context
from corpusal.selection.choosing import score_pool
from corpusal.selection.registry import strategy_names
from corpusal.selection.requirements import make_request
from corpusal.selection.signature import digest
from corpusal.selection.strategy import Scores
from corpusal.store import Database, find_experiment, redo_if_stale
from corpusal.store.revisions import move_revision
from corpusal.store.scores import store_scores

if TYPE_CHECKING:
    from corpusal.formats import Layout


def score(database: Database, options: ScoreOptions) -> Scored:
    request = make_request(options, database)

    def attempt() -> Scored:
        with database.reading() as db:
            live = find_experiment(db)
        scoring = score_pool(Context(database, live, request, options.cluster))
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
        scored = given.select("score", sentence_id="id")
        store_scores(db, live, name, signature, scored, is_outside=True)
        move_revision(db)  # a select under way has the old ones
    return _summary(name, live.iteration, given["score"].to_numpy(), signature)


def _summary(strategy: str, iteration: int, scores: Scores, signature: str) -> Scored:
    lowest, median, highest = np.quantile(scores, [0, 0.5, 1]).tolist()
    return Scored(strategy, iteration, len(scores), lowest, median, highest, signature)
