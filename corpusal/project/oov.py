"""The API for the out-of-vocabulary expert."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from corpusal.errors import UsageError
from corpusal.oov import stored_rankings
from corpusal.oov.records import (
    Candidate,
    ExpertEvaluation,
    ExpertSimulation,
    ImportedRankings,
    RankingBatch,
    RankingTask,
    Weights,
)
from corpusal.project.base import AnyPath, ProjectBase, layout_or_default
from corpusal.store import LIVE
from corpusal.store.models import find_model, list_models

if TYPE_CHECKING:
    import polars as pl

    from corpusal.engines import Model
    from corpusal.formats import Layout
    from corpusal.oov.expert import Expert
    from corpusal.runtime.executor import Executor


class OovActions(ProjectBase):
    """A word is unknown to the model in use, or to the labeled text while there is no model."""

    def oov_words(self) -> pl.DataFrame:
        """The pool's unknown words, commonest first: `word`, `count` and an `example`."""
        from corpusal.oov.resources import list_unknown_words

        return list_unknown_words(self._database, self._model_in_use())

    def oov_candidates(self, sentence: str, *, translate: bool = False) -> list[Candidate]:
        """Each unknown word itself and its replacements. Only `translate` needs a model."""
        from corpusal.oov.resources import open_proposer

        sentences = _cleaned([sentence])
        if not translate:
            proposer = open_proposer(self._database, self._model_in_use())
            return [
                each for gap in proposer.gaps(sentences)[0] for each in proposer.candidates(gap)
            ]
        with self._expert() as (expert, _):
            options = expert.options(expert.proposer.gaps(sentences)[0])
        return [row for each in options for row in each.rows]

    def oov_sample(
        self,
        *,
        sentences: int = 80,
        purpose: str = "training",
        seed: int = 0,
        cluster: str | None = None,
    ) -> RankingBatch:
        """Draw pool sentences and translations to rank. `purpose="test"` compares the systems."""
        from corpusal.oov.batches import open_batch

        if purpose not in ("training", "test"):
            raise UsageError(f"A batch is for training or for test, not for {purpose!r}.")
        _check_numbers(seed, sentences=sentences)
        with self._expert(cluster=cluster) as (expert, number):
            return open_batch(
                self._database, expert, number, size=sentences, purpose=purpose, seed=seed
            )

    def oov_batches(self) -> list[RankingBatch]:
        with self._database.reading() as db:
            return stored_rankings.list_batches(db)

    def oov_tasks(
        self, batch: int | None = None, *, ranker: str | None = None
    ) -> list[RankingTask]:
        """The sentences of a batch, by default the latest, with the ranks that `ranker` gave."""
        with self._database.reading() as db:
            return stored_rankings.read_tasks(db, batch, ranker)

    def oov_rank(self, ranks: Mapping[int, int | None], *, ranker: str) -> None:
        """Save ranks by translation id: 1 (best) to 4, 5 to discard, or None to take one back."""
        stored_rankings.save_ranks(self._database, ranks, ranker)

    def oov_export(
        self, path: AnyPath, *, batch: int | None = None, ranker: str | None = None
    ) -> Path:
        """Write a batch as a table for ranking elsewhere."""
        from corpusal.oov.exchange import export_batch

        return export_batch(self._database, Path(path).expanduser(), batch, ranker)

    def oov_import(
        self, path: AnyPath, *, ranker: str | None = None, layout: Layout | None = None
    ) -> ImportedRankings:
        """Take the ranks of such a table, matched by id."""
        from corpusal.oov.exchange import import_rankings

        file = Path(path).expanduser()
        return import_rankings(self._database, file, ranker, layout_or_default(layout))

    def oov_train(self, *, cluster: str | None = None) -> Weights:
        """Fit the expert's weights to the rankings and the model in use."""
        from corpusal.oov.weights import train

        with self._frozen_model(cluster=cluster) as frozen:
            return train(self._database, *frozen)

    def oov_weights(self) -> list[Weights]:
        """Each round's, a simulation's before people's. The last are in use."""
        with self._database.reading() as db:
            return stored_rankings.list_weights(db)

    def oov_evaluate(self, *, cluster: str | None = None) -> ExpertEvaluation:
        """Compare the expert with the baselines by people's rankings."""
        from corpusal.oov.evaluation import evaluate
        from corpusal.oov.weights import metric_tuned, read_rankings
        from corpusal.runtime.install import require

        require("oov", "The out-of-vocabulary expert")
        with self._frozen_model(cluster=cluster) as frozen:
            rankings = read_rankings(self._database, *frozen)
        return evaluate(rankings["training"], rankings["test"], metric_tuned(self._database))

    def oov_simulate(
        self,
        *,
        rounds: int = 6,
        sentences: int = 80,
        test: int = 500,
        seed: int = 0,
        cluster: str | None = None,
    ) -> ExpertSimulation:
        """Tune on `rounds` batches and test on `test` sentences, with references as the ranker."""
        from corpusal.oov.simulation import simulate_project

        _check_numbers(seed, rounds=rounds, sentences=sentences, test=test)
        with self._expert(cluster=cluster) as (expert, number):
            return simulate_project(
                self._database, expert, number, rounds=rounds, size=sentences, test=test, seed=seed
            )

    def oov_translate(
        self,
        sources: Iterable[str],
        *,
        identity: bool = True,
        model: int | None = None,
        cluster: str | None = None,
    ) -> list[str]:
        """As `translate`, but with the expert. `identity=False` never keeps a replaceable word."""
        from corpusal.models.live import translate_lines
        from corpusal.oov.options import as_vector
        from corpusal.oov.weights import weights_in_use

        if isinstance(sources, str):
            raise UsageError("Give a list of sentences, not one string.")
        lines = list(sources)
        with self._expert(model, cluster) as (expert, number):
            weights = weights_in_use(self._database, number)
            if weights is None:
                raise UsageError(
                    "The expert has no weights yet. Rank a batch from `corpusal oov sample` and run"
                    " `corpusal oov train`, or learn from references with `corpusal oov simulate`."
                )
            # All the lines go to the model as they would without the expert, in the same batches.
            baseline = translate_lines(expert.model, lines, expert.executor)
            cleaned = _cleaned(lines)
            distinct = list(dict.fromkeys(cleaned))
            changed = expert.translate(distinct, as_vector(weights), identity=identity)
        return [changed.get(source, line) for source, line in zip(cleaned, baseline, strict=True)]

    def _model_in_use(self) -> int | None:
        with self._database.reading() as db:
            return next((info.model for info in list_models(db) if info.in_use), None)

    @contextmanager
    def _frozen_model(
        self, number: int | None = None, cluster: str | None = None
    ) -> Iterator[tuple[Model, int, Executor]]:
        from corpusal.models.live import open_stored
        from corpusal.oov.resources import check_model
        from corpusal.runtime.executors import open_executor

        with self._database.reading() as db:
            info = find_model(db, number)
        if info.experiment != LIVE:
            raise UsageError(f"The expert works with live's models, not with {info.experiment}'s.")
        model = open_stored(self._database, info.model)
        check_model(self._database, model)
        with open_executor(cluster) as executor:
            yield model, info.model, executor

    @contextmanager
    def _expert(
        self, number: int | None = None, cluster: str | None = None
    ) -> Iterator[tuple[Expert, int]]:
        from corpusal.oov.expert import Expert
        from corpusal.oov.resources import expert_settings, open_proposer

        with self._frozen_model(number, cluster) as (model, number, executor):
            proposer = open_proposer(self._database, number)
            yield Expert(proposer, model, executor, expert_settings(self._database)), number


def _cleaned(sources: Sequence[str]) -> list[str]:
    import polars as pl

    from corpusal.text.cleaning import clean_sources

    return clean_sources(pl.Series(sources, dtype=pl.String)).fill_null("").to_list()


def _check_numbers(seed: int, **counts: int) -> None:
    from corpusal.models.live import check_seed

    check_seed(seed)
    for name, count in counts.items():
        if count < 1:
            raise UsageError(f"{name} must be at least 1, not {count}.")
