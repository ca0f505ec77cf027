"""A synthetic English-Spanish corpus for the demo and for tests.

It has what makes selection worth doing (domains of unequal size, agreement, a long tail of rare
words) in sentences so regular that a tiny model learns them in a minute. Scores on it say nothing
about real text.
"""

import random
from collections.abc import Sequence

import polars as pl

from corpusal.demo.sample.grammar import Grammar
from corpusal.demo.sample.lexicon import load_lexicon
from corpusal.errors import UsageError

_MOST_PAIRS = 1_000_000


def generate_pairs(count: int, seed: int = 0, domains: Sequence[int] = ()) -> pl.DataFrame:
    """`count` rows of `source` and `target`, each with different English words, in random order."""
    if not 0 <= count <= _MOST_PAIRS:
        raise UsageError(f"The sample holds up to {_MOST_PAIRS:,} pairs, not {count:,}.")
    grammar = Grammar(load_lexicon(), seed, domains)
    pairs: dict[str, str] = {}
    while len(pairs) < count:
        pairs.setdefault(*grammar.sentence())
    rows = list(pairs.items())
    random.Random(seed).shuffle(rows)  # short sentences run out first, so late draws are longer
    return pl.DataFrame(rows, schema={"source": pl.String, "target": pl.String}, orient="row")
