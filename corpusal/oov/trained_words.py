"""The words that a model was trained on. They stay in its folder, as the labeled text moves on."""

from pathlib import Path

import polars as pl

from corpusal.formats import write_table
from corpusal.oov.words import count_words

_FILE = "source_words.parquet"


def record_words(folder: Path, sources: pl.Series) -> None:
    if not (folder / _FILE).is_file():
        write_table(count_words(sources.unique()).sort("word"), folder / _FILE)


def read_words(folder: Path) -> pl.DataFrame | None:
    """As `count_words` gave them; None if the model's folder has been deleted."""
    return pl.read_parquet(folder / _FILE, glob=False) if (folder / _FILE).is_file() else None
