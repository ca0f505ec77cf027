"""Finds runs of returned rows that each hold a neighbour's translation.

A hidden Markov model walks down the file. A row's state is the offset of the source that its
target translates. Two more states are for none nearby: "stray" for the few rows that a shift leaves
over at one end, and "scrambled" for a shift beyond `_REACH` rows, or a column sorted on its own.
"""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from corpusal.checks.pairing import Pairing

_REACH = 6
_OFFSETS = np.arange(-_REACH, _REACH + 1)
_IN_PLACE, _STRAY, _SCRAMBLED = _REACH, len(_OFFSETS), len(_OFFSETS) + 1  # states
_UNRELATED_EVIDENCE = (-0.5, -0.2)  # for the last two, so that rows which say little stay in place
_HELD_FROM = 0.35  # the chance that a row is out of place: a look costs less than a wrong pair
_SURE_FROM = 0.9  # some row of a run must reach this
_SHORTEST_RUN = 2


def find_shifted_runs(
    sources: pl.Series, targets: pl.Series, source_language: str, target_language: str
) -> list[range]:
    """The runs of rows whose targets belong to other rows, as positions.

    Rows are in the order of the file, and a missing text is null. All that is known of the two
    languages is learnt from the rows.
    """
    has_texts = (sources.str.strip_chars() != "") & (targets.str.strip_chars() != "")
    answered = np.flatnonzero(has_texts.fill_null(False).to_numpy())
    if len(answered) < _SHORTEST_RUN:
        return []
    pairing = Pairing(sources, targets, _OFFSETS)
    chances = _state_chances(pairing.evidence())
    # Words are learnt from the pairs as first found, so a file that is all shifted teaches too.
    rows = np.flatnonzero(chances[:, :_STRAY].max(axis=1) > 0.5)
    pairing.learn(rows + _OFFSETS[chances[rows, :_STRAY].argmax(axis=1)], rows)
    misplaced = 1 - _state_chances(pairing.evidence())[answered, _IN_PLACE]
    edges = np.flatnonzero(np.diff(misplaced > _HELD_FROM, prepend=False, append=False))
    return [
        range(answered[start], answered[stop - 1] + 1)
        for start, stop in edges.reshape(-1, 2)
        if stop - start >= _SHORTEST_RUN and misplaced[start:stop].max() > _SURE_FROM
    ]


def _transitions() -> NDArray[np.float64]:
    """From each state (row) to each (column)."""
    by_size = np.append(
        1 / np.maximum(np.abs(_OFFSETS), 1) ** 2, [0, 0]
    )  # most shifts are by one row
    by_size[_IN_PLACE] = 0
    moves = np.tile(by_size * 1e-3, (len(by_size), 1))
    moves[:, _IN_PLACE], moves[:, _STRAY] = 0.02, 0.02
    moves[_IN_PLACE] = by_size * 4e-4
    moves[_IN_PLACE, _STRAY] = 3e-4
    moves[_STRAY] = by_size * 0.05
    moves[_STRAY, _IN_PLACE] = 0.15
    moves[_SCRAMBLED] = 0
    moves[_SCRAMBLED, _IN_PLACE], moves[_IN_PLACE, _SCRAMBLED] = 1e-3, 1e-6
    np.fill_diagonal(moves, 0)
    np.fill_diagonal(moves, 1 - moves.sum(axis=1))
    return moves


def _state_chances(evidence: NDArray[np.float64]) -> NDArray[np.float64]:
    """The forward-backward algorithm: rows × offsets of log odds in, rows × states out."""
    odds = np.exp(np.column_stack([evidence, np.tile(_UNRELATED_EVIDENCE, (len(evidence), 1))]))
    moves = _transitions()
    chances = np.empty(odds.shape, np.float64)
    belief = moves[_IN_PLACE]
    for row, row_odds in enumerate(odds):
        belief = belief * row_odds
        chances[row] = belief = belief / belief.sum()
        belief = belief @ moves
    later = np.ones(len(moves))
    for row in reversed(range(len(odds))):
        chances[row] *= later
        later = moves @ (later * odds[row])
        later /= later.sum()
    chances /= chances.sum(axis=1, keepdims=True)
    return chances
