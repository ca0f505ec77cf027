"""Algorithm 1 of Zeng et al. (2019) for several arms, with hidden references as the translator.

The arms go round by round together. Every step first looks whether its result is stored, so
resuming, adding an arm and adding rounds are all the same as running from the start.
"""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count

import polars as pl

from corpusal.engines import TrainingData
from corpusal.errors import BudgetError, EmptyPoolError, UsageError
from corpusal.ledger.buying import open_batch
from corpusal.ledger.purchases import Purchase
from corpusal.ledger.tariffs import Prices
from corpusal.models import cache
from corpusal.models.cache import ModelSpec
from corpusal.models.evaluation import HeldOut, evaluate, require_test_sets
from corpusal.models.records import Simulation
from corpusal.models.training_text import dev_pairs, glossary_for, pool_text
from corpusal.options import SimulateOptions, split_names
from corpusal.runtime import progress
from corpusal.runtime.executor import Executor
from corpusal.runtime.local_or_cluster import open_executor
from corpusal.selection import Budget, Need
from corpusal.selection.aim import Aim, project_aim, stored_aim
from corpusal.selection.requirements import PlannedModel, wants_aim
from corpusal.selection.stored_models import is_on_disk, project_engine, project_metrics
from corpusal.simulation.arms import Arm, make_arms
from corpusal.simulation.coverage import record_coverage
from corpusal.simulation.experiments import describe_simulations
from corpusal.simulation.start import Plan, add_arms, find_or_start, further_purchases
from corpusal.store import Connection, Database, find_experiment, model_folders, read_sql
from corpusal.store.experiments import StoredSimulation, list_simulations, set_finished
from corpusal.store.models import (
    ModelInfo,
    Position,
    count_labeled_pairs,
    list_models,
    place_model,
    set_reverse,
)
from corpusal.store.quotations import without_references
from corpusal.text.display import counted

_ROUNDS = 5


def simulate(database: Database, options: SimulateOptions) -> Simulation:
    budget = Budget.of(options.words, options.sentences)
    rounds = None if options.until_empty else options.rounds or _ROUNDS
    further = further_purchases(budget, rounds, split_names(options.random_to))
    with database.reading() as db:
        test_sets = require_test_sets(db, split_names(options.test_sets))
        named = [each.labeled for each in list_simulations(db) if each.name == options.name]
        labeled = named[0] if named else count_labeled_pairs(db)
    engine = project_engine(database, options.preset) if options.train else None
    if engine is not None:
        engine.check()
        project_metrics(database)
    arms = make_arms(database, options, PlannedModel(engine, labeled))
    if further and not any(arm.buys_on_to for arm in arms):
        raise UsageError("--random-to needs random among the strategies.")
    purchases = {arm.label: further_purchases(budget, rounds, arm.buys_on_to) for arm in arms}
    with open_executor(options.cluster) as executor:
        plan = Plan(budget, engine, executor.gpus, options.bpe_from_all, further)
        name = _run_rounds(database, plan, arms, test_sets, executor, options, rounds, purchases)
    with database.reading() as db:
        return next(each for each in describe_simulations(db) if each.name == name)


def _run_rounds(
    database: Database,
    plan: Plan,
    arms: Sequence[Arm],
    test_sets: Sequence[HeldOut],
    executor: Executor,
    options: SimulateOptions,
    rounds: int | None,
    further: Mapping[str, Mapping[int, Budget]],
) -> str:
    """Run for `rounds` purchases, or with None until the pool is empty. Returns the name.

    `further` has, by an arm's label and the iteration, what it buys after those.
    """
    with database.reading() as db:
        aim = project_aim(db)
    with ExitStack() as stack:
        with database.writing() as db:
            stored = find_or_start(db, plan, arms, options.name, aim)
            refusal = f"Another process is running {stored.name}: wait, or choose another --name."
            stack.enter_context(model_folders.claim(database, stored.name, refusal))
            add_arms(db, stored, arms)
        run = _Run(
            database, stored, plan.settled(stored.labeled), test_sets, executor, options.keep_scores
        )
        last = {label: rounds + len(more) for label, more in further.items()} if rounds else {}
        total = sum(last[arm.label] + 1 if arm.request else 1 for arm in arms) if last else None
        with progress.task(f"Simulating {stored.name}", total, "points") as work:
            for iteration in count():
                with database.reading() as db:
                    steps = [
                        run.step(db, arm, iteration, iteration == last.get(arm.label))
                        for arm in arms
                    ]
                record_coverage(database, {s.position: s.labeled for s in steps}, test_sets)
                if plan.engine is None:
                    work.advance(len(steps))
                else:
                    run.train(steps, work)
                arms = [
                    step.arm
                    for step in steps
                    if run.buy(step, further[step.arm.label].get(iteration, plan.budget))
                ]
                run.prune_hypotheses(iteration)
                if not arms:
                    break
        with database.writing() as db:
            set_finished(db, stored.start_id, True)
    return stored.name


@dataclass(frozen=True, eq=False)
class _Step:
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

    def step(self, db: Connection, arm: Arm, iteration: int, last: bool) -> _Step:
        name = arm.name_in(self.stored.name)
        experiment = find_experiment(db, name)
        place = {"experiment": experiment.id, "iteration": iteration}
        query = """
            SELECT
                count(*), count(*) FILTER (bought), coalesce(sum(words) FILTER (bought), 0)::BIGINT
            FROM private.arm_labeled($experiment, $iteration) w
            JOIN private.sentence s ON s.id = w.sentence_id
        """
        ((labeled, *bought),) = db.rows(query, **place)
        goes_on = not last and labeled < self.stored.labeled + self.stored.pool
        position = Position(experiment.id, iteration, *bought)
        return _Step(arm, name, position, labeled, goes_on, experiment.iteration > iteration)

    def train(self, steps: Sequence[_Step], work: progress.Task) -> None:
        """Train and evaluate, as many models at a time as the workers have room for."""
        need = self.plan.engine.training_memory() if self.plan.engine else None
        at_once = self.executor.workers * self.executor.room.sharing(need)
        wave: dict[_Step, list[ModelSpec]] = {}
        lacking: set[str] = set()
        for step in steps:
            wave[step] = self._specs(step)
            keys = (spec.key for spec in wave[step])
            lacking |= {key for key in keys if cache.look_up(self.database, key) is None}
            if not lacking or len(lacking) >= at_once or step is steps[-1]:
                specs = [spec for own in wave.values() for spec in own]
                numbers = iter(cache.obtain(self.database, specs, self.stored.name, self.executor))
                for each, own in wave.items():
                    self._record(each, [next(numbers) for _ in own])
                    work.advance()
                wave, lacking = {}, set()

    def buy(self, step: _Step, budget: Budget) -> bool:
        """Whether the arm has a next iteration."""
        if not step.goes_on or step.has_bought or step.arm.request is None:
            return step.goes_on
        request = step.arm.request
        if request.aimed_at is None and wants_aim(request):
            request = replace(request, aimed_at=self._aim)
        try:
            open_batch(
                self.database,
                Purchase(request, budget, prices=Prices(self.database.settings.rate)),
                experiment=step.name,
                keep_scores=self.keep_scores,
                cluster=self.executor,
            )
        except (EmptyPoolError, BudgetError) as error:
            if step.position.iteration == 0:
                raise
            progress.note(f"{step.name} ends here. {error}")
            return False
        return True

    def prune_hypotheses(self, iteration: int) -> None:
        if self.plan.engine and not self.keep_scores:
            with self.database.writing() as db:
                db.run(
                    read_sql("simulation/prune_hypotheses"),
                    start=self.stored.start_id,
                    iteration=iteration,
                )

    def _model(self, step: _Step) -> ModelInfo | None:
        with self.database.reading() as db:
            models = list_models(db, step.name)
        return next((m for m in models if m.iteration == step.position.iteration), None)

    def _specs(self, step: _Step) -> list[ModelSpec]:
        """The model and, if it will select with one, its reverse; none if the arm has them."""
        engine = self.plan.engine
        if engine is None or not (step.labeled or engine.pretrained):
            return []
        info = self._model(step)
        if (
            info is not None
            and is_on_disk(self.database, info.folder)
            and (not step.needs_reverse or is_on_disk(self.database, info.reverse_folder))
        ):
            return []
        with self.database.reading() as db:
            pairs = db.frame(
                read_sql("simulation/pairs"), start=self.stored.start_id, **vars(step.position)
            )
            pairs = without_references(db, pairs)
            dev = dev_pairs(db, self.stored.start_id)
            purchase = glossary_for(db, engine, self.stored.start_id)
        spec = ModelSpec(engine, TrainingData(pairs, dev, self._bpe_text, purchase), step.arm.seed)
        return [spec, spec.reversed()] if step.needs_reverse else [spec]

    @cached_property
    def _aim(self) -> Aim | None:
        with self.database.reading() as db:
            return stored_aim(db, self.stored.aim_id)

    @cached_property
    def _bpe_text(self) -> pl.Series:
        start = self.stored.start_id
        with self.database.reading() as db:
            text = pool_text(db, start)
            if self.plan.bpe_from_all:
                query = """
                    -- For learning the BPE as the paper does, from both sides of everything.
                    SELECT reference
                    FROM private.hidden_reference JOIN private.start_sentence USING (sentence_id)
                    WHERE start_id = $start AND in_pool > 0
                    ORDER BY sentence_id
                """
                text = text.append(db.frame(query, start=start).to_series())
        return text

    def _record(self, step: _Step, numbers: Sequence[int]) -> None:
        if numbers:
            with self.database.writing() as db:
                place_model(db, numbers[0], step.position)
                for reverse in numbers[1:]:
                    set_reverse(db, numbers[0], reverse)
        if (info := self._model(step)) is None:
            return
        evaluations = evaluate(self.database, [info], self.test_sets, self.executor)
        if numbers:
            scores = (f"{each.scores['bleu'].value:.1f} on {each.test_set}" for each in evaluations)
            bought = counted(step.position.words_bought, "word")
            progress.note(f"{step.name}, {bought} bought: BLEU {', '.join(scores)}")
