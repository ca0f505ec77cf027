"""Giving each line of an order its match and band, and picking within a sum of money."""

from collections.abc import Mapping, Sequence
from decimal import Decimal
from itertools import accumulate

import numpy as np
import pyarrow as pa

from corpusal.errors import BudgetError
from corpusal.ledger.matching import earlier_matches, memory_matches
from corpusal.ledger.orders import order_prices, spending
from corpusal.ledger.prices import Prices
from corpusal.ledger.terms import Terms, stored_terms
from corpusal.runtime import progress
from corpusal.selection import Budget
from corpusal.selection.choosing import Scoring
from corpusal.store import Connection

_PRICED = 3  # times the words that a sum buys at the full rate: the best picks, priced beforehand


def priced_picks(scoring: Scoring, terms: Terms, earlier: Sequence[int] = ()) -> pa.Table:
    """What the terms buy, with each pick's `memory_match`. `earlier` are the order's other ids."""
    prices, money = terms.prices, terms.money
    known: dict[int, int] = {}  # memory matches, by sentence id
    if money is None or not prices.rate or not prices.bands:
        return _with_matches(scoring, scoring.pick(terms.budget), known)

    def shares(picks: pa.Table) -> list[Decimal]:
        return band_shares(scoring, picks, prices, earlier)

    with progress.without_notes():
        best = _with_matches(
            scoring, scoring.pick(Budget(_PRICED * terms.budget.amount, "words")), known
        )
    expected = np.ones(len(scoring.candidates))
    expected[scoring.candidates.ids.searchsorted(best["sentence_id"].to_numpy())] = shares(best)
    picks = _with_matches(scoring, scoring.pick(terms.budget, expected), known)
    # A pick costs more than expected if the row that it matched was not picked after all.
    weighted = map(Decimal.__mul__, shares(picks), picks["words"].to_pylist())
    return picks.slice(0, sum(words * prices.rate <= money for words in accumulate(weighted)))


def band_shares(
    scoring: Scoring, picks: pa.Table, prices: Prices, earlier: Sequence[int] = ()
) -> list[Decimal]:
    """The share of the rate that each of `priced_picks` is billed at."""
    with scoring.candidates.context.reading() as db:
        sources = _sources(db, [*earlier, *picks["sentence_id"].to_pylist()])
    own = earlier_matches(sources)[len(earlier) :]
    return [*map(prices.share, map(max, own, picks["memory_match"].to_pylist()))]


def price_order(db: Connection, order: int) -> None:
    """A line that has gone out or come back keeps its price."""
    query = """
        SELECT rank, sentence_id, coalesce(memory_match, 0), sent_at IS NULL AND NOT returned
        FROM private.ledger
        WHERE order_id = $order AND bought AND sentence_id IN (SELECT id FROM private.sentence)
        ORDER BY rank
    """
    lines = db.rows(query, order=order)
    own = earlier_matches(_sources(db, [line[1] for line in lines]))
    matches = {
        rank: max(in_memory, in_order)
        for (rank, _, in_memory, is_open), in_order in zip(lines, own, strict=True)
        if is_open
    }
    store_matches(db, order, matches)


def store_matches(db: Connection, order: int, matches: Mapping[int, int]) -> None:
    """Price the order's lines with these ranks at these matches."""
    prices = order_prices(db, order)
    priced = [
        {"rank": rank, "match": match, "band": prices.band(match), "share": prices.share(match)}
        for rank, match in matches.items()
    ]
    query = """
        UPDATE private.selection l SET match = p.match, band = p.band, share = p.share
        FROM priced p WHERE l.order_id = $order AND l.rank = p.rank
    """
    if priced:
        db.run(query, order=order, priced=pa.Table.from_pylist(priced))


def check_batch_money(db: Connection, batch: int, how: str) -> None:
    """Refuse a change that takes a batch past the sum that it was chosen for."""
    money, cost = stored_terms(db, batch).money, spending(db, batch).committed
    if money is not None and cost > money:
        raise BudgetError(f"{how} batch {batch} costs {cost:,.2f}, over its {money}.")


def _with_matches(scoring: Scoring, picks: pa.Table, known: dict[int, int]) -> pa.Table:
    ids = picks["sentence_id"].to_pylist()
    if new := [id for id in ids if id not in known]:
        with scoring.candidates.context.reading() as db, progress.task("Matching"):
            known.update(zip(new, memory_matches(db, new, sendable=True)["match"], strict=True))
    return picks.append_column("memory_match", pa.array([known[id] for id in ids], pa.int8()))


def _sources(db: Connection, ids: Sequence[int]) -> list[str]:
    query = "SELECT id, source FROM private.sentence WHERE id IN (FROM wanted)"
    sources = dict(db.rows(query, wanted=pa.table({"id": pa.array(ids, pa.int32())})))
    return [sources[id] for id in ids]
