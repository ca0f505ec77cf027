"""The money in the report on `live`."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import polars as pl

from corpusal.ledger.spending import GROUPINGS, acceptances, spending_by
from corpusal.metrics.bootstrap import interval
from corpusal.reports.curves import Chart, Floats
from corpusal.settings import Settings
from corpusal.store import Connection


@dataclass(frozen=True)
class Price:
    """What the first so many words for training cost, in the order in which they were accepted."""

    label: str
    words: Floats
    costs: Floats

    def of(self, words: Floats) -> Floats:
        return np.interp(words, self.words, self.costs)


@dataclass(frozen=True)
class Money:
    currency: str
    tables: Mapping[str, pl.DataFrame]  # by batch, vendor and period
    price: Price | None  # None if some words have no rate

    @classmethod
    def read(cls, db: Connection, settings: Settings) -> Self | None:
        """None before the first purchase."""
        tables = {by: spending_by(db, by) for by in GROUPINGS}
        if tables["batch"].is_empty():
            return None
        training, price = acceptances(db).filter(is_test=False), None
        if training.height and not training["cost"].has_nulls():
            sums = training.select(pl.col("words", "cost").cast(pl.Float64).cum_sum())
            words, costs = (np.append(0, column.to_numpy()) for column in sums)
            unit = f" ({settings.currency})" if settings.currency else ""
            price = Price(f"Spent on training text{unit}", words, costs)
        return cls(settings.currency, tables, price)

    def steps(self, chart: Chart) -> list[dict[str, object]]:
        """Each measured model, with what was spent since the one before and what that gained."""
        rows: list[dict[str, object]] = []
        for curve in chart.curves:
            spent: Any = self.price.of(curve.words) if self.price else [None] * len(curve.words)
            for at, value in enumerate(curve.value):
                row = {"system": curve.strategy, "iteration": curve.iteration[at], "value": value}
                row |= {"words": curve.words[at], "spent": spent[at]}
                row |= dict.fromkeys(("more", "gain", "low", "high"))
                if at:
                    row["gain"] = value - curve.value[at - 1]
                    row["low"], row["high"] = interval(curve.draws[at] - curve.draws[at - 1])
                    row["more"] = None if self.price is None else spent[at] - spent[at - 1]
                rows.append(row)
        return rows
