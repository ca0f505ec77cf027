"""The systems that are compared: the expert, its ablations and rounds, and the baselines.

Each picks the top row by a fixed order, so removing other rows does not change its pick. A test
batch therefore needs to store only the rows that some system picked.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from zlib import crc32

import numpy as np

from corpusal.oov.mira import Ranking, fit
from corpusal.oov.options import UNTRAINED, Floats, Options
from corpusal.oov.records import FEATURES

System = Callable[[Options], int]
Name = tuple[str, str]  # the group, and the system within it

NO_REPLACEMENT: Name = ("system", "no replacement")
PARAPHRASES: Name = ("system", "paraphrases")
EXPERT: Name = ("system", "expert")

_MIN_CONTEXT_SCORE = 1e-3  # a cosine can be negative, and a product needs a positive score


def no_replacement(options: Options) -> int:
    return options.best(options.kept)


def random_replacement(options: Options) -> int:
    hashes = [crc32(row.rewritten.encode()) for row in options.rows]
    return options.best(options.replaced, np.array(hashes, np.float64))


def mirkin_by_model(options: Options) -> int:
    """Mirkin et al. (2009): synonyms, or hypernyms if there is none, by the model's score."""
    return options.best(options.replaced, -options.column("hypernym"))


def mirkin_by_context(options: Options) -> int:
    """The same, by the product of the model's probability and the context score."""
    product = options.column("score") + np.log(
        np.maximum(options.column("csim"), _MIN_CONTEXT_SCORE)
    )
    return options.best(options.replaced, -options.column("hypernym"), product)


def paraphrases(options: Options) -> int:
    return options.best(options.paraphrase)


def line_up(
    rankings: Sequence[Ranking], batches: Iterable[int], metric_tuned: Floats | None = None
) -> dict[Name, System]:
    """All the systems. Those that learn do so from `rankings`, with a round for each batch."""
    weights = fit(rankings)
    systems: dict[Name, System] = {
        NO_REPLACEMENT: no_replacement,
        ("system", "random replacement"): random_replacement,
        PARAPHRASES: paraphrases,
        ("system", "Mirkin, by model"): mirkin_by_model,
        ("system", "Mirkin, by model and context"): mirkin_by_context,
    }
    if metric_tuned is not None:
        systems["system", "expert tuned on chrF"] = _expert(metric_tuned)
    systems[EXPERT] = _expert(weights)
    systems["system", "expert, identity blocked"] = _expert(weights, identity=False)
    for feature in FEATURES:
        systems["ablation", f"without {feature}"] = _expert(fit(rankings, without=[feature]))
    systems["round", "untrained"] = _expert(UNTRAINED)
    for batch in batches:
        so_far = [each for each in rankings if each.batch <= batch]
        systems["round", f"after batch {batch}"] = _expert(fit(so_far))
    return systems


def _expert(weights: Floats, identity: bool = True) -> System:
    return partial(Options.decide, weights=weights, identity=identity)
