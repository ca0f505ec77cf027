"""Looking at simulations that have run, and deleting them."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING

from corpusal.errors import UsageError
from corpusal.models.records import BASELINE, Simulation
from corpusal.simulation.report.curves import Chart, curve_table, make_charts
from corpusal.simulation.report.summary import summary_table
from corpusal.store import LIVE, Connection, Database, model_folders, read_sql
from corpusal.store.experiments import (
    ExperimentInfo,
    StoredSimulation,
    list_experiments,
    list_simulations,
)
from corpusal.store.outputs import OutputGuard

if TYPE_CHECKING:
    from pathlib import Path

    import polars as pl


def describe_simulations(db: Connection) -> list[Simulation]:
    experiments = list_experiments(db)
    return [
        Simulation(
            stored.name,
            stored.labeled,
            stored.pool,
            json.loads(stored.plan)["engine"],
            stored.finished,
            tuple(arm for arm in experiments if arm.simulation == stored.name),
        )
        for stored in list_simulations(db)
    ]


def read_points(db: Connection, name: str | None) -> pl.DataFrame:
    """Of the simulation, or of `live`. With None: of the latest simulation, or else of live."""
    stored = _find(db, name)
    return db.frame(read_sql("simulation/points"), start=stored and stored.start_id)


def curves(database: Database, name: str | None) -> pl.DataFrame:
    return curve_table(_charts(database, name))


def summary(database: Database, name: str | None, against: str) -> pl.DataFrame:
    charts = _charts(database, name)
    _check_against(against, {curve.strategy for chart in charts for curve in chart.curves})
    return summary_table(charts, against)


def _check_against(against: str, known: set[str]) -> None:
    if against not in (BASELINE, *known):
        names = ", ".join(sorted(known))
        raise UsageError(f"{against!r} has no curve there. These have: {names}.")


def write_report(
    database: Database, name: str | None, folder: Path | None, force: bool, against: str = BASELINE
) -> Path:
    from corpusal.simulation.report import page
    from corpusal.simulation.report.money import Money

    with database.reading() as db:
        stored = _find(db, name)
        name = stored.name if stored else LIVE
        points, left_out = read_points(db, name), _left_out(db, stored)
        money = None if stored else Money.read(db, database.settings)
    _check_against(against, set(points["strategy"]))
    if points.is_empty() and left_out and not money:
        raise UsageError(
            f"The only scores of {name} are of models that were trained on the test text:"
            f" {left_out}. Train again, and evaluate."
        )
    if points.is_empty() and not money:
        raise UsageError(
            f"Nothing has been measured for {name} yet. Run `corpusal simulate`, or `corpusal"
            " evaluate` after training."
        )
    facts = {"Languages": f"{database.settings.source} → {database.settings.target}"}
    if left_out:
        facts["Left out, as trained on test text"] = left_out
    if stored is not None:
        plan = json.loads(stored.plan)
        settings = ", ".join(f"{k} {v}" for k, v in (plan["engine settings"] or {}).items())
        facts["Start"] = f"{stored.labeled:,} labeled sentences, {stored.pool:,} in the pool"
        facts["Each round"] = plan["budget"]
        facts["Engine"] = f"{plan['engine']}: {settings}" if plan["engine"] else "none"
        if not stored.finished:
            facts["State"] = "unfinished"
    subject = f"simulation {name}" if stored else "spending and quality so far"
    title = f"{database.folder.name}: {subject}"
    folder = folder or database.folder / "reports" / name
    guard = OutputGuard(database, force, contents="any" if money else ())
    return page.write_report(
        points,
        folder,
        title=title,
        facts=facts,
        leading=database.settings.metric,
        against=against,
        money=money,
        guard=guard,
    )


def delete(database: Database, name: str) -> list[ExperimentInfo]:
    """Delete a simulation or one arm, with the models that nothing else uses."""

    if name == LIVE:
        raise UsageError("live holds your real purchases, and cannot be deleted.")
    with database.reading() as db:
        arms = [arm for arm in list_experiments(db) if name in (arm.experiment, arm.simulation)]
    if not arms:
        raise UsageError(f"There is no experiment {name!r}; see `corpusal experiment list`.")
    simulation = str(arms[0].simulation)
    with model_folders.claim(database, simulation, f"{simulation} is running. Cancel it first."):
        with database.writing() as db:
            before = model_folders.recorded_folders(db)
            db.run(read_sql("simulation/delete"), names=[arm.experiment for arm in arms])
            unneeded = before - model_folders.recorded_folders(db)
            is_gone = all(each.name != simulation for each in list_simulations(db))
        model_folders.discard(database, unneeded)
        if is_gone:
            model_folders.discard_unrecorded(database, simulation)
    return arms


def _charts(database: Database, name: str | None) -> list[Chart]:
    with database.reading() as db:
        points = read_points(db, name)
    return make_charts(points, database.settings.metric)


def _left_out(db: Connection, stored: StoredSimulation | None) -> str:
    """The scores that no curve shows, as their model was trained on lines of the set."""
    query = """
        SELECT DISTINCT q.model_id, q.test_set
        FROM private.quality q
        JOIN private.experiment_model l USING (model_id)
        JOIN private.experiment e ON e.id = l.experiment_id
        WHERE q.trained_on > 0 AND e.start_id IS NOT DISTINCT FROM $start::INTEGER
        ORDER BY ALL
    """
    rows = db.rows(query, start=stored and stored.start_id)
    return ", ".join(f"model {model} on {test_set}" for model, test_set in rows)


def _find(db: Connection, name: str | None) -> StoredSimulation | None:
    """None stands for live."""
    simulations = {each.name: each for each in list_simulations(db)}
    if name is None:
        return next(reversed(simulations.values()), None)
    if name != LIVE and name not in simulations:
        known = ", ".join([LIVE, *simulations])
        raise UsageError(f"There is no simulation {name!r}. There are: {known}.")
    return simulations.get(name)
