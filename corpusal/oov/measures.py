"""The paper's measures of a system by people's ranks, and agreement between rankers."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from corpusal.oov.mira import UNRANKED, Ranking
from corpusal.oov.records import DISCARDED, Agreement

Ranks = NDArray[np.int64]


def close_up(ranks: Ranks) -> Ranks:
    """Renumber clusters without gaps: 1, 3, 3, 4 becomes 1, 2, 2, 3. Discards stay."""
    return np.where(ranks == DISCARDED, DISCARDED, np.unique(ranks, return_inverse=True)[1] + 1)


def summarise(ranks: Ranks) -> tuple[float, float, float, float]:
    """μ, σ, Best and Acceptance of the ranks that a system's translations got."""
    best, accepted = ranks == 1, ranks != DISCARDED
    return float(ranks.mean()), float(ranks.std()), float(best.mean()), float(accepted.mean())


def signed_rank_p_value(differences: Ranks, sentences: Ranks) -> float:
    """Wilcoxon's test. Two rankers of one sentence are not two observations, so they are pooled."""
    from scipy.stats import wilcoxon

    groups = np.unique(sentences, return_inverse=True)[1]
    means = np.bincount(groups, differences) / np.bincount(groups)
    unequal = means[means != 0]
    return float(wilcoxon(unequal).pvalue) if len(unequal) else 1.0


def agreements(rankings: Sequence[Ranking]) -> list[Agreement]:
    by_sentence = defaultdict(list)
    for ranking in sorted(rankings, key=lambda each: each.ranker):
        by_sentence[ranking.options].append(ranking)
    # For two rankers, (3, 3): how often one said better, tied or worse, and the other what.
    tables: dict[tuple[str, str], Ranks] = defaultdict(lambda: np.zeros((3, 3), np.int64))
    for options, own in by_sentence.items():
        shown = np.unique(options.texts, return_index=True)[1]
        for one, other in combinations(own, 2):
            rows = shown[(one.ranks[shown] != UNRANKED) & (other.ranks[shown] != UNRANKED)]
            first, second = np.meshgrid(rows, rows)
            verdicts = tuple(
                1 + np.sign(each.ranks[first] - each.ranks[second])[first != second]
                for each in (one, other)
            )  # each pair both ways round, so that their order cannot matter
            np.add.at(tables[one.ranker, other.ranker], verdicts, 1)
    return [_agreement(*names, table) for names, table in sorted(tables.items()) if table.any()]


def _agreement(first: str, second: str, table: Ranks) -> Agreement:
    shares = table / table.sum()
    observed, chance = float(shares.trace()), float(shares.sum(axis=0) @ shares.sum(axis=1))
    kappa = (observed - chance) / (1 - chance) if chance < 1 else None
    return Agreement(first, second, int(table.sum()) // 2, observed, kappa)
