"""Looking at simulations that have run, and deleting them."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING

from corpusal.errors import UsageError
from corpusal.models.records import Simulation
from corpusal.store import LIVE, Connection, Database
from corpusal.store.experiments import (
    ExperimentInfo,
    StoredSimulation,
    list_experiments,
    list_simulations,
)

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
    return db.frame("simulation/points", start=stored and stored.start_id)


def write_report(database: Database, name: str | None, folder: Path | None) -> Path:
    from corpusal.simulation.report import page

    with database.reading() as db:
        stored = _find(db, name)
        name = stored.name if stored else LIVE
        points = read_points(db, name)
    if points.is_empty():
        raise UsageError(
            f"Nothing has been measured for {name} yet. Run `corpusal simulate`, or `corpusal"
            " evaluate` after training."
        )
    facts = {"Languages": f"{database.settings.source} → {database.settings.target}"}
    if stored is not None:
        plan = json.loads(stored.plan)
        settings = ", ".join(f"{k} {v}" for k, v in (plan["engine settings"] or {}).items())
        facts["Start"] = f"{stored.labeled:,} labeled sentences, {stored.pool:,} in the pool"
        facts["Each round"] = plan["budget"]
        facts["Engine"] = f"{plan['engine']}: {settings}" if plan["engine"] else "none"
        if not stored.finished:
            facts["State"] = "unfinished"
    title = f"{database.folder.name}: {f'simulation {name}' if stored else 'quality so far'}"
    folder = folder or database.folder / "reports" / name
    return page.write_report(points, folder, title=title, facts=facts)


def delete(database: Database, name: str) -> list[ExperimentInfo]:
    """Delete a simulation or one arm, with the models that nothing else uses."""
    from corpusal.models import cache

    if name == LIVE:
        raise UsageError("live holds your real purchases, and cannot be deleted.")
    with database.reading() as db:
        arms = [arm for arm in list_experiments(db) if name in (arm.experiment, arm.simulation)]
    if not arms:
        raise UsageError(f"There is no experiment {name!r}; see `corpusal experiment list`.")
    simulation = str(arms[0].simulation)
    with cache.claim(database, simulation, f"{simulation} is running. Cancel it first."):
        with database.writing() as db:
            before = cache.recorded_folders(db)
            db.run("simulation/delete", names=[arm.experiment for arm in arms])
            unneeded = before - cache.recorded_folders(db)
            is_gone = all(each.name != simulation for each in list_simulations(db))
        cache.discard(database, unneeded)
        if is_gone:
            cache.sweep(database, simulation)
    return arms


def _find(db: Connection, name: str | None) -> StoredSimulation | None:
    """None stands for live."""
    simulations = {each.name: each for each in list_simulations(db)}
    if name is None:
        return next(reversed(simulations.values()), None)
    if name != LIVE and name not in simulations:
        known = ", ".join([LIVE, *simulations])
        raise UsageError(f"There is no simulation {name!r}. There are: {known}.")
    return simulations.get(name)
