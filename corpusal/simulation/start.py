"""Finding the simulation that a request continues, or freezing L and U for a new one."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import count, pairwise
from typing import Any, Self

from corpusal.engines import Engine
from corpusal.errors import EmptyPoolError, UsageError
from corpusal.models.cache import as_json
from corpusal.runtime import progress
from corpusal.selection import Budget
from corpusal.selection.aim import Aim, store_aim
from corpusal.selection.requirements import wants_aim
from corpusal.simulation.arms import Arm
from corpusal.store import LIVE, Connection, find_experiment, read_sql
from corpusal.store.experiments import StoredSimulation, list_simulations, set_finished

_NAME = re.compile(r"[a-z0-9][a-z0-9_-]{0,63}")  # it names a folder under models/ too
_RESERVED = (LIVE, "embedders")


@dataclass(frozen=True)
class Plan:
    """What a simulation's arms share. Rounds, strategies and seeds can be added later."""

    budget: Budget
    engine: Engine | None  # None: nothing is trained
    gpus: int
    bpe_from_all: bool = False
    further: Mapping[int, Budget] = field(default_factory=dict)  # random's alone, by iteration

    def settled(self, labeled: int) -> Self:
        """With the engine's defaults chosen for the starting L, so that no round differs."""
        engine = self.engine and self.engine.with_defaults(pairs=labeled, gpus=self.gpus)
        return replace(self, engine=engine)

    def describe(self) -> dict[str, Any]:
        return {
            "budget": str(self.budget),
            "engine": self.engine and self.engine.name,
            "engine settings": as_json(self.engine and self.engine.settings()),
            "BPE text": "all" if self.bpe_from_all else "owned",
            "rounds or --random-to": {str(n): str(b) for n, b in self.further.items()} or None,
        }


def further_purchases(
    budget: Budget, rounds: int | None, multiples: Sequence[float | str]
) -> dict[int, Budget]:
    """What takes random, after the last round, to each multiple of what the rounds bought."""
    if not multiples:
        return {}
    if rounds is None:
        raise UsageError("--random-to does not go with --until-empty.")
    try:
        totals = [round(float(times) * rounds * budget.amount) for times in (1, *multiples)]
    except (ValueError, OverflowError):
        totals = []
    steps = [later - earlier for earlier, later in pairwise(totals)]
    if min(steps, default=0) < 1:
        raise UsageError("--random-to takes rising numbers above 1, such as 1.33,2.")
    return {n: replace(budget, amount=step) for n, step in enumerate(steps, rounds)}


def find_or_start(
    db: Connection, plan: Plan, arms: Sequence[Arm], name: str | None, aim: Aim | None
) -> StoredSimulation:
    stored = list_simulations(db)
    revision = find_experiment(db).revision
    for simulation in reversed(stored):
        difference = _difference(db, simulation, plan, arms)
        if name == simulation.name and difference:
            raise UsageError(
                f"The simulation {name} differs in its {difference}. Choose another --name, or"
                f" remove it with `corpusal experiment delete {name}`."
            )
        is_current = simulation.revision == revision
        if name == simulation.name or (
            name is None and not difference and (is_current or not simulation.finished)
        ):
            since = "" if is_current else ", from its own L and U: the project has changed since"
            progress.note(f"Continuing {simulation.name}{since}. A new --name starts afresh.")
            return simulation
    taken = {simulation.name for simulation in stored}
    if name is None:
        name = next(free for n in count(len(stored) + 1) if (free := f"sim{n}") not in taken)
    _freeze(db, name, max((each.start_id for each in stored), default=0) + 1, plan, aim)
    requests = {arm.label: arm.request for arm in arms if arm.request}
    aiming = [label for label, own in requests.items() if wants_aim(own) and own.aimed_at is None]
    if aim is not None and aiming:
        progress.note(f"The aim of {' and '.join(aiming)} is {aim.description}.")
    return list_simulations(db)[-1]


def add_arms(db: Connection, simulation: StoredSimulation, arms: Sequence[Arm]) -> None:
    start = simulation.start_id
    present = {(label, seed) for label, seed, _ in _stored_arms(db, start)}
    for arm in arms:
        if (arm.label, arm.seed) not in present:
            query = """
                INSERT INTO private.experiment (id, name, strategy, seed, start_id)
                SELECT max(id) + 1, $name, $strategy, $seed, $start FROM private.experiment;
                INSERT INTO private.arm SELECT max(id), $request FROM private.experiment
            """
            db.run(
                query,
                start=start,
                name=arm.name_in(simulation.name),
                strategy=arm.label,
                seed=arm.seed,
                request=json.dumps(arm.describe()),
            )
    set_finished(db, start, False)


def _stored_arms(db: Connection, start: int) -> list[tuple[str, int, str]]:
    """Each arm's label, seed and request."""
    query = """
        SELECT e.strategy, e.seed, a.request
        FROM private.experiment e JOIN private.arm a ON a.experiment_id = e.id
        WHERE e.start_id = $start
    """
    return db.rows(query, start=start)


def _difference(
    db: Connection, simulation: StoredSimulation, plan: Plan, arms: Sequence[Arm]
) -> str | None:
    earlier = json.loads(simulation.plan)
    for aspect, value in plan.settled(simulation.labeled).describe().items():
        if earlier.get(aspect) != value:
            return aspect
    asked = {arm.label: arm for arm in arms}
    for label, _, request in _stored_arms(db, simulation.start_id):
        if label in asked and not asked[label].chooses_as(json.loads(request)):
            return f"settings of {label}"
    return None


def _freeze(db: Connection, name: str, start: int, plan: Plan, aim: Aim | None) -> None:
    if name in _RESERVED or not _NAME.fullmatch(name):
        raise UsageError(
            f"{name!r} cannot name a simulation. Use a-z, 0-9, - and _, and neither of"
            f" {' and '.join(_RESERVED)}."
        )
    ((labeled, pool, left_out),) = db.rows(
        read_sql("simulation/freeze"), needs_references=bool(plan.engine)
    )
    if not pool:
        raise EmptyPoolError(
            "The pool has no hidden references to stand in for translators. Add a parallel corpus"
            " with `corpusal add corpus`, or ask for coverage curves alone with --no-train."
            if left_out
            else "The pool is empty. Add a parallel corpus with `corpusal add corpus`."
        )
    described = json.dumps(plan.settled(labeled).describe())
    query = """
        INSERT INTO private.start SELECT $start, max(id) FROM private.action;
        INSERT INTO private.start_sentence
        SELECT $start, sentence_id, in_pool, in_owned FROM frozen WHERE usable ORDER BY sentence_id;
        INSERT INTO private.simulation
        SELECT $start, $name, $plan, revision, false, $labeled, $pool, $aim
        FROM private.experiment WHERE id = 0
    """
    db.run(
        query,
        start=start,
        name=name,
        plan=described,
        labeled=labeled,
        pool=pool,
        aim=store_aim(db, aim),
    )
    progress.note(f"Starting {name} from {labeled:,} labeled and {pool:,} pool sentences.")
    if left_out:
        progress.note(f"{left_out:,} more have no hidden reference, and are left out.")
