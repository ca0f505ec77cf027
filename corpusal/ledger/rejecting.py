"""Striking sentences out of a batch, and spending what that frees."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import TypeVar

import polars as pl

from corpusal.corpus import flags, personal_files
from corpusal.corpus.screening import keep_screened
from corpusal.errors import CancelledError, CorpusalError, UsageError
from corpusal.ledger.batches import batch_lines, find_batch, find_open_batch
from corpusal.ledger.buying import record_picks
from corpusal.ledger.orders import order_prices, spending
from corpusal.ledger.pricing import check_batch_money, price_order, priced_picks
from corpusal.ledger.purchases import stored_purchase
from corpusal.ledger.records import Batch
from corpusal.runtime import progress
from corpusal.selection import Budget, Context
from corpusal.selection.choosing import score_pool
from corpusal.store import Database, find_experiment, redo_if_stale
from corpusal.store.actions import record_action
from corpusal.store.lost_files import require_lost_files
from corpusal.store.queries import sentences_where
from corpusal.store.states import settle
from corpusal.text.display import counted

Result = TypeVar("Result")


def reject(
    database: Database, number: int, ids: Sequence[int], where: str | None, *, refill: bool
) -> Batch:
    """Strike out the sentences with these ids, and those of the batch that meet `where`.

    Other languages' drafts lose them too.
    """
    strike = partial(_reject, database, number, ids, where, refill=refill)
    others = [own for own in database.languages() if own.settings != database.settings]
    return _refilling(others if refill else [], strike)


def _reject(
    database: Database, number: int, ids: Sequence[int], where: str | None, *, refill: bool
) -> Batch:
    if not ids and where is None:
        raise UsageError("Name the sentences to reject, by id or with --where.")
    with database.reading() as db:  # a user's SQL never runs where it could write
        matching = set() if where is None else set(sentences_where(db, where)["id"])
    with database.writing() as db:
        find_open_batch(db, number)
        pending = batch_lines(db, number).filter(state="pending")
        if strangers := sorted(set(ids) - set(pending["sentence_id"])):
            listed = ", ".join(map(str, strangers[:10]))
            raise UsageError(
                f"Batch {number} has no pending sentence with the id {listed}."
                f" `corpusal batch show {number}` gives the ids."
            )
        lost = pending.filter(pl.col("sentence_id").is_in({*ids, *matching}))
        if lost.is_empty():
            raise UsageError(f"No pending sentence of batch {number} meets the condition {where}")
        query = """
            UPDATE private.selection SET struck = 'rejected'
            WHERE experiment_id = 0 AND batch = $batch AND sentence_id IN (FROM lost)
                AND struck IS NULL;
            UPDATE private.sentence SET banned = 'rejected', is_rejected = true
            WHERE id IN (
                SELECT id FROM private.sentence WHERE id IN (FROM lost) AND state = 'pending'
            )
        """
        before = spending(db, number).committed
        db.run(query, batch=number, lost=lost.select("sentence_id"))
        for order in lost["order_id"].unique():  # later rows may have matched the lost ones
            price_order(db, order)
        if spending(db, number).committed > before:
            check_batch_money(db, number, "With nothing for its rows to match,")
        record_action(db, "reject", f"batch {number}: {counted(lost.height, 'sentence')}")
        settle(db)
    if sent := lost["sent"].sum():
        orders = " and ".join(lost.filter("sent")["reference"].unique(maintain_order=True))
        progress.note(f"{sent:,} of them had gone out. Send {orders} again: `export --order`.")
    if refill:
        _refill(database, number, lost["rank"][-1], where)
    with database.reading() as db:
        return find_batch(db, number)


def exclude(database: Database, where: str, reason: str) -> int:
    return _refilling(database.languages(), partial(flags.exclude, database, where, reason))


def set_personal(database: Database, origin: str, *, personal: bool) -> int:
    change = partial(personal_files.set_personal, database, origin, personal=personal)
    return _refilling(database.languages(), change)


def _refilling(languages: Sequence[Database], flag: Callable[[], Result]) -> Result:
    """Flag sentences, and refill each batch of these languages that loses unsent ones by it."""

    def lines(database: Database, state: str) -> pl.DataFrame:
        query = "SELECT batch, rank FROM private.ledger WHERE experiment_id = 0 AND state = $state"
        with database.reading() as db:
            return db.frame(query, state=state)

    before = [lines(own, "pending") for own in languages]
    result = flag()
    for own, pending in zip(languages, before, strict=True):
        lost = lines(own, "withdrawn").join(pending, on=("batch", "rank"))
        for number, rank in lost.group_by("batch").max().sort("batch").rows():
            if added := _refill(own, number, rank, None):
                which = f" in {own.settings.target}" * bool(own.settings.several)
                progress.note(
                    f"Batch {number}{which} has {added:,} other sentences in their place."
                )
    return result


def _refill(database: Database, number: int, lost_rank: int, unwanted: str | None) -> int:
    """Returns how many sentences came in. What was struck out stays so if none can."""
    try:
        return redo_if_stale(partial(_buy_more, database, number, lost_rank, unwanted))
    except CancelledError:
        raise
    except CorpusalError as error:
        progress.note(f"Batch {number} was not refilled. {error}")
        return 0


def _buy_more(database: Database, number: int, lost_rank: int, unwanted: str | None) -> int:
    keep_screened(database)
    with database.reading() as db:
        require_lost_files(db)
        live, batch = find_experiment(db), find_batch(db, number)
        purchase = stored_purchase(db, number, with_aim=True)
        # In a batch that was split, the newcomers go to the vendor who lost the last sentence.
        lines = batch_lines(db, number)
        order = lines.filter(rank=lost_rank)["order_id"].item()
        prices, spent = order_prices(db, order), spending(db, number).committed
        query = "SELECT bought_words, bought_amount FROM private.order_words WHERE order_id = $id"
        ((words, amount),) = db.rows(query, id=order)
        query = """
            -- Another vendor's part that was cancelled is not to be spent again.
            SELECT count(*), coalesce(sum(words), 0), coalesce(sum(words * share * rate), 0)
            FROM private.ledger WHERE experiment_id = 0 AND batch = $batch AND state = 'cancelled'
        """
        ((gone_sentences, gone_words, gone_money),) = db.rows(query, batch=number)
    request = purchase.request
    if unwanted is not None:
        request = replace(
            request, where=f"({request.where or 'true'}\n) AND ({unwanted}\n) IS NOT TRUE"
        )
    sizes = {"words": batch.words + gone_words, "sentences": batch.sentences + gone_sentences}
    left, money = purchase.budget.amount - sizes[purchase.budget.unit], None
    if purchase.money is not None and prices.rate:
        # What the order pays to reach its minimum can buy words.
        unused = max((prices.minimum or 0) - amount, 0) if words else 0
        money = purchase.money - spent - gone_money + unused
        is_enough = words > 0 or money >= (prices.minimum or 0)
        left = int(money // prices.rate) if is_enough else 0
    if left < 1 or batch.state == "cancelled":
        return 0
    scoring = score_pool(Context(database, live, request), refill_of=batch.iteration)
    purchase = replace(
        purchase, budget=Budget(left, purchase.budget.unit), money=money, prices=prices
    )
    picks = priced_picks(
        scoring, purchase, lines.filter("bought", order_id=order)["sentence_id"].to_list()
    )
    if not picks.num_rows and request.aimed_at and request.aimed_at.is_named:
        progress.note(f"Batch {number} stops short: no other sentence on its aim fits.")
    if picks.num_rows:
        with database.writing() as db:
            live.check_unmoved(db)
            record_picks(db, database.settings, live.id, number, picks, order)
    return int(picks.num_rows)
