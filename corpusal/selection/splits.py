"""Whether unsorted lines fall into two kinds of text.

Any text can be split by subject. But two subjects of one kind shade into each other, or share words
that are rare in the language at large, as all debates say "Commission". Two kinds do neither.
"""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from corpusal.selection.bags import bags_of, matrix
from corpusal.selection.mixture import fit_mixture
from corpusal.selection.shapes import shapes_of
from corpusal.text.idlists import IdLists
from corpusal.text.languages import base_language

Floats = NDArray[np.float32]

_FEWEST_LINES, _SMALLEST_PART = 200, 0.05
_TOPICS, _ROUNDS = (3, 9), 12  # each topic of these mixtures, against the rest, starts a split
_COMMONEST, _COMPARED = 100, 500  # words
_SHAPE_WEIGHT, _SMOOTHING = 0.7, 2.0
_JARGON = 10  # times a word's usual rate
# Widths of one domain reached 2.21, for a year of news. News among debates gave 2.3 to 2.5.
_WIDE, _WIDEST_STYLE = 2.27, 2.0  # one sign can open a gap in style: questions and statements
_JARGON_WEIGHT, _MOST_JARGON = 9, 0.0065


def falls_apart(lines: IdLists, text: pl.Series, spelling: pl.Series, language: str) -> bool:
    """`lines` hold the distinct tokens of `text`, as places in `spelling`."""
    if len(lines) < 2 * _FEWEST_LINES:
        return False
    counts = np.bincount(lines.ids, minlength=_COMMONEST)
    is_rare = counts < np.sort(counts)[-_COMMONEST]
    rare, common = _View(bags_of(lines, is_rare)), _View(bags_of(lines, ~is_rare))
    shape = _View(shapes_of(text))
    bags = bags_of(lines, counts >= 3)
    mixtures = (fit_mixture(bags, len(counts), n, rounds=_ROUNDS, seed=0) for n in _TOPICS)
    topics = [mixture.log_likelihoods(bags) for mixture in mixtures]
    inside = np.hstack([each == each.max(axis=1, keepdims=True) for each in topics], dtype="f4")
    for _ in range(_ROUNDS):  # (lines, splits)
        subject, style = rare.score(inside), common.score(inside)
        style += _SHAPE_WEIGHT * shape.score(inside)
        sizes = inside.mean(axis=0).clip(0.01, 0.99)
        inside = (1 + np.tanh(subject + style + np.log(sizes / (1 - sizes)) / 2)) / 2

    for split, is_in in enumerate(inside.T > 0.5):
        if min(is_in.sum(), (~is_in).sum()) < max(_FEWEST_LINES, _SMALLEST_PART * len(lines)):
            continue
        width = _gap(subject[:, split], is_in) + min(_gap(style[:, split], is_in), _WIDEST_STYLE)
        if width > _WIDE:
            jargon = min(_shared_jargon(lines, is_in, spelling, language), _MOST_JARGON)
            if width - _JARGON_WEIGHT * np.sqrt(jargon) > _WIDE:
                return True
    return False


def _gap(scores: Floats, is_in: NDArray[np.bool_]) -> float:
    """Between the two parts' scores, in their spreads."""
    ours, theirs = scores[is_in], scores[~is_in]
    return float((ours.mean() - theirs.mean()) / max(ours.std() + theirs.std(), 0.1))


def _shared_jargon(
    lines: IdLists, is_in: NDArray[np.bool_], spelling: pl.Series, language: str
) -> float:
    """The share of tokens that both parts spend on words far beyond the words' usual rates. In a
    language with no list of rates every word counts, so only a wide gap shows two kinds."""
    import wordfreq

    code = base_language(language)
    is_listed = code in wordfreq.available_languages("small")
    rates = wordfreq.get_frequency_dict(code, "small") if is_listed else {}
    is_ours = is_in.repeat(lines.lengths())
    ours, theirs = (np.bincount(lines.ids, part, len(spelling)) for part in (is_ours, ~is_ours))
    words = np.argsort(-ours - theirs, kind="stable")
    words = words[spelling.gather(words).str.contains(r"^\pL").to_numpy()][:_COMPARED]
    usual = np.array([rates.get(word.casefold(), 0) for word in spelling.gather(words)])
    both = np.minimum(ours / (ours.sum() + 1), theirs / (theirs.sum() + 1))[words]
    return float(np.maximum(both - _JARGON * usual - 1e-4, 0).sum())


class _View:
    """Some of the lines' features, for naive Bayes on many splits at once."""

    def __init__(self, bags: IdLists) -> None:
        has = matrix(bags, bags.ids.max(initial=0) + 1)
        self._has = has[:, np.flatnonzero(has.sum(axis=0) > 1)]
        self._totals = self._has.sum(axis=0)[:, None]
        self._norms = np.sqrt(self._has.sum(axis=1) + 2)[:, None]

    def score(self, inside: Floats) -> Floats:
        """How much each line is like those `inside` each split, with the line itself left out."""
        ours = self._has.T @ inside
        theirs, share = self._totals - ours, (ours.sum(axis=0) + 1) / (self._totals.sum() + 2)

        def log_ratios(own_in: int, own_out: int) -> Floats:
            rate_in = 1 + np.maximum(ours - own_in, 0) / (_SMOOTHING * share)
            rate_out = 1 + np.maximum(theirs - own_out, 0) / (_SMOOTHING * (1 - share))
            return np.asarray(self._has @ np.log(rate_in / rate_out))

        scores = inside * log_ratios(1, 0) + (1 - inside) * log_ratios(0, 1)
        return np.asarray(scores / self._norms)
