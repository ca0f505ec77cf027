"""From a request to scores and picks, for any experiment. Nothing here changes L or U."""

from __future__ import annotations

import hashlib
import json
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from corpusal import __version__
from corpusal.errors import EmptyPoolError, UsageError
from corpusal.runtime import progress
from corpusal.selection.basket import Basket, Budget
from corpusal.selection.candidates import Candidates, Context
from corpusal.selection.registry import make_strategy, strategy_names
from corpusal.selection.request import Request
from corpusal.selection.strategy import Scores, Strategy
from corpusal.store import Connection, Database, Experiment, find_experiment
from corpusal.store.queries import sentences_where

if TYPE_CHECKING:
    from corpusal.runtime.executor import Executor


@dataclass(frozen=True)
class ScoreRun:
    id: int
    iteration: int
    signature: str
    revision: int | None  # None for scores made elsewhere


@dataclass(frozen=True, eq=False)
class Scoring:
    """A strategy's scores for the candidates, before any pick."""

    request: Request
    strategy: Strategy
    candidates: Candidates
    scores: Scores
    signature: str
    is_stored: bool = False
    is_outside: bool = False

    def pick(self, budget: Budget) -> pa.Table:
        """The `rank`, `sentence_id`, `score` and `words` of what the budget buys."""
        basket = Basket(self.candidates, budget, near_copies=self.request.near_copies)
        self.strategy.fill(basket, self.candidates, self.scores)
        positions = np.array(basket.positions, np.int64)
        return pa.table(
            {
                "rank": np.arange(1, len(positions) + 1),
                "sentence_id": self.candidates.ids[positions],
                "score": np.array(basket.scores, np.float64),
                "words": self.candidates.words[positions],
            }
        )

    def store(self, db: Connection, *, only: pa.Table | None = None) -> None:
        """Keep the scores as the iteration's; with `only`, just those of these picks."""
        if self.is_stored:
            return
        experiment, ids = self.candidates.context.experiment, self.candidates.ids
        kept = slice(None) if only is None else np.isin(ids, only["sentence_id"].to_numpy())
        db.run(
            "selection/store_scores",
            experiment=experiment.id,
            iteration=experiment.iteration,
            strategy=self.request.strategy,
            signature=self.signature,
            # A part of the scores is a record, and must never pass for the whole.
            revision=None if self.is_outside else experiment.revision if only is None else -1,
            scored=pa.table({"sentence_id": ids[kept], "score": self.scores[kept]}),
        )


def score_pool(
    database: Database,
    experiment: Experiment,
    request: Request,
    *,
    executor: Executor | None = None,
    refill_of: int | None = None,
) -> Scoring:
    """Score the pool, or take stored scores that still hold. May raise `StaleError`.

    `refill_of` is the iteration of a batch being refilled: a ranking goes on down that list.
    """
    context = Context(database, experiment, request.seed, request.sample, executor)
    with context.reading() as db:
        iteration = experiment.iteration if refill_of is None else refill_of
        place = {"experiment": experiment.id, "strategy": request.strategy, "iteration": iteration}
        run = next(iter(db.records(ScoreRun, "selection/find_run", **place)), None)
        pool = Candidates.load(context)
    is_outside = (
        run is not None and run.revision is None and request.strategy not in strategy_names()
    )
    strategy = _strategy(request, context, is_outside)
    candidates = _allowed(pool, request)
    signature = run.signature if run and is_outside else _sign(request, strategy, context)

    if run is not None and (
        is_outside
        or (refill_of is not None and not strategy.is_greedy)
        or (run.signature, run.revision) == (signature, experiment.revision)
    ):
        candidates, scores = _stored(candidates, run, warn=is_outside)
        is_stored = run.iteration == iteration
        return Scoring(request, strategy, candidates, scores, signature, is_stored, is_outside)

    candidates = _shortlisted(candidates, request)
    return Scoring(request, strategy, candidates, _score(strategy, candidates), signature)


def _strategy(request: Request, context: Context, is_outside: bool) -> Strategy:
    if is_outside:
        from corpusal.selection.strategies.outside import OutsideScores

        if request.shortlist:
            raise UsageError(
                f"The scores of {request.strategy} are made; a shortlist saves nothing."
            )
        strategy: Strategy = OutsideScores.configured(request.options)
    else:
        strategy = make_strategy(request.strategy, context.database.settings, request.options)
    strategy.check(context)
    _check_sample(request, strategy, context)
    return strategy


def check_narrowing(database: Database, request: Request) -> None:
    """Raise now what `score_pool` would for live's pool, a condition or a sample."""
    with database.reading() as db:
        context = Context(database, find_experiment(db), request.seed, request.sample)
    strategy = make_strategy(request.strategy, database.settings, request.options)
    _check_sample(request, strategy, context)
    _allowed(Candidates.load(context), request)


def _check_sample(request: Request, strategy: Strategy, context: Context) -> None:
    heeded = strategy.follows_sample or (
        request.shortlist and _sieve(request, context).follows_sample
    )
    if request.sample and not heeded:
        raise UsageError(
            f"{request.strategy} does not follow a sample. Use --like with coverage, or add"
            " --shortlist N so that coverage narrows the pool first."
        )


def _sieve(request: Request, context: Context) -> Strategy:
    return make_strategy(request.shortlist_by, context.database.settings)


def _allowed(candidates: Candidates, request: Request) -> Candidates:
    if not len(candidates):
        raise EmptyPoolError(
            "The pool has no sentence left to buy. Add some with `corpusal add pool`;"
            " `corpusal status` shows what is excluded."
        )
    if request.where is None:
        return candidates
    with candidates.context.reading() as db:
        allowed = sentences_where(db, request.where)["id"].to_numpy()
    candidates = candidates.subset(np.isin(candidates.ids, allowed))
    if not len(candidates):
        raise EmptyPoolError(f"No sentence of the pool meets the condition {request.where}")
    return candidates


def _shortlisted(candidates: Candidates, request: Request) -> Candidates:
    if request.shortlist is None or request.shortlist >= len(candidates):
        return candidates
    sieve = _sieve(request, candidates.context)
    sieve.check(candidates.context)
    basket = Basket(
        candidates, Budget(request.shortlist, "sentences"), near_copies=request.near_copies
    )
    sieve.fill(basket, candidates, _score(sieve, candidates))
    return candidates.subset(np.sort(basket.positions)) if basket.positions else candidates


def _score(strategy: Strategy, candidates: Candidates) -> Scores:
    with progress.task(f"Scoring {len(candidates):,} sentences by {strategy.name}"):
        scores = np.array(strategy.score(candidates), np.float64)
    if scores.shape != (len(candidates),) or not np.isfinite(scores).all():
        raise UsageError(
            f"The strategy {strategy.name} gave {np.isfinite(scores).sum():,} finite scores for"
            f" {len(candidates):,} sentences."
        )
    return scores


def _stored(candidates: Candidates, run: ScoreRun, *, warn: bool) -> tuple[Candidates, Scores]:
    with candidates.context.reading() as db:
        stored = db.arrow("selection/stored_scores", run=run.id)
    ids, scores = stored["sentence_id"].to_numpy(), stored["score"].to_numpy()
    scored = np.isin(candidates.ids, ids)
    if not scored.any():
        raise EmptyPoolError("None of the sentences that were scored is still in the pool.")
    if warn and not scored.all():
        progress.note(f"{(~scored).sum():,} pool sentences have no score and are passed over.")
    candidates = candidates.subset(scored)
    return candidates, scores[ids.searchsorted(candidates.ids)]


def _sign(request: Request, strategy: Strategy, context: Context) -> str:
    settings = context.database.settings
    parts = {
        "strategy": request.strategy,
        **strategy.settings(),
        "seed": request.seed,
        **strategy.basis(context),
        "case": "fold" if settings.case_fold else "keep",
        "where": request.where and digest(request.where),
        "like": digest(request.sample) if request.sample else None,
        "near-copies": "yes" if request.near_copies else None,
    }
    if request.shortlist:
        sieve = _sieve(request, context)
        terms = digest([sieve.settings(), dict(sieve.basis(context))])
        parts["shortlist"] = f"{request.shortlist},{request.shortlist_by},{terms}"
    parts["version"] = __version__
    return "|".join(f"{name}:{value}" for name, value in parts.items() if value is not None)


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, default=str).encode()).hexdigest()[:8]
