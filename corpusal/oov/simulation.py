"""The paper's experiment with references in place of people: sentence chrF does the ranking."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from corpusal.errors import UsageError
from corpusal.metrics import Score
from corpusal.metrics.bootstrap import resample
from corpusal.metrics.sacre import Chrf
from corpusal.metrics.scoring import Measurement
from corpusal.oov import measures, stored_rankings
from corpusal.oov.batches import MAX_SEARCHED
from corpusal.oov.candidates import UnknownWord
from corpusal.oov.expert import Expert
from corpusal.oov.mira import Ranking, count_pairs, fit
from corpusal.oov.options import UNTRAINED, Floats, Options
from corpusal.oov.records import DISCARDED, FEATURES, ExpertSimulation, SimulatedStanding, Weights
from corpusal.oov.sampling import sample
from corpusal.oov.systems import EXPERT, NO_REPLACEMENT, Name, line_up
from corpusal.runtime.progress import task
from corpusal.store import Database, read_sql

ORACLE: Name = ("system", "oracle")

_CLUSTER_WIDTH = 2.0  # chrF points
_BLOCK = 2_000
_CHRF = Chrf("")  # it is the same for every language


@dataclass(frozen=True, eq=False)
class Example:
    options: Options
    reference: str

    @cached_property
    def statistics(self) -> dict[str, Floats]:
        texts = list(dict.fromkeys(self.options.texts))
        rows = _CHRF.statistics(texts, [[self.reference] * len(texts)])
        return dict(zip(texts, rows.astype(np.float64), strict=True))

    def chrf(self, texts: Sequence[str]) -> Floats:
        return np.array([_CHRF.value(self.statistics[text]) for text in texts])


def simulated_ranks(chrf: Floats) -> measures.Ranks:
    """A cluster for every two points below the best. What lies past the fourth is discarded."""
    bands = 1 + ((chrf.max() - chrf) // _CLUSTER_WIDTH).astype(np.int64)
    return measures.close_up(np.minimum(bands, DISCARDED))


def simulate_project(
    database: Database, expert: Expert, model: int, *, rounds: int, size: int, test: int, seed: int
) -> ExpertSimulation:
    """Simulate on the project's references, and store the weights in place of the last run's."""
    with database.reading() as db:
        referenced = db.frame(read_sql("oov/referenced"), seed=seed, most=MAX_SEARCHED)
    sides = find_examples(expert, referenced, tuning=rounds * size, test=test)
    result = simulate(*sides, batch_size=size, seed=seed, model=model)
    with database.writing() as db:
        db.run("DELETE FROM private.oov_weights WHERE simulated")
        stored_rankings.add_weights(db, result.weights)
    return result


def find_examples(
    expert: Expert, referenced: pl.DataFrame, *, tuning: int, test: int
) -> tuple[list[Example], list[Example]]:
    """At most so many sentences to tune and to test on. No unknown word is on both sides.

    `referenced` has `source`, `reference` and `test`, with the test sets' sentences first. Those
    are never tuned on; where they are too few, the others are shared out.
    """
    sides: tuple[list[tuple[UnknownWord, str]], ...] = ([], [])
    tested: dict[str, bool] = {}
    for block in referenced.iter_slices(_BLOCK):
        found = expert.replaceable(block["source"].to_list())
        for gaps, reference, in_test_set in zip(
            found, block["reference"], block["test"], strict=True
        ):
            if len(gaps) == 1:
                is_short = len(sides[1]) < min(test, len(sides[0])) or len(sides[0]) == tuning
                side = tested.setdefault(gaps[0].word, in_test_set or is_short)
                if len(sides[side]) < (tuning, test)[side]:
                    sides[side].append((gaps[0], reference))
        if (len(sides[0]), len(sides[1])) == (tuning, test):
            break
    if not all(sides):
        raise UsageError(
            "Too few sentences have both a reference and one unknown word with a candidate:"
            f" {len(sides[0]):,} to tune on, and {len(sides[1]):,} to test on. Add some with"
            " `corpusal add pool SOURCE TARGET` or `corpusal add dev`."
        )

    def examples(side: list[tuple[UnknownWord, str]], paraphrases: bool) -> list[Example]:
        gaps, references = zip(*side, strict=True)
        return list(map(Example, expert.options(gaps, paraphrases=paraphrases), references))

    return examples(sides[0], False), examples(sides[1], True)


def simulate(
    tuning: Sequence[Example], test: Sequence[Example], *, batch_size: int, seed: int, model: int
) -> ExpertSimulation:
    random = np.random.default_rng(seed)
    rankings: list[Ranking] = []
    rounds: list[Weights] = []
    weights = UNTRAINED
    for batch, start in enumerate(range(0, len(tuning), batch_size), 1):
        for example in tuning[start : start + batch_size]:
            shown = example.options.translated_as(sample(example.options, weights, random))
            rankings.append(Ranking(shown, simulated_ranks(example.chrf(shown.texts)), batch))
        weights = fit(rankings)
        values = dict(zip(FEATURES, weights.tolist(), strict=True))
        rounds.append(Weights(batch, model, True, len(rankings), count_pairs(rankings), values))

    systems = line_up(rankings, range(1, len(rounds) + 1))
    outputs: dict[Name, list[str]] = {name: [] for name in (*systems, ORACLE)}
    ranks = []
    with task("Comparing the systems", len(test), "sentences") as work:
        for example in test:
            options = example.options
            rows = [system(options) for system in systems.values()]
            rows.append(options.best(~options.paraphrase, example.chrf(options.texts)))
            texts = [options.texts[row] for row in rows]
            for own, text in zip(outputs.values(), texts, strict=True):
                own.append(text)
            ranks.append(simulated_ranks(example.chrf(texts)))
            work.advance()

    scores = _score(outputs, test)
    standings = [
        SimulatedStanding(*name, scores[name], *measures.summarise(own)[:3])
        for name, own in zip(outputs, np.array(ranks).T, strict=True)
    ]
    standings.sort(key=lambda each: each.group != "system")
    gain, gap = (scores[name].value - scores[NO_REPLACEMENT].value for name in (EXPERT, ORACLE))
    closed = gain / gap if gap > 0 else None
    return ExpertSimulation(len(tuning), len(test), closed, tuple(standings), tuple(rounds))


def _score(outputs: dict[Name, list[str]], test: Sequence[Example]) -> dict[Name, Score]:
    measured = {}
    for name, texts in outputs.items():
        rows = np.array([each.statistics[text] for each, text in zip(test, texts, strict=True)])
        value = _CHRF.value(rows.sum(axis=0))
        measured[name] = Measurement(value, resample(_CHRF.value, rows), _CHRF.signature(1))
    return {name: each.score(measured[NO_REPLACEMENT]) for name, each in measured.items()}
