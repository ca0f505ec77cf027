"""From a request to scores and picks, for any experiment. Nothing here changes L or U."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from corpusal.errors import EmptyPoolError, UsageError
from corpusal.runtime import progress
from corpusal.selection.basket import Basket, Budget
from corpusal.selection.candidates import Candidates, Context
from corpusal.selection.registry import is_strategy
from corpusal.selection.request import Request
from corpusal.selection.requirements import check_request
from corpusal.selection.signature import sign
from corpusal.selection.strategy import Scores, Strategy
from corpusal.store import Connection
from corpusal.store.queries import sentences_where
from corpusal.store.scores import ScoreRun, find_run, read_scores, store_scores


@dataclass(frozen=True, eq=False)
class Scoring:
    """A strategy's scores for the candidates, before any pick."""

    strategy: Strategy
    candidates: Candidates
    scores: Scores
    signature: str
    is_stored: bool = False
    is_outside: bool = False

    @property
    def request(self) -> Request:
        return self.candidates.context.request

    def pick(self, budget: Budget, shares: Scores | None = None) -> pa.Table:
        """What the budget buys, as columns of `private.selection`."""
        basket = Basket(
            self.candidates, budget, near_copies=self.request.near_copies, shares=shares
        )
        self.strategy.fill(basket, self.candidates, self.scores)
        positions = np.array(basket.positions, np.int64)
        on_aim, chances = self.candidates.on_aim(), self.candidates.aim_chances()
        return pa.table(
            {
                "rank": np.arange(1, len(positions) + 1),
                "sentence_id": self.candidates.ids[positions],
                "score": np.array(basket.scores, np.float64),
                "words": self.candidates.words[positions],
                "on_aim": pa.nulls(len(positions), pa.bool_())
                if on_aim is None
                else on_aim[positions],
                "aim_chance": pa.nulls(len(positions), pa.float32())
                if chances is None
                else chances[positions],
            }
        )

    def store(self, db: Connection, *, only: pa.Table | None = None) -> None:
        """Keep the scores as the iteration's; with `only`, just those of these picks."""
        if self.is_stored:
            return
        experiment, ids = self.candidates.context.experiment, self.candidates.ids
        kept = slice(None) if only is None else np.isin(ids, only["sentence_id"].to_numpy())
        scored = pa.table({"sentence_id": ids[kept], "score": self.scores[kept]})
        store_scores(
            db,
            experiment,
            self.request.strategy,
            self.signature,
            scored,
            is_outside=self.is_outside,
            is_reusable=only is None,
        )


def score_pool(context: Context, *, refill_of: int | None = None) -> Scoring:
    """Score the pool, or take stored scores that still hold. May raise `StaleError`.

    `refill_of` is the iteration of a batch being refilled: a ranking goes on down that list.
    """
    experiment, request = context.experiment, context.request
    iteration = experiment.iteration if refill_of is None else refill_of
    with context.reading() as db:
        run = find_run(db, experiment, request.strategy, iteration)
        if run is not None and run.is_outside and not is_strategy(request.strategy):
            return _outside_scoring(context, run, iteration)
        strategy, *shortlister = check_request(context)
        candidates = allowed_candidates(context)
    signature = sign(context, strategy, shortlister)
    if run is not None and (
        (refill_of is not None and not strategy.is_greedy)
        or (run.is_reusable and (run.signature, run.revision) == (signature, experiment.revision))
    ):
        candidates, scores = _stored(candidates, run)
        return Scoring(strategy, candidates, scores, signature, run.iteration == iteration)
    if shortlister:
        candidates = _shortlisted(candidates, *shortlister)
    return Scoring(strategy, candidates, _score(strategy, candidates), signature)


def allowed_candidates(context: Context, pool: Candidates | None = None) -> Candidates:
    """The pool, or the part of it that meets the request's condition."""
    request, candidates = context.request, Candidates.load(context) if pool is None else pool
    if not len(candidates):
        raise EmptyPoolError(
            "The pool has no sentence left to buy. Add some with `corpusal add pool`;"
            " `corpusal status` shows what is excluded."
        )
    if request.where is None:
        return candidates
    with context.reading() as db:
        allowed = sentences_where(db, request.where)["id"].to_numpy()
    candidates = candidates.subset(np.isin(candidates.ids, allowed))
    if not len(candidates):
        raise EmptyPoolError(f"No sentence of the pool meets the condition {request.where}")
    return candidates


def _outside_scoring(context: Context, run: ScoreRun, iteration: int) -> Scoring:
    from corpusal.selection.strategies.outside import OutsideScores

    request = context.request
    if request.shortlist or request.aimed_at:
        raise UsageError(
            f"The scores of {request.strategy} are made already, so neither --shortlist nor --like"
            " can change them."
        )
    strategy = OutsideScores.configured(request.options or {})
    allowed = allowed_candidates(context)
    candidates, scores = _stored(allowed, run)
    if unscored := len(allowed) - len(candidates):
        progress.note(f"{unscored:,} pool sentences have no score and are passed over.")
    is_stored = run.iteration == iteration
    return Scoring(strategy, candidates, scores, run.signature, is_stored, is_outside=True)


def _shortlisted(candidates: Candidates, cheap: Strategy) -> Candidates:
    request = candidates.context.request
    if request.shortlist is None or request.shortlist >= len(candidates):
        return candidates
    budget = Budget(request.shortlist, "sentences")
    basket = Basket(candidates, budget, near_copies=request.near_copies)
    cheap.fill(basket, candidates, _score(cheap, candidates))
    if not basket.positions and basket.wanted().any():
        raise EmptyPoolError("No sentence that is left in the pool is on the aim.")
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


def _stored(candidates: Candidates, run: ScoreRun) -> tuple[Candidates, Scores]:
    """The candidates that the run scored, and their scores."""
    with candidates.context.reading() as db:
        stored = read_scores(db, run)
    ids, scores = stored["sentence_id"].to_numpy(), stored["score"].to_numpy()
    scored = np.isin(candidates.ids, ids)
    if not scored.any():
        raise EmptyPoolError("None of the sentences that were scored is still in the pool.")
    candidates = candidates.subset(scored)
    return candidates, scores[ids.searchsorted(candidates.ids)]
