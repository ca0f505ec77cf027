"""Engines by name: the built-in ones, and those of the entry-point group `corpusal.engines`."""

from collections.abc import Mapping
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from typing import Any

from corpusal.engines.base import Engine
from corpusal.errors import EngineError, UsageError

ENTRY_POINT_GROUP = "corpusal.engines"

_BUILT_IN = {
    "fairseq": "corpusal.engines.fairseq.engine:FairseqEngine",
    "huggingface": "corpusal.engines.huggingface.engine:HuggingFaceEngine",
    "server": "corpusal.engines.server.engine:ServerEngine",
    "command": "corpusal.engines.command:CommandEngine",
}


def engine_class(name: str) -> type[Engine]:
    known = {point.name: point for point in entry_points(group=ENTRY_POINT_GROUP)}
    known |= {key: EntryPoint(key, value, ENTRY_POINT_GROUP) for key, value in _BUILT_IN.items()}
    if not isinstance(name, str) or name not in known:
        raise UsageError(f"[engine] names no engine {name!r}. Known: {', '.join(sorted(known))}.")
    try:
        found = known[name].load()
    except Exception as error:
        raise EngineError(f"The engine {name!r} could not be loaded: {error}") from error
    if not (isinstance(found, type) and issubclass(found, Engine)):
        raise EngineError(f"{known[name].value} must be a subclass of corpusal.engines.Engine.")
    if getattr(found, "name", None) != name:
        raise EngineError(f"{known[name].value} must have the class attribute name = {name!r}.")
    return found


def make_engine(
    table: Mapping[str, Any],
    source: str,
    target: str,
    *,
    preset: str | None = None,
    root: Path | None = None,
) -> Engine:
    """The engine that the `[engine]` table describes. `root` is the project's folder."""
    options = dict(table) | ({} if preset is None else {"preset": preset})
    kind = engine_class(options.pop("name", "fairseq"))
    return kind(source, target, options, (root or Path.cwd()).resolve())
