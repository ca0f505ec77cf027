"""Finds runs of returned rows that each hold a neighbour's translation."""

import polars as pl


def find_shifted_runs(
    sources: pl.Series, targets: pl.Series, source_language: str, target_language: str
) -> list[range]:
    """Rows are in the order of the file, and a missing text is null."""
    return []
