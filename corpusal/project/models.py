"""The API for the project's engine and its models."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from corpusal.errors import UsageError
from corpusal.models.records import Evaluation, Round
from corpusal.project.base import AnyPath
from corpusal.project.selecting import SelectionActions
from corpusal.settings import Amount
from corpusal.store import LIVE
from corpusal.store.models import ModelInfo, find_model, list_models

if TYPE_CHECKING:
    from corpusal.runtime.executor import Executor


class ModelActions(SelectionActions):
    """Where a model's number may be left out, it is the one in use.

    `cluster` is the address of a Dask scheduler to work on, in place of this machine.
    """

    def train(
        self,
        *,
        preset: str | None = None,
        seed: int = 1,
        reverse: bool = False,
        base: bool = False,
        cluster: str | None = None,
    ) -> ModelInfo:
        """Train on the labeled pairs, or go on with an interrupted training, and use the model.

        `reverse` also trains the way back, for `rttl`. `base` takes a pretrained model as it is.
        """
        from corpusal.models.cache import project_engine
        from corpusal.models.live import train_live

        engine = project_engine(self._database, preset)
        with open_workers(cluster) as executor:
            return train_live(
                self._database, engine, executor, seed=seed, reverse=reverse, base=base
            )

    def evaluate(
        self,
        model: int | None = None,
        *,
        experiment: str | None = None,
        test_sets: Sequence[str] | None = None,
        baseline: int | None = None,
        cluster: str | None = None,
    ) -> list[Evaluation]:
        """Score one model, or every model of an `experiment` (`live`, a simulation or an arm).

        `test_sets` may name dev sets too; the default is every test set. With a `baseline` model,
        each score has the p-value of its difference from that model's.
        """
        from corpusal.models.evaluation import evaluate, require_test_sets

        if model is not None and experiment is not None:
            raise UsageError("Evaluate either one model or all of an experiment's.")
        with self._database.reading() as db:
            sets = require_test_sets(db, as_list(test_sets))
            models = list_models(db, experiment) if experiment else [find_model(db, model)]
            rival = None if baseline is None else find_model(db, baseline)
        if not models:
            raise UsageError(f"{experiment} has no models. See `corpusal model list --all`.")
        with open_workers(cluster) as executor:
            return evaluate(self._database, models, sets, executor, rival)

    def evaluate_hypotheses(
        self,
        path: AnyPath,
        *,
        test_set: str | None = None,
        system: str = "outside",
        baseline: int | None = None,
    ) -> Evaluation:
        """Score a test set's translations made elsewhere, as a point on the curve of `system`."""
        from corpusal.models.evaluation import evaluate_file, require_test_sets

        with self._database.reading() as db:
            sets = require_test_sets(db, None if test_set is None else [test_set])
            rival = None if baseline is None else find_model(db, baseline)
        if len(sets) > 1:
            names = ", ".join(each.name for each in sets)
            raise UsageError(f"Say with --test-set which set the file translates: {names}.")
        file = Path(path).expanduser()
        with open_workers(None) as executor:
            return evaluate_file(self._database, file, sets[0], system, executor, rival)

    def translate(
        self, sources: Iterable[str], *, model: int | None = None, cluster: str | None = None
    ) -> list[str]:
        from corpusal.models.live import open_stored, translate_lines

        if isinstance(sources, str):
            raise UsageError("Give a list of sentences, not one string.")
        translator = open_stored(self._database, model)
        with open_workers(cluster) as executor:
            return translate_lines(translator, sources, executor)

    def models(self, *, experiment: str | None = LIVE) -> list[ModelInfo]:
        """The models of `live`, of a simulation or of an arm; with None, of all."""
        with self._database.reading() as db:
            return list_models(db, experiment)

    def use_model(self, model: int) -> ModelInfo:
        """Translate and select with this model, until another is trained."""
        from corpusal.models.live import use_model

        return use_model(self._database, model)

    def export_model(
        self, folder: AnyPath, *, model: int | None = None, reverse: bool = False
    ) -> Path:
        """Copy a model, or its reverse, to where its toolkit can use it without corpusal."""
        from corpusal.engines import export_model
        from corpusal.models.live import open_stored

        destination = Path(folder).expanduser()
        export_model(open_stored(self._database, model, reverse=reverse), destination)
        return destination

    def iterate(
        self,
        strategy: str | None = None,
        *,
        words: int | None = None,
        sentences: int | None = None,
        money: Amount | None = None,
        options: Mapping[str, Any] | None = None,
        seed: int = 0,
        where: str | None = None,
        like: AnyPath | None = None,
        shortlist: int | None = None,
        shortlist_by: str = "coverage",
        near_copies: bool = False,
        vendor: str | None = None,
        rate: Amount | None = None,
        preset: str | None = None,
        cluster: str | None = None,
    ) -> Round:
        """Train unless L is empty or unchanged, evaluate, and `select` with these arguments."""
        from corpusal.ledger.terms import agree_terms
        from corpusal.models.iteration import iterate

        narrowing = where, like, shortlist, shortlist_by, near_copies
        terms = agree_terms(
            self.settings,
            self._request(strategy, options, seed, *narrowing),
            words=words,
            sentences=sentences,
            money=money,
            vendor=vendor,
            rate=rate,
        )
        with open_workers(cluster) as executor:
            return iterate(self._database, terms, preset, executor)


def open_workers(cluster: str | None) -> Executor:
    from corpusal.runtime.executors import open_executor

    return open_executor(cluster)


def as_list(names: str | Sequence[str] | None) -> list[str]:
    """Names given one by one, or in a string with commas between them."""
    if isinstance(names, str):
        return [name.strip() for name in names.split(",") if name.strip()]
    return list(names or ())
