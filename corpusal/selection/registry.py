"""Strategies by name: corpusal's own, then those of the `corpusal.strategies` entry points."""

from collections.abc import Mapping
from difflib import get_close_matches
from importlib.metadata import EntryPoint, entry_points
from typing import Any

from corpusal.errors import MissingPartError, UsageError
from corpusal.selection.strategy import Strategy
from corpusal.settings import SETTINGS_FILE, Settings

ENTRY_POINT_GROUP = "corpusal.strategies"

_BUILT_IN = {
    "coverage": "coverage:Coverage",
    "random": "baselines:Random",
    "dwds": "baselines:DensityWeightedDiversity",
    "sss": "baselines:StaticSentenceSorting",
    "lc": "uncertainty:LeastConfidence",
    "nse": "uncertainty:NbestSequenceEntropy",
    "cs": "uncertainty:CoverageSampling",
    "rttl": "uncertainty:RoundTripLikelihood",
    "ss-bow": "similarity:BagOfWordsScore",
    "ss-ce": "similarity:ContextualScore",
    "ss-pe": "similarity:ParaphrasticScore",
    "coreset": "coreset:Coreset",
}


def strategy_names() -> list[str]:
    plug_ins = sorted(entry_points(group=ENTRY_POINT_GROUP).names - _BUILT_IN.keys())
    return [*_BUILT_IN, *plug_ins]


def is_strategy(name: str) -> bool:
    """Quick for corpusal's own, while listing plug-ins reads every installed package."""
    return name in _BUILT_IN or name in strategy_names()


def strategy_class(name: str) -> type[Strategy]:
    if name in _BUILT_IN:
        entry = EntryPoint(
            name, f"corpusal.selection.strategies.{_BUILT_IN[name]}", ENTRY_POINT_GROUP
        )
    elif name in strategy_names():
        entry = entry_points(group=ENTRY_POINT_GROUP)[name]
    else:
        close = get_close_matches(name.lower(), strategy_names(), n=1)
        hint = f" Did you mean {close[0]}?" if close else ""
        raise UsageError(f"There is no strategy {name!r}.{hint} See `corpusal strategies`.")
    try:
        found = entry.load()
    except Exception as error:  # a plug-in can fail in any way
        raise MissingPartError(
            f"The strategy {name} ({entry.value}) does not load: {error}"
        ) from error
    if not (isinstance(found, type) and issubclass(found, Strategy)):
        raise MissingPartError(f"{entry.value} is not a subclass of corpusal.selection.Strategy.")
    return found


def make_strategy(
    name: str, settings: Settings, options: Mapping[str, Any] | None = None
) -> Strategy:
    """With the settings of `[strategies.NAME]`, overridden by `options`."""
    stored = settings.table("strategies").get(name, {})
    if not isinstance(stored, dict):
        raise UsageError(f"In {SETTINGS_FILE}, put {name}'s settings under [strategies.{name}].")
    return strategy_class(name).configured({**stored, **(options or {})})
