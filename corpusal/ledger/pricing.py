"""Giving each line of an order its match and band, and picking within a sum of money.

Only an order with bands is matched, and only from the weakest match that its file would show. So a
line's `memory_match` is null before any search, and negative where a search found nothing: −75
says that no labeled sentence matches at 75 or more.
"""

from collections.abc import Sequence
from decimal import Decimal
from itertools import accumulate

import numpy as np
import polars as pl
import pyarrow as pa

from corpusal.errors import BudgetError
from corpusal.ledger.matching import (
    earlier_matches,
    lowest_shown,
    memory_matches,
    order_lines,
    with_sources,
)
from corpusal.ledger.orders import order_prices, spending
from corpusal.ledger.purchases import Purchase, stored_purchase
from corpusal.ledger.tariffs import LOWEST_BAND, Prices
from corpusal.runtime import progress
from corpusal.selection import Budget
from corpusal.selection.choosing import Scoring
from corpusal.store import Connection

_PRICED = 3  # times the words that a sum buys at the full rate: the best picks, priced beforehand


def priced_picks(scoring: Scoring, purchase: Purchase, earlier: Sequence[int] = ()) -> pa.Table:
    """The picks, with `memory_match` if bands count. `earlier` are the order's other ids."""
    prices, money = purchase.prices, purchase.money
    if not prices.bands:
        return scoring.pick(purchase.budget)
    known: dict[int, int] = {}  # memory matches, by sentence id

    def matched(picks: pa.Table) -> pa.Table:
        ids = picks["sentence_id"].to_pylist()
        with scoring.candidates.context.reading() as db:
            new = with_sources(db, [id for id in ids if id not in known])
            known.update(zip(new["id"], _in_memory(db, new, prices), strict=True))
        return picks.append_column("memory_match", pa.array([known[id] for id in ids], pa.int8()))

    if money is None or not prices.rate:
        return matched(scoring.pick(purchase.budget))

    def shares(picks: pa.Table) -> list[Decimal]:
        return band_shares(scoring, picks, prices, earlier)

    with progress.without_notes():
        best = matched(scoring.pick(Budget(_PRICED * purchase.budget.amount, "words")))
    expected = np.ones(len(scoring.candidates))
    expected[scoring.candidates.ids.searchsorted(best["sentence_id"].to_numpy())] = shares(best)
    picks = matched(scoring.pick(purchase.budget, expected))
    # A pick costs more than expected if the row that it matched was not picked after all.
    weighted = map(Decimal.__mul__, shares(picks), picks["words"].to_pylist())
    return picks.slice(0, sum(words * prices.rate <= money for words in accumulate(weighted)))


def band_shares(
    scoring: Scoring, picks: pa.Table, prices: Prices, earlier: Sequence[int] = ()
) -> list[Decimal]:
    """The share of the rate that each of `priced_picks` is billed at."""
    with scoring.candidates.context.reading() as db:
        sources = with_sources(db, [*earlier, *picks["sentence_id"].to_pylist()])["source"]
    own = earlier_matches(sources, lowest_shown(prices.bands))["match"]
    matches = map(max, own.tail(picks.num_rows), picks["memory_match"].to_pylist())
    return [*map(prices.share, matches)]


def price_order(db: Connection, order: int) -> None:
    """A line that has gone out or come back keeps its price."""
    prices = order_prices(db, order)
    if not prices.bands:
        query = """
            UPDATE private.selection SET match = NULL, band = 0, share = 1
            WHERE order_id = $order AND sent_at IS NULL AND NOT returned AND match IS NOT NULL
        """
        db.run(query, order=order)
        return
    lowest, lines = lowest_shown(prices.bands), order_lines(db, order)
    lines = lines.with_columns(earlier_matches(lines["source"], lowest)["match"]).filter("is_open")
    # These lines come from an order with no bands, or with higher ones.
    unknown = lines.filter((pl.col("memory_match") < -lowest).fill_null(value=True))
    if unknown.height:
        found = unknown.select("rank", memory_match=_in_memory(db, unknown, prices))
        query = """
            UPDATE private.selection l SET memory_match = f.memory_match
            FROM found f WHERE l.order_id = $order AND l.rank = f.rank
        """
        db.run(query, order=order, found=found)
        lines = lines.update(found, "rank")
    best = pl.max_horizontal("match", "memory_match")
    is_known = (best >= lowest) | (lowest == LOWEST_BAND)
    _store(db, order, prices, lines.select("rank", match=pl.when(is_known).then(best)))


def store_shown_matches(db: Connection, order: int, lines: pl.DataFrame) -> None:
    """Price the `rank`s at the `match` that their file shows. With bands, none counts as 0."""
    prices, shown = order_prices(db, order), lines.select("rank", pl.col("match").cast(pl.Int8))
    _store(db, order, prices, shown.fill_null(0) if prices.bands else shown.drop_nulls())


def check_batch_money(db: Connection, batch: int, how: str) -> None:
    """Refuse a change that takes a batch past the sum that it was chosen for."""
    money, cost = stored_purchase(db, batch).money, spending(db, batch).committed
    if money is not None and cost > money:
        raise BudgetError(f"{how} batch {batch} costs {cost:,.2f}, over its {money}.")


def _in_memory(db: Connection, wanted: pl.DataFrame, prices: Prices) -> pl.Series:
    lowest = lowest_shown(prices.bands)
    with progress.task("Matching"):
        return memory_matches(db, wanted, lowest)["match"].replace(0, -lowest)


def _store(db: Connection, order: int, prices: Prices, lines: pl.DataFrame) -> None:
    tariff = pl.DataFrame(
        [(at, prices.band(at), f"{prices.share(at):f}") for at in lines["match"].unique()],
        {"match": pl.Int8, "band": pl.Int8, "share": pl.String},
        orient="row",
    )
    query = """
        UPDATE private.selection l SET match = p.match, band = t.band, share = t.share
        FROM priced p JOIN tariff t ON t.match IS NOT DISTINCT FROM p.match
        WHERE l.order_id = $order AND l.rank = p.rank
    """
    if lines.height:
        db.run(query, order=order, priced=lines, tariff=tariff)
