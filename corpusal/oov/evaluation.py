"""Comparing the expert with its baselines by people's rankings."""

from collections.abc import Sequence

import numpy as np

from corpusal.errors import UsageError
from corpusal.oov import measures
from corpusal.oov.mira import UNRANKED, Ranking
from corpusal.oov.options import Floats
from corpusal.oov.records import ExpertEvaluation, Standing
from corpusal.oov.systems import NO_REPLACEMENT, PARAPHRASES, Name, line_up
from corpusal.runtime.progress import note, task

_FOLDS = 5


def evaluate(
    training: Sequence[Ranking], test: Sequence[Ranking], metric_tuned: Floats | None = None
) -> ExpertEvaluation:
    """Score each system on `test`, or else on folds of `training` that share no unknown word."""
    held_out = _complete(test)
    judged = held_out or _complete(training)
    if not judged:
        raise UsageError(
            "No sentence has had all its translations ranked yet. Rank some in `corpusal tui`, or"
            " with `corpusal oov export` and `corpusal oov import`."
        )
    if skipped := len(test if held_out else [*training, *test]) - len(judged):
        note(f"Rankings left out because they are unfinished: {skipped:,}.")
    words = sorted({each.options.word for each in judged})
    folds = [set(words)] if held_out else [set(words[at::_FOLDS]) for at in range(_FOLDS)]
    rounds = sorted({each.batch for each in training})

    ranks: dict[Name, list[int]] = {}
    sentences: list[int] = []
    with task("Comparing the systems", len(folds), "folds") as work:
        for fold in filter(None, folds):
            unseen = [each for each in training if each.options.word not in fold]
            systems = line_up(unseen, rounds, metric_tuned)
            for ranking in (each for each in judged if each.options.word in fold):
                clusters = measures.close_up(ranking.ranks)
                sentences.append(id(ranking.options))
                for name, system in systems.items():
                    ranks.setdefault(name, []).append(int(clusters[system(ranking.options)]))
            work.advance()
    if not held_out:  # only test batches show its translations
        del ranks[PARAPHRASES]

    standings = []
    for name, own in ranks.items():
        differences = np.subtract(own, ranks[NO_REPLACEMENT])
        p_value = measures.signed_rank_p_value(differences, np.array(sentences))
        standings.append(Standing(*name, *measures.summarise(np.array(own)), p_value))
    agreements = tuple(measures.agreements([*training, *test]))
    return ExpertEvaluation(
        bool(held_out), len(set(sentences)), len(judged), tuple(standings), agreements
    )


def _complete(rankings: Sequence[Ranking]) -> list[Ranking]:
    return [each for each in rankings if UNRANKED not in each.ranks]
