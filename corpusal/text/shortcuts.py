"""Ways to run a slow rule on only the few texts that it may concern."""

from collections.abc import Callable

import polars as pl


def is_ascii(texts: pl.Series) -> pl.Series:
    """This takes a seventh of the time of the simplest pattern."""
    return evaluated(texts, lambda text: text.str.len_bytes() == text.str.len_chars())


def changed(
    texts: pl.Series, wanted: pl.Series, change: Callable[[pl.Series], pl.Series]
) -> pl.Series:
    """With the `wanted` texts changed. If none is wanted, no pattern of `change` is compiled."""
    rows = wanted.arg_true()
    return texts if rows.is_empty() else texts.clone().scatter(rows, change(texts.gather(rows)))


def evaluated(texts: pl.Series, rule: Callable[[pl.Expr], pl.Expr]) -> pl.Series:
    """As a lazy query, which works out each shared part of the rule once."""
    query = texts.to_frame("text").lazy().select(rule(pl.col("text")).alias(texts.name))
    return query.collect(engine="in-memory").to_series()
