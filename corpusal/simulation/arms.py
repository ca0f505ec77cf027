"""The arms of a simulation, from `--strategies coverage,dwds:k=2,rttl:shortlist=5000`."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from corpusal.errors import UsageError
from corpusal.models.cache import as_json
from corpusal.models.live import check_seed
from corpusal.models.records import BASELINE, CEILING
from corpusal.options import ChoiceOptions, SimulateOptions, split_names
from corpusal.selection import Context, Need
from corpusal.selection.registry import make_strategy, strategy_class
from corpusal.selection.request import Request
from corpusal.selection.requirements import PlannedModel, check_request, make_request, needs_of
from corpusal.selection.signature import digest
from corpusal.store import Database

_BEFORE_SETTING = re.compile(r":(?=[\w-]+=)")  # not every colon: a value may be C:\sample.txt


@dataclass(frozen=True)
class Arm:
    """One strategy with one seed."""

    label: str
    seed: int
    request: Request | None  # None for the ceiling, which chooses nothing
    needs: frozenset[Need] = frozenset()
    buys_on_to: tuple[float | str, ...] = ()  # multiples of what the rounds bought

    def name_in(self, simulation: str) -> str:
        return f"{simulation}/{self.label}/{self.seed}"

    def describe(self) -> dict[str, Any]:
        """How it chooses, for telling whether a stored arm with its label is this one."""
        if self.request is None:
            return {}
        like = self.request.aimed_at.sample if self.request.aimed_at else ()
        return dict(as_json(self.request.choices() | {"sample": digest(like)}))

    def chooses_as(self, stored: Mapping[str, Any]) -> bool:
        """Seeds aside. An option that the stored arm did not know of had its default."""
        if self.request is None:
            return not stored
        defaults: dict[str, Any] = as_json(Request().choices())
        return defaults | dict(stored) | {"seed": self.seed} == self.describe()


def make_arms(database: Database, options: SimulateOptions, planned: PlannedModel) -> list[Arm]:
    """`like` goes to the strategies that can follow it, and `shortlist` to the costly ones."""
    like, shortlist = None if options.like is None else str(options.like), options.shortlist
    seeds = range(options.first_seed, options.first_seed + options.seeds)
    check_seed(seeds[-1])
    arms: dict[tuple[str, int], Arm] = {}
    for specification in split_names(options.strategies):
        name, settings = _parse(specification)
        kind = strategy_class(name)
        if shortlist is not None and kind.needs:
            settings.setdefault("shortlist", str(shortlist))
        if like is not None and (kind.follows_aim or "shortlist" in settings):
            settings.setdefault("like", like)
        if not options.aim and (kind.follows_aim or "shortlist" in settings):
            settings.setdefault("aim", "false")
        label = _label(name, settings)
        multiples = _multiples(name, settings.pop("to", None), split_names(options.random_to))
        request = _request(database, name, settings, options.near_copies)
        needs = needs_of(check_request(Context.live(database, request), planned))
        for seed in seeds:
            arm = Arm(label, seed, replace(request, seed=seed), needs, multiples)
            if arms.setdefault((label, seed), arm) != arm:
                raise UsageError(f"Two strategies would both be called {label}. Rename a file.")
    if not arms:
        raise UsageError("Name the strategies to compare, such as --strategies random,coverage.")
    if like is not None and not any(arm.request and arm.request.aimed_at for arm in arms.values()):
        raise UsageError("None of these strategies follows --like. Add coverage, or --shortlist N.")
    return [*arms.values(), *[Arm(CEILING, seeds[0], None)] * options.ceiling]


def _parse(specification: str) -> tuple[str, dict[str, str]]:
    name, *assignments = _BEFORE_SETTING.split(specification.strip())
    pairs = (assignment.split("=", 1) for assignment in assignments)
    return name, {key.replace("-", "_"): value for key, value in pairs}


def _label(name: str, settings: Mapping[str, str]) -> str:
    shown = {key: value if key == "where" else Path(value).name for key, value in settings.items()}
    return ":".join([name, *(f"{key}={value}" for key, value in sorted(shown.items()))])


def _multiples(name: str, own: str | None, shared: list[float | str]) -> tuple[float | str, ...]:
    if own is not None and (name != BASELINE or not shared):
        raise UsageError("The setting to= is for random, in a simulation with --random-to.")
    if name != BASELINE:
        return ()
    return tuple(shared) if own is None else (own,)


def _request(
    database: Database, name: str, settings: Mapping[str, str], near_copies: bool
) -> Request:
    options = dict(settings)
    like, shortlist = options.pop("like", None), options.pop("shortlist", None)
    shortlist_by, where = options.pop("shortlist_by", "coverage"), options.pop("where", None)
    if (aim := options.pop("aim", "true").lower()) not in ("true", "false"):
        raise UsageError(f"aim must be true or false, not {aim!r}.")
    if shortlist is not None and not shortlist.isdecimal():
        raise UsageError(f"shortlist must be a whole number, not {shortlist!r}.")
    strategy = make_strategy(name, database.settings, options)
    choice = ChoiceOptions(
        name,
        options=strategy.settings(),
        where=where,
        like=like,
        aim=aim == "true",
        shortlist=None if shortlist is None else int(shortlist),
        shortlist_by=shortlist_by,
        near_copies=near_copies,
    )
    return make_request(choice, database, own_aim=False)
