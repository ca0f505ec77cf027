"""The words that a model was trained on, kept in its folder because the labeled set changes."""

from pathlib import Path

import polars as pl

from corpusal.formats import write_table
from corpusal.oov.words import count_words

_FILE = "source_words.parquet"


def record_words(folder: Path, sources: pl.Series) -> None:
    if not (folder / _FILE).is_file():
        write_table(count_words(sources.unique()).sort("word"), folder / _FILE)


def read_words(folder: Path) -> pl.DataFrame | None:
    """The stored result of `count_words`, or None if the model's folder has been deleted."""
    return pl.read_parquet(folder / _FILE, glob=False) if (folder / _FILE).is_file() else None
