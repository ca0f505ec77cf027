"""Opening a batch."""

from __future__ import annotations

from dataclasses import replace
from decimal import Decimal
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from corpusal.corpus.holdout import free_set_name
from corpusal.corpus.records import Batch
from corpusal.corpus.screening import keep_screened
from corpusal.errors import BudgetError, EmptyPoolError
from corpusal.ledger.batches import committed, find_batch
from corpusal.ledger.terms import Terms, agree_terms
from corpusal.options import SelectOptions
from corpusal.runtime import progress
from corpusal.selection import Budget
from corpusal.selection.aim import store_aim
from corpusal.selection.choosing import Scoring, score_pool
from corpusal.settings import SETTINGS_FILE, Settings
from corpusal.store import LIVE, Connection, Database, find_experiment, read_sql, redo_if_stale
from corpusal.store.actions import record_action
from corpusal.store.revisions import move_revision
from corpusal.store.states import settle

if TYPE_CHECKING:
    from corpusal.runtime.executors import Cluster


def select(database: Database, options: SelectOptions) -> Batch:
    for_test = options.purpose == "test"
    terms = agree_terms(database, replace(options, strategy="random") if for_test else options)
    return open_batch(
        database, terms, for_test=for_test, test_set=options.name, cluster=options.cluster
    )


def open_batch(
    database: Database,
    terms: Terms,
    *,
    experiment: str = LIVE,
    for_test: bool = False,
    test_set: str | None = None,
    keep_scores: bool = True,
    cluster: Cluster = None,
) -> Batch:
    """Choose and record a batch. An arm's batch is closed at once, by its hidden references."""

    def attempt() -> Batch:
        keep_screened(database)
        with database.reading() as db:
            standing = find_experiment(db, experiment)
            if standing.is_live:
                check_budget(db, database.settings, terms)
            if for_test:
                free_set_name(db, "test", test_set)
        scoring = score_pool(database, standing, terms.request, cluster=cluster)
        picks = scoring.pick(terms.budget)
        _check_picks(scoring, picks, terms.budget)
        number = standing.iteration + 1
        context = scoring.candidates.context
        made_by = scoring.strategy.made_by(context)
        aim = context.aim if context.aim and context.focus.odds is not None else None
        with database.writing() as db:
            standing.check_unmoved(db)
            scoring.store(db, only=None if keep_scores else picks)
            # Settings are pinned, so that a refill chooses alike whatever corpusal.toml says then.
            request = replace(terms.request, options=scoring.strategy.settings())
            query = """
                INSERT INTO private.batch
                    (experiment_id, number, strategy, signature, request, test_set, rate,
                    model_id, embedder, aim_id)
                VALUES ($experiment, $batch, $strategy, $signature, $request, $test_set, $rate,
                    $model, $embedder, $aim)
            """
            db.run(
                query,
                experiment=standing.id,
                batch=number,
                strategy=request.strategy,
                signature=scoring.signature,
                request=replace(terms, request=request).to_json(),
                test_set=free_set_name(db, "test", test_set) if for_test else None,
                rate=terms.rate,
                aim=store_aim(db, aim),
                **vars(made_by),
            )
            record_picks(db, database.settings, standing.id, number, picks, terms)
            batch = find_batch(db, number, experiment)
            if standing.is_live:
                summary = f"batch {number}: {batch.sentences:,} sentences, {batch.words:,} words"
                record_action(db, "select", summary)
            return batch

    return redo_if_stale(attempt)


def check_budget(db: Connection, settings: Settings, terms: Terms) -> None:
    """The cost of a number of sentences is known only once they are picked."""
    if terms.budget.unit == "words":
        _check_funds(db, settings, terms.budget.amount, terms.rate)


def record_picks(
    db: Connection, settings: Settings, experiment: int, batch: int, picks: pa.Table, terms: Terms
) -> None:
    is_live = experiment == 0
    if is_live:
        _check_funds(db, settings, int(picks["words"].to_numpy().sum(dtype=np.int64)), terms.rate)
    price = {"vendor": terms.vendor, "rate": terms.rate}
    query = """
        INSERT INTO private.selection BY NAME
        SELECT
            $experiment AS experiment_id, $batch AS batch, $vendor AS vendor, $rate AS rate,
            picks.* REPLACE (rank + earlier AS rank),
            $experiment <> 0 AS returned  -- an arm's translator is the hidden references
        FROM picks, (
            SELECT coalesce(max(rank), 0) AS earlier FROM private.selection
            WHERE experiment_id = $experiment AND batch = $batch
        )
        ORDER BY rank
    """
    db.run(query, experiment=experiment, batch=batch, picks=picks, **price)
    if is_live:
        db.run(read_sql("ledger/explain_picks"), batch=batch, picks=picks)
        settle(db)
    else:
        move_revision(db, experiment)


def _check_funds(db: Connection, settings: Settings, words: int, rate: Decimal | None) -> None:
    if settings.budget is None or not rate:
        return
    left = max(settings.budget - committed(db, settings)[1], Decimal(0))
    if words * rate > left:
        raise BudgetError(
            f"{words:,} words would cost {words * rate:,.2f}, but {left:,.2f} is left of the"
            f" overall budget, which buys {int(left // rate):,} words. Ask for less, cancel a"
            f" batch, or raise budget in {SETTINGS_FILE}."
        )


def _check_picks(scoring: Scoring, picks: pa.Table, budget: Budget) -> None:
    candidates = scoring.candidates
    buyable = ~candidates.near_copy | scoring.request.near_copies
    if not buyable.any():
        raise EmptyPoolError(
            f"The {len(candidates):,} sentences left differ from owned ones only in numbers, case"
            " or punctuation. To buy them all the same, add --near-copies."
        )
    if not picks.num_rows:
        aim, on_aim = scoring.request.aimed_at, candidates.on_aim()
        if aim is not None and aim.is_named and on_aim is not None:
            buyable &= on_aim
        shortest = candidates.words[buyable].min(initial=2**31 - 1)
        if not buyable.any() or budget.unit == "sentences" or shortest <= budget.amount:
            raise EmptyPoolError(
                "All that is left to buy is made from the same templates as owned or rejected"
                " lines. To buy it all the same, add --near-copies."
                if aim is None or not aim.is_named
                else f"The pool has no more text on the aim, {aim.description}. Add such text,"
                " widen the aim, or buy from the rest with --no-aim."
            )
        raise BudgetError(f"No sentence fits {budget}: the shortest has {shortest:,} words.")
    keys = candidates.near_keys[buyable]
    if np.unique(keys[: 2 * picks.num_rows]).size > picks.num_rows:  # as in all but the last batch
        return
    wanted = np.unique(keys).size
    if scoring.request.near_copies:
        wanted = len(candidates)
    if picks.num_rows == wanted and candidates.context.experiment.is_live:
        passed = len(candidates) - wanted
        but = f", but for {passed:,} near-copies (see --near-copies)" if passed else ""
        progress.note(f"This batch takes every candidate{but}.")
