"""Opening a batch."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from corpusal.corpus.holdout import free_set_name
from corpusal.corpus.screening import keep_screened
from corpusal.errors import BudgetError, EmptyPoolError
from corpusal.ledger.batches import find_batch
from corpusal.ledger.orders import (
    budget_left,
    check_overall_budget,
    committed_in_all,
    open_order,
    spending,
)
from corpusal.ledger.pricing import price_order, priced_picks
from corpusal.ledger.purchases import Purchase, agree_purchase
from corpusal.ledger.records import Batch
from corpusal.options import SelectOptions
from corpusal.runtime import progress
from corpusal.selection import Budget, Context
from corpusal.selection.aim import store_aim
from corpusal.selection.choosing import Scoring, score_pool
from corpusal.selection.strategy import MadeBy
from corpusal.settings import SETTINGS_FILE, Settings
from corpusal.store import LIVE, Connection, Database, find_experiment, read_sql, redo_if_stale
from corpusal.store.actions import record_action
from corpusal.store.lost_files import require_lost_files
from corpusal.store.revisions import move_revision
from corpusal.store.states import settle

if TYPE_CHECKING:
    from corpusal.runtime.local_or_cluster import Cluster

_CURE = "Ask for less, cancel a batch"


def select(database: Database, options: SelectOptions) -> Batch:
    for_test = options.purpose == "test"
    purchase = agree_purchase(
        database, replace(options, strategy="random") if for_test else options
    )
    return open_batch(
        database, purchase, for_test=for_test, test_set=options.name, cluster=options.cluster
    )


def open_batch(
    database: Database,
    purchase: Purchase,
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
                require_lost_files(db)
                check_budget(db, database.settings, purchase)
            if for_test:
                free_set_name(db, "test", test_set)
        scoring = score_pool(Context(database, standing, purchase.request, cluster))
        picks = (
            priced_picks(scoring, purchase) if standing.is_live else scoring.pick(purchase.budget)
        )
        check_picks(scoring, picks, purchase.budget)
        with database.writing() as db:
            standing.check_unmoved(db)
            purpose = {"for_test": for_test, "keep_scores": keep_scores}
            return store_batch(
                db, database.settings, scoring, purchase, picks, test_set=test_set, **purpose
            )

    with progress.task("Choosing the batch"):
        return redo_if_stale(attempt)


def store_batch(
    db: Connection,
    settings: Settings,
    scoring: Scoring,
    purchase: Purchase,
    picks: pa.Table,
    *,
    for_test: bool,
    test_set: str | None,
    keep_scores: bool = True,
) -> Batch:
    """The `scoring` may be another language's, whose scores and model then stay there."""
    context, made_by = scoring.candidates.context, MadeBy()
    standing = find_experiment(db, context.experiment.name)
    number = standing.iteration + 1
    if context.database.settings.target == settings.target:
        scoring.store(db, only=None if keep_scores else picks)
        made_by = scoring.strategy.made_by(context)
    # Settings are pinned, so that a refill chooses alike whatever corpusal.toml says then.
    request = replace(purchase.request, options=scoring.strategy.settings())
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
        request=replace(purchase, request=request).to_json(),
        test_set=free_set_name(db, "test", test_set) if for_test else None,
        rate=purchase.prices.rate,
        aim=store_aim(db, context.aim if context.aim and context.focus.odds is not None else None),
        **vars(made_by),
    )
    order = None
    if standing.is_live:
        order = open_order(db, number, purchase.vendor, purchase.prices, settings.currency)
    record_picks(db, settings, standing.id, number, picks, order)
    batch = find_batch(db, number, standing.name)
    if standing.is_live:
        summary = f"batch {number}: {batch.sentences:,} sentences, {batch.words:,} words"
        record_action(db, "select", summary)
    return batch


def check_budget(db: Connection, settings: Settings, purchase: Purchase) -> None:
    """Before the slow part. What sentences or matches cost is known only once they are picked."""
    rate, words = purchase.prices.rate, purchase.budget.amount
    is_known = purchase.budget.unit == "words" and (purchase.money or not purchase.prices.bands)
    if settings.budget is None or not rate or not is_known:
        return
    left = budget_left(settings.budget, committed_in_all(db))
    if words * rate > left:
        raise BudgetError(
            f"{words:,} words would cost {words * rate:,.2f}, but {left:,.2f} is left of the"
            f" overall budget, which buys {int(left // rate):,} words. {_CURE}, or raise budget in"
            f" {SETTINGS_FILE}."
        )


def record_picks(
    db: Connection,
    settings: Settings,
    experiment: int,
    batch: int,
    picks: pa.Table,
    order: int | None,
) -> None:
    """An arm's picks have no order: its translator is the hidden references."""
    query = """
        INSERT INTO private.selection BY NAME
        SELECT
            $experiment AS experiment_id, $batch AS batch, $order::INTEGER AS order_id,
            picks.* REPLACE (rank + earlier AS rank), order_id IS NULL AS returned
        FROM picks, (
            SELECT coalesce(max(rank), 0) AS earlier FROM private.selection
            WHERE experiment_id = $experiment AND batch = $batch
        )
        ORDER BY rank
    """
    if order is None:
        db.run(query, experiment=experiment, batch=batch, picks=picks, order=None)
        move_revision(db, experiment)
        return
    before = spending(db).committed
    db.run(query, experiment=experiment, batch=batch, picks=picks, order=order)
    price_order(db, order)
    check_overall_budget(db, settings, before, _CURE)
    db.run(read_sql("ledger/explain_picks"), batch=batch, picks=picks)
    settle(db, is_purchase=True)


def check_picks(scoring: Scoring, picks: pa.Table, budget: Budget) -> None:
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
