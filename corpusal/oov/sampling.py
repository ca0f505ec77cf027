"""Active sampling: the dozen or so translations of a sentence that people are asked to rank."""

import numpy as np

from corpusal.oov.options import Floats, Options

_DRAWN, _OTHERS = 8, 4


def sample(options: Options, weights: Floats, random: np.random.Generator) -> list[int]:
    """At most 17 rows with distinct translations, the best under `weights` first."""
    scores = options.scores(weights)
    # Sorting by score plus Gumbel noise draws by the probabilities exp(score), without replacement.
    order = np.argsort(-(scores + random.gumbel(size=len(scores))), kind="stable")
    draws = [int(row) for row in order if not options.paraphrase[row]]
    chosen: dict[str, int] = {}

    def add(row: int) -> None:
        chosen.setdefault(options.texts[row], row)

    add(options.decide(weights))
    used = {options.rows[options.decide(weights)].replacement}
    for row in draws:
        if options.rows[row].replacement not in used and len(used) < _DRAWN:
            used.add(options.rows[row].replacement)
            add(row)
    wanted = len(chosen) + _OTHERS
    for row in draws:
        if options.rows[row].replacement in used and len(chosen) < wanted:
            add(row)

    add(options.best(options.replaced, -options.column("infoloss"), scores))
    best_in_context = options.best(options.replaced, options.column("csim"), scores)
    add(best_in_context)
    others = np.array(
        [row.replacement != options.rows[best_in_context].replacement for row in options.rows]
    )
    add(options.best(options.replaced & others, options.column("csim"), scores))
    add(options.best(options.replaced, options.column("dsim"), scores))
    add(options.best(options.kept))
    return list(chosen.values())
