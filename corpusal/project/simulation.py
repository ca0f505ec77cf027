"""The API for simulations and their results."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from corpusal.errors import UsageError
from corpusal.models.records import Simulation
from corpusal.project.base import AnyPath, ProjectBase, optional_path
from corpusal.project.models import as_list, open_workers
from corpusal.simulation import experiments
from corpusal.store.experiments import ExperimentInfo, list_experiments

if TYPE_CHECKING:
    import polars as pl

    from corpusal.simulation.report.curves import Chart

_ROUNDS = 5


class SimulationActions(ProjectBase):
    """Where `name` may be left out, it is the latest simulation, or `live` if there is none."""

    def simulate(
        self,
        strategies: str | Sequence[str] = ("random", "coverage"),
        *,
        words: int | None = None,
        sentences: int | None = None,
        rounds: int | None = None,
        until_empty: bool = False,
        random_to: str | Sequence[float] = (),
        seeds: int = 1,
        first_seed: int = 1,
        train: bool = True,
        preset: str | None = None,
        ceiling: bool = False,
        test_sets: Sequence[str] | None = None,
        like: AnyPath | None = None,
        shortlist: int | None = None,
        near_copies: bool = False,
        bpe_from_all: bool = False,
        keep_scores: bool = False,
        name: str | None = None,
        cluster: str | None = None,
    ) -> Simulation:
        """Compare strategies over `rounds` purchases (5 unless given) from hidden references.

        A strategy may carry settings: `dwds:k=2`, `rttl:shortlist=5000`. The same call again
        resumes; with more rounds, strategies or seeds it adds them. See docs/simulation.md.
        """
        from corpusal.ledger.terms import agree_terms
        from corpusal.models.cache import project_engine
        from corpusal.models.evaluation import require_test_sets
        from corpusal.models.live import check_seed
        from corpusal.models.records import BASELINE
        from corpusal.selection.request import Request
        from corpusal.simulation.arms import ceiling_arm, make_arms
        from corpusal.simulation.rounds import simulate
        from corpusal.simulation.start import Plan, further_purchases

        if (words is None) == (sentences is None):
            raise UsageError("Give one budget for each round: --words N or --sentences N.")
        budget = agree_terms(self.settings, Request(""), words=words, sentences=sentences).budget
        if until_empty and rounds is not None:
            raise UsageError("Give either --rounds or --until-empty.")
        if seeds < 1 or (rounds is not None and rounds < 1):
            raise UsageError("--rounds and --seeds must be at least 1.")
        rounds = None if until_empty else rounds or _ROUNDS
        multiples = as_list(random_to) if isinstance(random_to, str) else random_to
        further = further_purchases(budget, rounds, multiples)
        if not train and (preset or bpe_from_all):
            raise UsageError("--preset and --bpe-from-all do not go with --no-train.")
        for seed in (first_seed, first_seed + seeds - 1):
            check_seed(seed)
        with self._database.reading() as db:
            sets = require_test_sets(db, as_list(test_sets))
        engine = project_engine(self._database, preset) if train else None
        if engine is not None:
            engine.check()
        arms = make_arms(
            self._database,
            as_list(strategies),
            range(first_seed, first_seed + seeds),
            engine,
            like=None if like is None else str(like),
            shortlist=shortlist,
            near_copies=near_copies,
        )
        if further and all(arm.label != BASELINE for arm in arms):
            raise UsageError("--random-to needs random among the strategies.")
        with open_workers(cluster) as executor:
            name = simulate(
                self._database,
                Plan(budget, engine, executor.gpus, bpe_from_all, further),
                arms + [ceiling_arm(first_seed)] * ceiling,
                sets,
                executor,
                name=name,
                rounds=rounds,
                keep_scores=keep_scores,
            )
        return next(each for each in self.simulations() if each.name == name)

    def simulations(self) -> list[Simulation]:
        """Oldest first."""
        with self._database.reading() as db:
            return experiments.describe_simulations(db)

    def experiments(self) -> list[ExperimentInfo]:
        """`live`, and each arm of each simulation."""
        with self._database.reading() as db:
            return list_experiments(db)

    def delete_experiment(self, name: str) -> list[ExperimentInfo]:
        """Delete a simulation, or one of its arms. Returns the arms that went."""
        return experiments.delete(self._database, name)

    def curves(self, name: str | None = None) -> pl.DataFrame:
        """Each metric by test set, strategy and iteration: its mean over seeds, and interval."""
        from corpusal.simulation.report.curves import curve_table

        return curve_table(self._charts(name))

    def summary(self, name: str | None = None, *, against: str = "random") -> pl.DataFrame:
        """Each strategy's mean over the rounds, and the words that it saves `against` another."""
        from corpusal.simulation.report.summary import summary_table

        charts = self._charts(name)
        known = sorted({curve.strategy for chart in charts for curve in chart.curves})
        if against not in ("random", *known):
            raise UsageError(f"{against!r} has no curve there. These have: {', '.join(known)}.")
        return summary_table(charts, against)

    def report(self, name: str | None = None, *, folder: AnyPath | None = None) -> Path:
        """Write the HTML page, with pictures and tables beside it, by default in `reports/NAME`."""
        return experiments.write_report(self._database, name, optional_path(folder))

    def _charts(self, name: str | None) -> list[Chart]:
        from corpusal.simulation.report.curves import make_charts

        with self._database.reading() as db:
            points = experiments.read_points(db, name)
        return make_charts(points)
