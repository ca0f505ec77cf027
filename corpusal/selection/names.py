"""Finds the lines that differ only in a name, a place or a value, however short or few they are.

A word is a name if the project's own text capitalises it inside a sentence more often than not.
"""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from corpusal.selection.corpus_words import NUMBER, CorpusWords
from corpusal.selection.ragged import by_parts, ranges, sums
from corpusal.selection.templates import hash_pairs
from corpusal.text.idlists import IdLists
from corpusal.text.languages import base_language

Ints = NDArray[np.int32]
Longs = NDArray[np.int64]
Flags = NDArray[np.bool_]

_WORD = r"\p{Lu}[\pL\pM-]*"
_INSIDE = rf"[.!?:] \p{{Lu}}| {_WORD}"  # the first choice uses up the start of a later sentence
_INSIDE_IF_NOUNS_ARE_CAPITALISED = rf"[.!?:] \p{{Lu}}|(?: {_WORD}){{2,}}|, {_WORD}$"
_OPENING = rf"^({_WORD}) {_WORD}(?: \p{{Ll}}+){{2}}"  # "Maria Lopez has joined"
_NO_TITLE = r"[,!]|(?:^| )\p{Ll}"  # "Delete Invoice" says nothing of its words
_CODE = r"[A-Za-z][-#]?[0-9]{3}|[0-9]{3}-?[A-Za-z]"  # AB1234, but not H1N1
_AT_A_TIME = 500_000  # sentences


def join_namesakes(corpus: CorpusWords, tokens: IdLists, templates: Ints) -> Ints:
    """`templates`, with one more for each set of such lines that is in none of them yet."""
    if not len(tokens):
        return templates
    (is_name, has_code), has_letter = _find_names(corpus, tokens), corpus.has_letter
    found = by_parts(lambda part, lines: _keys(lines, is_name, has_letter, has_code[part]), tokens)
    keys = np.concatenate([*found])
    rows = np.flatnonzero(keys)
    _, sets, sizes = np.unique(keys[rows], return_inverse=True, return_counts=True)
    numbers = np.full(len(sizes), -1, np.int32)
    np.maximum.at(numbers, sets, templates[rows])
    is_new = (numbers < 0) & (sizes > 1)
    numbers[is_new] = templates.max(initial=-1) + 1 + np.arange(is_new.sum())
    joined = templates.copy()
    joined[rows] = np.where(templates[rows] < 0, numbers[sets], templates[rows])
    return joined


def _find_names(corpus: CorpusWords, tokens: IdLists) -> tuple[Flags, Flags]:
    """By token whether it is a name, and by line whether it has a code."""
    has_nouns = base_language(corpus.database.settings.source) in ("de", "lb")
    found, has_code = [], np.zeros(len(tokens), np.bool_)
    for start in range(0, len(tokens), _AT_A_TIME):
        rows = np.arange(start, min(start + _AT_A_TIME, len(tokens)))
        lines = corpus.sources(rows)
        has_code[rows] = lines.str.contains(_CODE).to_numpy()
        found.append(_capitalised(lines.filter(lines.str.contains(_NO_TITLE)), has_nouns))

    lengths, size = tokens.lengths(), len(corpus.has_letter)
    firsts = np.bincount(tokens.ids[tokens.offsets[:-1][lengths > 1]], minlength=size)
    uses = np.zeros(size, np.int64)
    np.add.at(uses, tokens.ids, 1)
    words = corpus.vocabulary.select(word=pl.col("text").str.to_lowercase())
    words = words.with_columns(inside=pl.Series(uses - firsts), openings=pl.Series(firsts))
    counts = pl.concat(found).group_by("word").sum()
    inside, openings = (pl.col(name).sum().over("word") for name in ("inside", "openings"))
    is_name = (2 * pl.col("capitals") > inside) | ((inside == 0) & (2 * pl.col("pairs") > openings))
    is_name &= pl.col("word").str.len_chars() > 1  # not "I"
    names = words.join(counts, on="word", how="left", maintain_order="left")
    return names.select(is_name.fill_null(False)).to_series().to_numpy(), has_code


def _capitalised(lines: pl.Series, has_nouns: bool) -> pl.DataFrame:
    """How often each `word` has a capital inside a sentence, and opens a line before another."""
    inside = lines.str.extract_all(_INSIDE_IF_NOUNS_ARE_CAPITALISED if has_nouns else _INSIDE)
    runs = inside.explode().drop_nulls().str.strip_prefix(",")
    words = runs.filter(runs.str.starts_with(" ")).str.slice(1).str.split(" ").explode()
    opening = lines.str.extract(_OPENING).drop_nulls().head(0 if has_nouns else len(lines))
    counts = pl.concat(
        each.to_frame("word").with_columns(capitals=pl.lit(n), pairs=pl.lit(1 - n))
        for n, each in enumerate((opening, words))
    )
    return counts.group_by(pl.col("word").str.to_lowercase()).sum()


def _keys(lines: IdLists, is_name: Flags, has_letter: Flags, has_code: Flags) -> Longs:
    """A hash of each line's other words and of where its slots are; 0 if it lacks either."""
    keys = np.zeros(len(lines), np.int64)
    rows = np.flatnonzero(has_code | (sums(is_name.take(lines.ids), lines.offsets) > 0))
    lengths = lines.lengths()[rows]
    tokens, line = lines.ids[ranges(lines.offsets[rows], lengths)], rows.repeat(lengths)
    is_slot = is_name[tokens] | (tokens == NUMBER)
    is_kept = is_slot | has_letter[tokens]
    tokens, line, is_slot = tokens[is_kept], line[is_kept], is_slot[is_kept]
    goes_on = np.diff(line, append=-1) == 0
    is_after_slot = np.roll(is_slot & goes_on, 1)
    counts = np.bincount(line[~is_slot], minlength=len(lines))
    words = (2 * tokens + is_after_slot)[~is_slot]
    np.add.at(keys, line[~is_slot], hash_pairs(words, ranges(np.ones_like(counts), counts)))
    keys[line[is_slot & ~goes_on]] += 1
    return keys * (counts > 0)
