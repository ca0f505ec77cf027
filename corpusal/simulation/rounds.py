"""Algorithm 1 of Zeng et al. (2019) for several arms, with hidden references as the translator.

The arms go round by round together. Every step first looks whether its result is stored, so
resuming, adding an arm and adding rounds are all the same as running from the start.
"""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property
from itertools import count

import polars as pl

from corpusal.engines import TrainingData
from corpusal.errors import BudgetError, EmptyPoolError
from corpusal.ledger.buying import open_batch
from corpusal.ledger.terms import Terms
from corpusal.models import cache
from corpusal.models.cache import ModelSpec
from corpusal.models.evaluation import HeldOut, evaluate
from corpusal.models.records import BASELINE
from corpusal.runtime import progress
from corpusal.runtime.executor import Executor
from corpusal.selection import Need
from corpusal.selection.stored_models import is_on_disk
from corpusal.simulation.arms import Arm
from corpusal.simulation.coverage import record_coverage
from corpusal.simulation.start import Plan, add_arms, find_or_start
from corpusal.store import Connection, Database, find_experiment
from corpusal.store.experiments import StoredSimulation
from corpusal.store.models import ModelInfo, Position, list_models, place_model
from corpusal.text.display import counted


def simulate(
    database: Database,
    plan: Plan,
    arms: Sequence[Arm],
    test_sets: Sequence[HeldOut],
    executor: Executor,
    *,
    name: str | None,
    rounds: int | None,
    keep_scores: bool,
) -> str:
    """Run for `rounds` purchases, or with None until the pool is dry. Returns the name."""
    with ExitStack() as stack:
        with database.writing() as db:
            stored = find_or_start(db, plan, arms, name)
            refusal = f"Another process is running {stored.name}: wait, or choose another --name."
            stack.enter_context(cache.claim(database, stored.name, refusal))
            add_arms(db, stored, arms)
        run = _Run(database, stored, plan.settled(stored.labeled), test_sets, executor, keep_scores)
        further = {arm.label: len(plan.further) if arm.label == BASELINE else 0 for arm in arms}
        last = {label: rounds + more for label, more in further.items()} if rounds else {}
        total = sum(last[arm.label] + 1 if arm.request else 1 for arm in arms) if last else None
        with progress.task(f"Simulating {stored.name}", total, "points") as work:
            for iteration in count():
                with database.reading() as db:
                    stands = [
                        run.stand(db, arm, iteration, iteration == last.get(arm.label))
                        for arm in arms
                    ]
                record_coverage(database, {s.position: s.labeled for s in stands}, test_sets)
                if plan.engine is None:
                    work.advance(len(stands))
                else:
                    run.train(stands, work)
                arms = [stand.arm for stand in stands if run.buy(stand)]
                run.tidy(iteration)
                if not arms:
                    break
        with database.writing() as db:
            db.run("simulation/set_finished", start=stored.start_id, finished=True)
    return stored.name


@dataclass(frozen=True, eq=False)
class _Stand:
    """An arm at one iteration."""

    arm: Arm
    name: str
    position: Position
    labeled: int
    goes_on: bool  # to another iteration
    has_bought: bool  # the batch that takes it there, in an earlier run

    @property
    def needs_reverse(self) -> bool:
        return Need.REVERSE_MODEL in self.arm.needs and self.goes_on and not self.has_bought


@dataclass(frozen=True)
class _Run:
    database: Database
    stored: StoredSimulation
    plan: Plan
    test_sets: Sequence[HeldOut]
    executor: Executor
    keep_scores: bool

    def stand(self, db: Connection, arm: Arm, iteration: int, last: bool) -> _Stand:
        name = arm.name_in(self.stored.name)
        experiment = find_experiment(db, name)
        place = {"experiment": experiment.id, "iteration": iteration}
        ((labeled, *bought),) = db.rows("simulation/bought", **place)
        goes_on = not last and labeled < self.stored.labeled + self.stored.pool
        position = Position(experiment.id, iteration, *bought)
        return _Stand(arm, name, position, labeled, goes_on, experiment.iteration > iteration)

    def train(self, stands: Sequence[_Stand], work: progress.Task) -> None:
        """Train and evaluate, as many models at a time as there are workers."""
        wave: dict[_Stand, list[ModelSpec]] = {}
        lacking: set[str] = set()
        for stand in stands:
            wave[stand] = self._specs(stand)
            keys = (spec.key for spec in wave[stand])
            lacking |= {key for key in keys if cache.look_up(self.database, key) is None}
            if not lacking or len(lacking) >= self.executor.workers or stand is stands[-1]:
                specs = [spec for own in wave.values() for spec in own]
                numbers = iter(cache.obtain(self.database, specs, self.stored.name, self.executor))
                for each, own in wave.items():
                    self._record(each, [next(numbers) for _ in own])
                    work.advance()
                wave, lacking = {}, set()

    def buy(self, stand: _Stand) -> bool:
        """Whether the arm has a next iteration."""
        if not stand.goes_on or stand.has_bought or stand.arm.request is None:
            return stand.goes_on
        budget = self.plan.further.get(stand.position.iteration, self.plan.budget)
        try:
            open_batch(
                self.database,
                Terms(stand.arm.request, budget, rate=self.database.settings.rate),
                experiment=stand.name,
                keep_scores=self.keep_scores,
                executor=self.executor,
            )
        except (EmptyPoolError, BudgetError) as error:
            if stand.position.iteration == 0:
                raise
            progress.note(f"{stand.name} ends here. {error}")
            return False
        return True

    def tidy(self, iteration: int) -> None:
        if self.plan.engine and not self.keep_scores:
            with self.database.writing() as db:
                db.run(
                    "simulation/prune_hypotheses", start=self.stored.start_id, iteration=iteration
                )

    def _model(self, stand: _Stand) -> ModelInfo | None:
        with self.database.reading() as db:
            models = list_models(db, stand.name)
        return next((m for m in models if m.iteration == stand.position.iteration), None)

    def _specs(self, stand: _Stand) -> list[ModelSpec]:
        """The model and, if it will select with one, its reverse; none if the arm has them."""
        engine = self.plan.engine
        if engine is None or not (stand.labeled or engine.pretrained):
            return []
        info = self._model(stand)
        if (
            info is not None
            and is_on_disk(self.database, info.folder)
            and (not stand.needs_reverse or is_on_disk(self.database, info.reverse_folder))
        ):
            return []
        with self.database.reading() as db:
            pairs = db.frame("simulation/pairs", start=self.stored.start_id, **vars(stand.position))
            dev = cache.read_dev(db, self.stored.start_id)
        spec = ModelSpec(engine, TrainingData(pairs, dev, self._bpe_text), stand.arm.seed)
        return [spec, spec.reversed()] if stand.needs_reverse else [spec]

    @cached_property
    def _bpe_text(self) -> pl.Series:
        start = self.stored.start_id
        with self.database.reading() as db:
            text = db.frame("models/pool_text", start=start, most=cache.MOST_BPE_SENTENCES)[
                "source"
            ]
            if self.plan.bpe_from_all:
                text = text.append(db.frame("simulation/pool_references", start=start).to_series())
        return text

    def _record(self, stand: _Stand, numbers: Sequence[int]) -> None:
        if numbers:
            with self.database.writing() as db:
                place_model(db, numbers[0], stand.position)
                for reverse in numbers[1:]:
                    db.run("models/set_reverse", model=numbers[0], reverse=reverse)
        if (info := self._model(stand)) is None:
            return
        evaluations = evaluate(self.database, [info], self.test_sets, self.executor)
        if numbers:
            scores = (f"{each.scores['bleu'].value:.1f} on {each.test_set}" for each in evaluations)
            bought = counted(stand.position.words_bought, "word")
            progress.note(f"{stand.name}, {bought} bought: BLEU {', '.join(scores)}")
