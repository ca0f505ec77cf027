"""Listing the simulations that have run, and deleting them."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING

from corpusal.errors import UsageError
from corpusal.models.records import Simulation
from corpusal.store import LIVE, Connection, Database, model_folders, read_sql
from corpusal.store.experiments import (
    ExperimentInfo,
    list_experiments,
    list_simulations,
)

if TYPE_CHECKING:
    pass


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
