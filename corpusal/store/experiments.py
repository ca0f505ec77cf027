"""The record of simulations and their arms."""

from dataclasses import dataclass
from datetime import datetime

from corpusal.store.connection import Connection, read_sql


@dataclass(frozen=True)
class ExperimentInfo:
    experiment: str  # live, or SIMULATION/STRATEGY/SEED
    simulation: str | None
    strategy: str | None
    seed: int | None
    batches: int
    sentences_bought: int  # and returned
    words_bought: int
    models: int
    created_at: datetime


@dataclass(frozen=True)
class StoredSimulation:
    start_id: int
    name: str
    plan: str  # JSON
    revision: int  # of live, when its L and U were frozen
    finished: bool
    labeled: int  # sentences at the start
    pool: int
    aim_id: int | None  # the project's aim at the start


def list_experiments(db: Connection) -> list[ExperimentInfo]:
    return db.records(ExperimentInfo, read_sql("simulation/experiments"))


def list_simulations(db: Connection) -> list[StoredSimulation]:
    """Oldest first."""
    return db.records(StoredSimulation, "FROM private.simulation ORDER BY start_id")


def set_finished(db: Connection, start: int, finished: bool) -> None:
    query = "UPDATE private.simulation SET finished = $finished WHERE start_id = $start"
    db.run(query, start=start, finished=finished)
