"""BEER 2.0 with its default model, without Java.

BEER is by Miloš Stanojević and Khalil Sima'an: "Fitting Sentence Level Translation Evaluation with
Many Dense Features", EMNLP 2014. The weights below are theirs, from `models/default/` of
github.com/stanojevic/beer, under the Apache License 2.0 (see LICENSE).

The weights were trained on what that program measures, so its oddities are kept and marked. One is
not kept: it divides the sum of N sentence scores by N + 1, where this gives the mean.
"""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from corpusal.metrics.base import Floats, Metric, References

# For each bag: the weights of min(P, R), max(P, R), their harmonic mean and their geometric mean.
_BAG_WEIGHTS = {
    "C1": (0.1453012787604123, 0, 0.08861262840679592, 0.08071032085363784),
    "C2": (0.1963900843116995, 0.06515868202839548, 0.1457506057170697, 0.1383432728191938),
    "C3": (0.2288091014521096, 0.1136062574211859, 0.1850358136947743, 0.1782195954599223),
    "C4": (0.2132309870368653, 0.1036528693342176, 0.1720805840081217, 0.1653847284409279),
    "C5": (0.1860579652408249, 0.08062119074995505, 0.1464673678251906, 0.1400450423822087),
    "C6": (0.1503807664898314, 0.04926482573995186, 0.1122103662117159, 0.1061570210731680),
    "W1": (0.06807458263090639, 0.05380997585103303, 0.06354981067307003, 0.06228233096985503),
    "W2": (
        0.004609292880241330,
        -0.01121946032441008,
        -0.001774526363490596,
        -0.002526741780956323,
    ),
    "W3": (
        0.003335563919629424,
        -0.01198652490337620,
        -0.002977353219855405,
        -0.003639129150936202,
    ),
    "W4": (0.03380028335248807, 0.02031454216657496, 0.02814558652025983, 0.02760736375590271),
    "S1": (0.03410560722687306, 0.002957890345543543, 0.02232057366987459, 0.02047663314700889),
    "S2": (0.04512868658179872, 0.0004864451491409100, 0.03053557826072926, 0.02694907525040777),
    "S3": (0.05115885400335407, 0.001332583028179822, 0.03522813424695521, 0.03106090665878986),
    "S4": (0.05144138930242565, -0.003651911910241825, 0.03401907034863563, 0.02932655167577753),
    "Sall": (0.08696468673168692, 0.03996031610474091, 0.07509123044970270, 0.06980953322351235),
}
_CHARACTER_IMBALANCE_WEIGHT = -0.1000152811921732 / 2.25
_WORD_IMBALANCE_WEIGHT = 0.003628603438301872 / 3.666666666666667
_IMBALANCE_IF_EMPTY = 100_000
_INTERCEPT, _SLOPE = 8.580459341342790, 20.51272094172102

_SEPARATOR = "-" * 7  # pieces are compared as strings, so ("a-", "b") equals ("a", "-b")
_ASTRAL = re.compile("[\U00010000-\U0010ffff]")


class Beer(Metric):
    name = "beer"
    slow = True

    def statistics(self, hypotheses: Sequence[str], references: References) -> Floats:
        rows = [
            (max(sentence_beer(hypothesis, each) for each in alternatives if each is not None), 1)
            for hypothesis, *alternatives in zip(hypotheses, *references, strict=True)
        ]
        return np.array(rows, dtype=np.float64)

    def value(self, total: Floats) -> float:
        return float(100 * total[0] / total[1])

    def signature(self, references: int) -> str:
        count = "var" if references < 0 else references
        return f"nrefs:{count}|model:default|total:mean|version:2.0"


def sentence_beer(hypothesis: str, reference: str) -> float:
    """From 0 to 1. A perfect match scores 0.949, and less if it is very short."""
    ours, theirs = _tokens(hypothesis), _tokens(reference)
    raw = _CHARACTER_IMBALANCE_WEIGHT * _imbalance(len(" ".join(ours)), len(" ".join(theirs)))
    raw += _WORD_IMBALANCE_WEIGHT * _imbalance(len(ours), len(theirs))
    for weights, one, other in zip(_BAG_WEIGHTS.values(), _bags(ours), _bags(theirs), strict=True):
        overlap = sum(min(one[piece], other[piece]) for piece in one.keys() & other.keys())
        if overlap:
            low, high = sorted((overlap / one.total(), overlap / other.total()))
            features = (low, high, 2 * low * high / (low + high), math.sqrt(low * high))
            raw += sum(weight * feature for weight, feature in zip(weights, features, strict=True))
    return min(max((_INTERCEPT + _SLOPE * raw) / 100, 0.0), 1.0)


def _tokens(line: str) -> list[str]:
    """As Java splits: in UTF-16 units, keeping an empty token first but none last."""
    tokens = re.split(" +", _ASTRAL.sub(_surrogates, line))
    while line and tokens and not tokens[-1]:
        tokens.pop()
    return tokens


def _surrogates(match: re.Match[str]) -> str:
    high, low = divmod(ord(match[0]) - 0x10000, 0x400)
    return chr(0xD800 + high) + chr(0xDC00 + low)


def _imbalance(one: int, other: int) -> float:
    return max(one, other) / min(one, other) - 1 if one and other else _IMBALANCE_IF_EMPTY


def _bags(tokens: list[str]) -> Iterator[Counter[str]]:
    """The fifteen bags, in the order of their weights. Each is valid until the next is taken."""
    text = " ".join(tokens)
    for k in range(1, 7):  # the pieces of Ck have k - 1 characters
        yield Counter([text[i : i + k - 1] for i in range(len(text) - k + 1)])

    prefixed = [_SEPARATOR + token for token in tokens]
    for n in range(1, 5):
        runs = ["".join(prefixed[i : i + n]) for i in range(len(tokens) - n + 1)]
        opening = "<S>" + "".join(prefixed[:n])
        closing = "".join(token + _SEPARATOR for token in tokens[-n:]) + "</S>"
        yield Counter([*runs, opening, closing])

    pairs: Counter[str] = Counter()
    for distances in ((1, 2), (3,), (4,), (5,), range(6, len(tokens))):
        for distance in distances:
            pairs.update(map(str.__add__, tokens, prefixed[distance:]))
        yield pairs
