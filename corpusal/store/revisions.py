"""Slow work runs outside the write lock, and is stored only if its experiment has not moved."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from corpusal.errors import UsageError
from corpusal.runtime import progress
from corpusal.store.connection import Connection

LIVE = "live"

Result = TypeVar("Result")


class StaleError(Exception):
    """L or U changed under the work in hand."""


@dataclass(frozen=True)
class Experiment:
    """An experiment as it stood when it was read."""

    id: int
    name: str
    revision: int
    iteration: int  # how many batches it has, and so the iteration of the next one

    @property
    def is_live(self) -> bool:
        return self.name == LIVE

    def check_unmoved(self, db: Connection) -> None:
        query = "SELECT revision FROM private.experiment WHERE id = $id AND name = $name"
        if db.value(query, id=self.id, name=self.name) != self.revision:  # each batch moves it
            raise StaleError


def find_experiment(db: Connection, name: str = LIVE) -> Experiment:
    found = db.records(
        Experiment,
        """
        SELECT
            id, name, revision,
            (SELECT count(*) FROM private.batch WHERE experiment_id = e.id) AS iteration
        FROM private.experiment e
        WHERE name = $name
        """,
        name=name,
    )
    if not found:
        raise UsageError(f"There is no experiment {name!r}; see `corpusal experiment list`.")
    return found[0]


def redo_if_stale(work: Callable[[], Result]) -> Result:
    while True:
        try:
            return work()
        except StaleError:
            progress.note("Another command changed the project meanwhile; starting over.")


def move_revision(db: Connection, experiment: int = 0) -> None:
    """Mark that an experiment, by default live, has changed, so that work under way is redone."""
    db.run("UPDATE private.experiment SET revision = revision + 1 WHERE id = $id", id=experiment)
