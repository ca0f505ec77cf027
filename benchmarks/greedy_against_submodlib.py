"""corpusal's lazy greedy beside submodlib's cost-sensitive set cover.

    pip install submodlib-py
    python benchmarks/greedy_against_submodlib.py train.en.xz

Both get the same sentences as sets of n-gram ids, the same n-gram weights, word costs and budget.
The objectives differ a little: in set cover a covered n-gram is worth nothing more, and in corpusal
a quarter, then a ninth, which leaves corpusal more gains to work out again.
"""

import argparse
import random
import time
from itertools import chain
from pathlib import Path

import numpy as np
import polars as pl
from submodlib import SetCoverFunction

from corpusal.formats import read_lines
from corpusal.selection import Basket, Budget, Candidates
from corpusal.selection.greedy import Greedy, Terms
from corpusal.text.cleaning import clean_sources
from corpusal.text.idlists import IdLists
from corpusal.text.tokenising import Tokeniser


def numbered_ngrams(tokens: IdLists) -> IdLists:
    numbers: dict[tuple[int, ...], int] = {}
    lists = [
        [
            numbers.setdefault(tuple(line[at : at + n]), len(numbers))
            for n in (1, 2, 3)
            for at in range(len(line) - n + 1)
        ]
        for line in tokens.to_arrow().to_pylist()
    ]
    return IdLists(np.cumsum([0, *map(len, lists)]), np.fromiter(chain(*lists), np.int32))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("text", type=Path)
    parser.add_argument("--sentences", type=int, default=20_000)
    parser.add_argument("--words", type=int, default=10_000)
    arguments = parser.parse_args()

    lines = random.Random(1).sample(read_lines(arguments.text), arguments.sentences)
    ngrams = numbered_ngrams(Tokeniser("en").encode(clean_sources(pl.Series(lines))))
    words = np.array([len(line.split()) for line in lines], np.int32)
    weights = np.bincount(ngrams.ids) - 1.0
    rows = np.arange(len(lines))
    candidates = Candidates(None, rows, words, rows, rows < 0, np.ones_like(words))

    def ours(budget: int) -> list[int]:
        lists = IdLists(ngrams.offsets, ngrams.ids.copy())
        terms = Terms(weights, np.zeros(len(weights), np.int32))
        terms.mark_repeats(lists)
        basket = Basket(candidates, Budget(budget, "words"))
        Greedy(terms, basket, rows, lists, words, terms.gains(lists, words)).pick(rows)
        return basket.positions

    ours(1)  # so that no import is timed
    started = time.perf_counter()
    picks = ours(arguments.words)
    our_seconds = time.perf_counter() - started

    sets = [set(ids) for ids in ngrams.to_arrow().to_pylist()]
    started = time.perf_counter()
    cover = SetCoverFunction(len(sets), sets, len(weights), weights.tolist())
    loading = time.perf_counter() - started
    chosen = cover.maximize(
        arguments.words, "LazyGreedy", costs=words.tolist(), costSensitiveGreedy=True,
        show_progress=False,
    )  # fmt: skip
    their_seconds = time.perf_counter() - started

    for name, seconds, batch in (
        ("corpusal", our_seconds, picks),
        ("submodlib", their_seconds, [x for x, _ in chosen]),
    ):
        covered = weights[list(set().union(*(sets[x] for x in batch)))].sum() / weights.sum()
        print(f"{name:<10}{seconds:8.3f} s, {words[batch].sum():,} words, covers {covered:.1%}")
    print(f"{their_seconds / our_seconds:.1f}x faster from the input to the picks")
    print(f"{(their_seconds - loading) / our_seconds:.1f}x faster than its maximize() alone")


if __name__ == "__main__":
    main()
