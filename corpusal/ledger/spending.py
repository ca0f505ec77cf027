"""Where the money went: by batch, by vendor and by month. Each table adds up to `status`'s sums."""

import polars as pl

from corpusal.errors import UsageError
from corpusal.store import Connection, read_sql

GROUPINGS = ("batch", "vendor", "period")


def acceptances(db: Connection) -> pl.DataFrame:
    """`at`, `is_test`, `sentences`, `words` and `cost` of each delivery, in order of time."""
    return db.frame(read_sql("ledger/acceptances"))


def spending_by(db: Connection, by: str) -> pl.DataFrame:
    """`sentences`, `words` and `cost` are of what was accepted; `committed` adds what is out."""
    if by not in GROUPINGS:
        raise UsageError(f"Spending is by {', '.join(GROUPINGS)}, not by {by!r}.")
    if by == "period":
        month = pl.col("at").dt.strftime("%Y-%m").alias("period")
        months = acceptances(db).group_by(month, maintain_order=True)
        return months.agg(_totals("sentences", "words", "cost"))
    orders = db.frame(read_sql("ledger/order_costs"))
    totals = _totals("sentences", "words", "cost", "words_out", "committed")
    if by == "vendor":
        vendors = orders.group_by(key=pl.col("vendor").str.to_lowercase(), maintain_order=True)
        return vendors.agg(pl.first("vendor"), pl.len().alias("orders"), *totals).drop("key")
    batches = orders.group_by("batch", maintain_order=True).agg(totals)
    contents = db.frame(read_sql("ledger/batch_contents"))
    return batches.join(contents, on="batch", how="left", maintain_order="left")


def _totals(*names: str) -> list[pl.Expr]:
    """A sum of costs that are all unknown is unknown, and not 0."""
    return [pl.when(pl.col(name).count() > 0).then(pl.sum(name)) for name in names]
