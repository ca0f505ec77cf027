"""The arms of a simulation, from `--strategies coverage,dwds:k=2,rttl:shortlist=5000`."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from corpusal.engines import Engine
from corpusal.errors import UsageError
from corpusal.models.cache import as_json
from corpusal.models.needs import check_needs
from corpusal.models.records import CEILING
from corpusal.selection import Need
from corpusal.selection.choosing import digest
from corpusal.selection.registry import make_strategy, strategy_class
from corpusal.selection.request import Request
from corpusal.selection.sample import read_sample
from corpusal.store import Database

_BEFORE_SETTING = re.compile(r":(?=[\w-]+=)")  # not every colon: a value may be C:\sample.txt


@dataclass(frozen=True)
class Arm:
    """One strategy with one seed."""

    label: str
    seed: int
    request: Request | None  # None for the ceiling, which chooses nothing
    needs: frozenset[Need] = frozenset()

    def name_in(self, simulation: str) -> str:
        return f"{simulation}/{self.label}/{self.seed}"

    def describe(self) -> dict[str, Any]:
        """How it chooses, for telling whether a stored arm with its label is this one."""
        if self.request is None:
            return {}
        return dict(as_json(asdict(self.request) | {"sample": digest(self.request.sample)}))


def ceiling_arm(seed: int) -> Arm:
    return Arm(CEILING, seed, None)


def make_arms(
    database: Database,
    specifications: Sequence[str],
    seeds: Sequence[int],
    engine: Engine | None,
    *,
    like: str | None = None,
    shortlist: int | None = None,
    near_copies: bool = False,
) -> list[Arm]:
    """`like` goes to the strategies that can follow it, and `shortlist` to the costly ones."""
    arms: dict[tuple[str, int], Arm] = {}
    for specification in specifications:
        name, settings = _parse(specification)
        kind = strategy_class(name)
        if shortlist is not None and kind.needs:
            settings.setdefault("shortlist", str(shortlist))
        if like is not None and (kind.follows_sample or "shortlist" in settings):
            settings.setdefault("like", like)
        request = _request(database, name, settings, near_copies)
        needs = check_needs(database, request, engine)
        if engine is None and Need.MODEL in needs:
            raise UsageError(f"{name} needs a model, so it does not go with --no-train.")
        label = _label(name, settings)
        for seed in seeds:
            arm = Arm(label, seed, replace(request, seed=seed), needs)
            if arms.setdefault((label, seed), arm) != arm:
                raise UsageError(f"Two strategies would both be called {label}. Rename a file.")
    if not arms:
        raise UsageError("Name the strategies to compare, such as --strategies random,coverage.")
    if like is not None and not any(arm.request and arm.request.sample for arm in arms.values()):
        raise UsageError("None of these strategies follows --like. Add coverage, or --shortlist N.")
    return list(arms.values())


def _parse(specification: str) -> tuple[str, dict[str, str]]:
    name, *assignments = _BEFORE_SETTING.split(specification.strip())
    pairs = (assignment.split("=", 1) for assignment in assignments)
    return name, {key.replace("-", "_"): value for key, value in pairs}


def _label(name: str, settings: Mapping[str, str]) -> str:
    return ":".join(
        [name, *(f"{key}={Path(value).name}" for key, value in sorted(settings.items()))]
    )


def _request(
    database: Database, name: str, settings: Mapping[str, str], near_copies: bool
) -> Request:
    options = dict(settings)
    like, shortlist = options.pop("like", None), options.pop("shortlist", None)
    shortlist_by = options.pop("shortlist_by", "coverage")
    if shortlist is not None and not shortlist.isdecimal():
        raise UsageError(f"shortlist must be a whole number, not {shortlist!r}.")
    strategy = make_strategy(name, database.settings, options)
    if like is not None and not strategy.follows_sample and shortlist is None:
        raise UsageError(f"{name} does not follow a sample, unless it is given a shortlist.")
    return Request(
        name,
        strategy.settings(),
        sample=() if like is None else read_sample(Path(like).expanduser(), database.settings),
        shortlist=None if shortlist is None else int(shortlist),
        shortlist_by=shortlist_by,
        near_copies=near_copies,
    )
