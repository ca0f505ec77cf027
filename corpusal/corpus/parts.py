"""Splits one parallel corpus into L, U, dev and test."""

import re
from dataclasses import dataclass
from decimal import Decimal

import numpy as np
import polars as pl

from corpusal.errors import UsageError
from corpusal.validation import ungrouped

Share = int | float | str  # 2000 lines, "10%", or 0.1


@dataclass(frozen=True)
class Split:
    labeled: Share
    pool: Share | None  # None: all the rest
    dev: Share
    test: Share
    seed: int

    def __post_init__(self) -> None:
        self.sizes(0)

    def sizes(self, lines: int) -> dict[str, int]:
        shares = {"test": self.test, "dev": self.dev, "labeled": self.labeled, "pool": self.pool}
        return {
            role: lines_in(share, lines, role)
            for role, share in shares.items()
            if share is not None
        }


def lines_in(share: Share, total: int, name: str) -> int:
    text = ungrouped(str(share).replace("_", "").strip())
    if re.fullmatch(r"[0-9]+", text):
        return int(text)
    if number := re.fullmatch(r"([0-9]*\.?[0-9]+) ?(%?)", text):
        fraction = Decimal(number[1]) / (100 if number[2] else 1)
        if fraction <= 1:
            return int(fraction * total)
    raise UsageError(f"--{name} takes a number of lines or a share such as 10%, not {share!r}.")


def assign_parts(rows: pl.DataFrame, split: Split) -> pl.DataFrame:
    """Adds each row's `role`, or its reason to `skip`. Rows have `loose_key` and `junk`.

    Loosely equal sources go to one part together, so no part leaks into another. Dev and test take
    one line of each.
    """
    sizes = split.sizes(rows.height)
    if sum(sizes.values()) > rows.height:
        asked = ", ".join(f"{size:,} {role}" for role, size in sizes.items() if size)
        raise UsageError(f"The corpus has {rows.height:,} pairs, too few for {asked}.")
    groups = rows.group_by("loose_key", maintain_order=True).agg(
        lines=pl.len().cast(pl.Int64), usable=pl.col("junk").first().is_null()
    )
    groups = groups[np.random.default_rng(split.seed).permutation(groups.height)]

    held_out = sizes["test"] + sizes["dev"]
    if groups["usable"].sum() < held_out:
        raise UsageError(
            f"The corpus has {groups['usable'].sum():,} distinct sentences, too few for dev and"
            f" test sets of {held_out:,}."
        )
    turn = pl.when("usable").then(pl.col("usable").cum_sum())
    is_held = (turn <= held_out).fill_null(False)
    lines = pl.when(is_held).then(0).otherwise("lines")
    lines_before = lines.cum_sum() - lines
    role = (
        pl.when(turn <= sizes["test"])
        .then(pl.lit("test"))
        .when(is_held)
        .then(pl.lit("dev"))
        .when(lines_before < sizes["labeled"])
        .then(pl.lit("labeled"))
        .when(lines_before < sizes["labeled"] + sizes.get("pool", rows.height))
        .then(pl.lit("pool"))
    )
    rows = rows.join(groups.select("loose_key", role=role), on="loose_key", maintain_order="left")
    repeated = pl.col("role").is_in(["dev", "test"]) & ~pl.col("loose_key").is_first_distinct()
    return rows.with_columns(
        skip=pl.when(pl.col("role").is_null())
        .then(pl.lit("not in any part"))
        .when(repeated)
        .then(pl.lit("repeats a dev or test sentence"))
    )
