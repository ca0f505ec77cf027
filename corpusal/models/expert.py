"""The out-of-vocabulary expert's actions, each joined to the project's model."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

import polars as pl

from corpusal.engines import Model
from corpusal.errors import UsageError
from corpusal.models.live import check_seed
from corpusal.models.translating import as_lines, translate_lines
from corpusal.oov import batches, evaluation, simulation, weights
from corpusal.oov.expert import Expert
from corpusal.oov.options import as_vector
from corpusal.oov.records import (
    Candidate,
    ExpertEvaluation,
    ExpertSimulation,
    RankingBatch,
    Weights,
)
from corpusal.oov.resources import check_model, expert_settings, list_unknown_words, open_proposer
from corpusal.runtime.executor import Executor
from corpusal.runtime.install import require
from corpusal.runtime.local_or_cluster import Cluster, open_executor
from corpusal.selection.stored_models import open_stored
from corpusal.store import LIVE, Database
from corpusal.store.models import find_model, list_models
from corpusal.text.cleaning import clean_sources


def unknown_words(database: Database) -> pl.DataFrame:
    return list_unknown_words(database, _model_in_use(database))


def candidates(database: Database, sentence: str, *, translate: bool) -> list[Candidate]:
    sentences = _cleaned([sentence])
    if not translate:
        proposer = open_proposer(database, _model_in_use(database))
        return [each for gap in proposer.gaps(sentences)[0] for each in proposer.candidates(gap)]
    with _expert(database) as (expert, _):
        options = expert.options(expert.proposer.gaps(sentences)[0])
    return [row for each in options for row in each.rows]


def sample(
    database: Database, sentences: int, purpose: str, seed: int, cluster: Cluster
) -> RankingBatch:
    if purpose not in ("training", "test"):
        raise UsageError(f"A batch is for training or for test, not for {purpose!r}.")
    _check_numbers(seed, sentences=sentences)
    with _expert(database, cluster=cluster) as (expert, number):
        return batches.open_batch(
            database, expert, number, size=sentences, purpose=purpose, seed=seed
        )


def train(database: Database, cluster: Cluster) -> Weights:
    with _live_model(database, cluster=cluster) as opened:
        return weights.train(database, *opened)


def evaluate(database: Database, cluster: Cluster) -> ExpertEvaluation:
    require("oov", "The out-of-vocabulary expert")
    with _live_model(database, cluster=cluster) as opened:
        rankings = weights.read_rankings(database, *opened)
    return evaluation.evaluate(
        rankings["training"], rankings["test"], weights.metric_tuned(database)
    )


def simulate(
    database: Database, rounds: int, sentences: int, test: int, seed: int, cluster: Cluster
) -> ExpertSimulation:
    _check_numbers(seed, rounds=rounds, sentences=sentences, test=test)
    with _expert(database, cluster=cluster) as (expert, number):
        return simulation.simulate_project(
            database, expert, number, rounds=rounds, size=sentences, test=test, seed=seed
        )


def translate(
    database: Database, sources: Iterable[str], identity: bool, model: int | None, cluster: Cluster
) -> list[str]:
    lines = as_lines(sources)
    with _expert(database, model, cluster) as (expert, number):
        learned = weights.weights_in_use(database, number)
        if learned is None:
            raise UsageError(
                "The expert has no weights yet. Rank a batch from `corpusal oov sample` and run"
                " `corpusal oov train`, or learn from references with `corpusal oov simulate`."
            )
        # All the lines go to the model as they would without the expert, in the same batches.
        baseline = translate_lines(expert.model, lines, expert.executor)
        cleaned = _cleaned(lines)
        distinct = list(dict.fromkeys(cleaned))
        changed = expert.translate(distinct, as_vector(learned), identity=identity)
    return [changed.get(source, line) for source, line in zip(cleaned, baseline, strict=True)]


def _model_in_use(database: Database) -> int | None:
    with database.reading() as db:
        return next((info.model for info in list_models(db) if info.in_use), None)


@contextmanager
def _live_model(
    database: Database, number: int | None = None, cluster: Cluster = None
) -> Iterator[tuple[Model, int, Executor]]:
    with database.reading() as db:
        info = find_model(db, number)
    if info.experiment != LIVE:
        raise UsageError(f"The expert works with live's models, not with {info.experiment}'s.")
    model = open_stored(database, info.model)
    check_model(database, model)
    with open_executor(cluster) as executor:
        yield model, info.model, executor


@contextmanager
def _expert(
    database: Database, number: int | None = None, cluster: Cluster = None
) -> Iterator[tuple[Expert, int]]:
    with _live_model(database, number, cluster) as (model, number, executor):
        proposer = open_proposer(database, number)
        yield Expert(proposer, model, executor, expert_settings(database)), number


def _cleaned(sources: Sequence[str]) -> list[str]:
    return clean_sources(pl.Series(sources, dtype=pl.String)).fill_null("").to_list()


def _check_numbers(seed: int, **counts: int) -> None:
    check_seed(seed)
    for name, count in counts.items():
        if count < 1:
            raise UsageError(f"{name} must be at least 1, not {count}.")
