"""The n-grams of a sample of the text that a batch should serve."""

from collections import Counter
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray

from corpusal.errors import InputError
from corpusal.formats import read_segments
from corpusal.selection.candidates import Context
from corpusal.settings import Settings
from corpusal.store import read_sql
from corpusal.text.cleaning import clean_sources
from corpusal.text.ngrams import MAX_ORDER
from corpusal.text.tokenising import Tokeniser


def read_sample(path: Path, settings: Settings) -> tuple[str, ...]:
    """The source side of a file in any format."""
    frames = read_segments(path, source=settings.source, target=settings.target, purpose="pool")
    sample = tuple(text for frame in frames for text in clean_sources(frame["source"]) if text)
    if not sample:
        raise InputError("it holds no text to take as a sample.", path)
    return sample


def count_sample(context: Context) -> tuple[NDArray[np.int32], NDArray[np.int64], int]:
    """The ids and counts of the sample's n-grams that the project knows, and the number of all."""
    settings = context.database.settings
    tokeniser = Tokeniser(settings.source, case_fold=settings.case_fold)
    encoded = tokeniser.encode(pl.Series(context.sample)).to_arrow().to_pylist()
    spelling = list(tokeniser.vocabulary)
    counts = Counter(
        (*(spelling[token] for token in tokens[start : start + n]), *[None] * (MAX_ORDER - n))
        for tokens in encoded
        for n in range(1, MAX_ORDER + 1)
        for start in range(len(tokens) - n + 1)
    )
    schema = {"first": pl.String, "second": pl.String, "third": pl.String, "count": pl.Int64}
    sample = pl.DataFrame([(*ngram, n) for ngram, n in counts.items()], schema, orient="row")
    with context.reading() as db:
        known = db.frame(read_sql("selection/sample_counts"), sample=sample)
    return known["id"].to_numpy(), known["count"].to_numpy(), counts.total()
