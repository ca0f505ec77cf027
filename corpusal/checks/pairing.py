"""How well each target of a file goes with the sources near it, without a dictionary.

Evidence is in log odds of "a translation" against "an unrelated sentence". It comes from lengths,
and from cues that are linked across the two sides: numbers, punctuation, names and cognates by
their spelling, and other words by standing together in the file's other rows.
"""

import re
from dataclasses import dataclass

import numpy as np
import polars as pl
from anyascii import anyascii
from numpy.typing import NDArray

from corpusal.text.words import UNSPACED

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]

_TOKEN = rf"\d+|\p{{Han}}|\p{{Katakana}}[\p{{Katakana}}ー]*|[[\pL\pM]--{UNSPACED}]+|\S"
_PHRASE = r"[\p{Hiragana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}]{2,3}"
_STEM = 4  # letters
_SOUNDS = str.maketrans("cqzyjw", "kksiiv", "h'`")
_QUOTES = "«»„“”「」『』"

_WEIGHT = 0.7  # of the cues' evidence, since they are not independent
_MOST_EVIDENCE = 7.0  # for or against one pair: a free translation is not a shift
_PRIOR_ROWS = 2  # what spelling alone is worth, in rows seen
_LEAST_ASSOCIATION = 12.0  # G², for two words to be linked
_MOST_WORD_PAIRS = 1_500_000  # to learn from


def letter_lengths(texts: pl.Series) -> Floats:
    """In Latin letters, of which a Han character or a Hangul syllable is worth about three."""
    dense = 2 * texts.str.count_matches(r"[\p{Han}\p{Hangul}]")
    return (texts.str.len_chars() + dense).fill_null(0).to_numpy().astype(np.float64)


@dataclass(frozen=True)
class _Side:
    """Each cue of each row once, sorted by cue and then by row."""

    cues: Ints
    rows: Ints
    counts: Ints  # of rows, for each cue
    lengths: Floats  # for each row; 0 if it has no text


class Pairing:
    def __init__(self, sources: pl.Series, targets: pl.Series, offsets: Ints) -> None:
        """`offsets` run from -n to n."""
        self._offsets = offsets
        self._sources, self._targets, is_telling = _sides(sources, targets)
        near = np.arange(len(targets))[:, None] + offsets
        self._near = near.clip(0, len(targets) - 1)  # rows × offsets: the source's row
        self._known = (near == self._near) & (self._sources.lengths[self._near] > 0)
        self._known &= self._targets.lengths[:, None] > 0
        self._by_length = self._length_evidence()
        self._is_alike = is_telling & (self._sources.counts > 0) & (self._targets.counts > 0)
        self._links = np.tile(np.flatnonzero(self._is_alike), (2, 1))  # source cues, target cues
        self._pairs = np.zeros((2, 0), np.int64)  # source rows, target rows

    def evidence(self) -> Floats:
        """Rows × offsets: the log odds that a row's target translates the source that far down."""
        sides = self._sources, self._targets
        forward = self._cue_evidence(*sides, self._links, self._pairs)
        backward = self._cue_evidence(*sides[::-1], self._links[::-1], self._pairs[::-1])
        by_cues = (forward[self._near, np.arange(len(self._offsets))[::-1]] + backward) / 2
        total = self._by_length + _WEIGHT * by_cues
        return np.where(self._known, _MOST_EVIDENCE * np.tanh(total / _MOST_EVIDENCE), 0)

    def learn(self, source_rows: Ints, target_rows: Ints) -> None:
        """Take these pairs of rows for translations, and link the words that they pair."""
        pairs = np.stack([source_rows, target_rows])
        pairs = pairs[:, (source_rows >= 0) & (source_rows < len(self._near))]
        is_whole = (self._sources.lengths[pairs[0]] > 0) & (self._targets.lengths[pairs[1]] > 0)
        self._pairs = pairs[:, is_whole]
        learnt = _associated(self._sources, self._targets, self._pairs)
        alike = np.setdiff1d(np.flatnonzero(self._is_alike), learnt)
        self._links = np.hstack([learnt, np.tile(alike, (2, 1))])

    def _length_evidence(self) -> Floats:
        sources, targets = self._sources.lengths, self._targets.lengths
        present = sources[sources > 0]
        ratio = np.median(targets[targets > 0]) / np.median(present)

        def likelihood(source: Floats) -> Floats:
            expected = np.maximum(source, 1) * ratio
            spread = np.sqrt(0.01 + 0.7 / expected)  # short sentences vary more
            error = np.log(np.maximum(targets, 1)[:, None] / expected) / spread
            return np.asarray((1 + error**2 / 5) ** -3 / spread)  # Student's t, 5 degrees

        any_source = np.quantile(present, np.linspace(0.01, 0.99, 50))
        by_chance = likelihood(any_source).mean(axis=1, keepdims=True)
        return np.asarray(np.log(0.02 + 0.98 * likelihood(sources[self._near]) / by_chance))

    def _cue_evidence(self, own: _Side, other: _Side, links: Ints, pairs: Ints) -> Floats:
        """Own rows × offsets: whether the other side's row has the cues that this one calls for."""
        size, reach = len(own.lengths), self._offsets[-1]
        link_of = np.full(len(own.counts), -1)
        link_of[links[0]] = links[1]
        is_linked = link_of[own.cues] >= 0
        cues, rows = own.cues[is_linked], own.rows[is_linked]
        wanted = link_of[cues]

        # Every time that a wanted cue stands within reach.
        places = other.cues * size + other.rows
        first = np.searchsorted(places, wanted * size + np.maximum(rows - reach, 0))
        last = np.searchsorted(places, wanted * size + np.minimum(rows + reach + 1, size))
        hits, found = _spread(first, last)
        found_rows = other.rows[found]

        # How often the link holds in the other pairs. A row must not vouch for itself.
        partner = np.full(size, -1)
        partner[pairs[0]] = pairs[1]
        tried = (partner[rows] >= 0).astype(np.float64)
        held = np.bincount(hits, partner[rows[hits]] == found_rows, len(cues))
        by_chance = other.counts[wanted] / (np.count_nonzero(other.lengths) + 1)
        by_spelling = 0.7 * np.minimum(other.counts[wanted] / own.counts[cues], 1)
        prior = np.maximum(by_spelling * ((wanted == cues) & self._is_alike[cues]), by_chance)
        holds = (np.bincount(cues, held)[cues] - held + _PRIOR_ROWS * prior) / (
            np.bincount(cues, tried)[cues] - tried + _PRIOR_ROWS
        )
        holds = np.maximum(np.minimum(holds, 0.95), by_chance)

        # A long sentence has more cues by chance, so chances are turned into rates per length.
        lengths = other.lengths / other.lengths[other.lengths > 0].mean()
        rate = -np.log1p(-by_chance)
        extra = np.log1p(-by_chance) - np.log1p(-holds)  # what being the translation adds to it
        chance_rate = rate[hits] * lengths[found_rows]
        if_found = np.log(np.expm1(-chance_rate - extra[hits]) / np.expm1(-chance_rate))
        cells = rows[hits] * len(self._offsets) + found_rows - rows[hits] + reach
        gained = np.bincount(cells, if_found + extra[hits], size * len(self._offsets))
        return np.asarray(gained.reshape(size, -1) - np.bincount(rows, extra, size)[:, None])


def _spread(first: Ints, last: Ints) -> tuple[Ints, Ints]:
    """For every number in each range, the range's position and the number."""
    sizes = last - first
    owners = np.repeat(np.arange(len(sizes)), sizes)
    return owners, np.arange(len(owners)) + (last - np.cumsum(sizes))[owners]


def _sides(sources: pl.Series, targets: pl.Series) -> tuple[_Side, _Side, NDArray[np.bool_]]:
    """Both sides, and for each cue whether the same spelling suggests the same meaning."""
    texts = pl.concat([sources, targets]).str.to_lowercase()
    tokens = (
        pl.DataFrame({"token": texts.str.extract_all(f"{_PHRASE}|{_TOKEN}")})
        .with_row_index("row")
        .explode("token")
        .drop_nulls()
    )
    ids: dict[str, int] = {}
    id_of = {
        token: ids.setdefault(_cue(token), len(ids)) for token in tokens["token"].unique().sort()
    }
    all_cues = tokens["token"].replace_strict(id_of, return_dtype=pl.Int64).to_numpy()
    all_cues, all_rows = np.divmod(
        pl.Series(all_cues * len(texts) + tokens["row"].to_numpy()).unique().sort().to_numpy(),
        len(texts),
    )

    def side(texts: pl.Series, start: int) -> _Side:
        own = (all_rows >= start) & (all_rows < start + len(texts))
        counts = np.bincount(all_cues[own], minlength=len(ids))
        return _Side(all_cues[own], all_rows[own] - start, counts, letter_lengths(texts))

    is_telling = np.array([len(cue) > 2 or not cue.isalpha() for cue in ids], np.bool_)
    return side(sources, 0), side(targets, len(sources)), is_telling


def _cue(token: str) -> str:
    """Alike for cognates in any alphabet: "photograph" and "фотография" both give "foto"."""
    if token in _QUOTES:
        return '"'
    if len(token) == 1 and token.isalpha():
        return token
    plain = anyascii(token).lower()
    if not token[0].isalpha():
        return plain.lstrip("0") or token
    sounds = plain.replace("ph", "f").replace("x", "ks").translate(_SOUNDS)
    return re.sub(r"(.)\1", r"\1", sounds)[:_STEM] or token


def _associated(sources: _Side, targets: _Side, pairs: Ints) -> Ints:
    """The source cues and target cues that are each other's best match in these pairs of rows."""
    size = len(sources.lengths)
    work = np.bincount(sources.rows, minlength=size)[pairs[0]]
    work = work * np.bincount(targets.rows, minlength=size)[pairs[1]]
    cheapest = np.argsort(work, kind="stable")  # short sentences are also the least ambiguous
    pairs = pairs[:, cheapest[np.cumsum(work[cheapest]) <= _MOST_WORD_PAIRS]]
    total = pairs.shape[1]

    def cues(side: _Side, rows: Ints, name: str) -> pl.DataFrame:
        return (
            pl.DataFrame({"row": rows})
            .with_row_index("pair")
            .join(pl.DataFrame({"row": side.rows, name: side.cues}), on="row")
            .select("pair", name, pl.len().over(name).cast(pl.Float64).alias(f"{name}_rows"))
            .filter(pl.col(f"{name}_rows") > 1)
        )

    def x_log_x(*counts: pl.Expr) -> pl.Expr:
        return pl.sum_horizontal(count * count.clip(1).log() for count in counts)

    both, source, target = pl.col("both"), pl.col("source_rows"), pl.col("target_rows")
    association = 2 * (
        x_log_x(both, source - both, target - both, total - source - target + both)
        - x_log_x(source, total - source, target, total - target)
        + total * np.log(max(total, 1))
    )
    return (
        cues(sources, pairs[0], "source")
        .join(cues(targets, pairs[1], "target"), on="pair")
        .group_by("source", "target")
        .agg(source.first(), target.first(), both=pl.len().cast(pl.Float64))
        .filter(both > 1, both * total > source * target)
        .with_columns(association=association)
        .filter(pl.col("association") > _LEAST_ASSOCIATION)
        .sort(-pl.col("association"), pl.col("source") != pl.col("target"), "source", "target")
        .filter(pl.col("source").is_first_distinct(), pl.col("target").is_first_distinct())
        .select("source", "target")
        .to_numpy()
        .T
    )
