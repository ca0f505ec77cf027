"""Checking the `[engine]` table against a dataclass of settings."""

import hashlib
import math
from collections.abc import Mapping
from dataclasses import Field, field, fields, replace
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from corpusal.errors import UsageError
from corpusal.validation import check_keys

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

Settings = TypeVar("Settings", bound="DataclassInstance")
Value = TypeVar("Value")

_KINDS = {bool: "true or false", int: "a whole number", float: "a number", str: "text in quotes"}


def option(
    default: Value, *, least: float = 0, below: float = math.inf, choices: tuple[str, ...] = ()
) -> Value:
    """A dataclass field with its range."""
    return field(default=default, metadata={"least": least, "below": below, "choices": choices})


def override(settings: Settings, options: Mapping[str, Any]) -> Settings:
    known = {each.name: each for each in fields(settings)}
    check_keys(options, tuple(known), "[engine]")
    return replace(settings, **{key: _checked(known[key], options[key]) for key in options})


def _checked(setting: Field[Any], value: Any) -> Any:
    kind, rule = type(setting.default), setting.metadata
    least, below = rule.get("least", 0), rule.get("below", math.inf)
    if kind is float and type(value) is int:
        value = float(value)
    if type(value) is not kind:
        wanted = _KINDS[kind]
    elif kind in (int, float) and not least <= value < below:
        wanted = f"at least {least:g}" + (f" and below {below:g}" if below < math.inf else "")
    elif rule.get("choices") and value not in rule["choices"]:
        wanted = f"one of {', '.join(filter(None, rule['choices']))}"
    else:
        return value
    raise UsageError(f"[engine] {setting.name} must be {wanted}, not {value!r}.")


def resolve(root: Path, name: str) -> Path:
    return root / Path(name).expanduser()


def digest(*paths: Path) -> str:
    """Tells a base model that was replaced from one that was only moved."""
    parts = (_file_digest(path, path.stat().st_mtime_ns) for path in paths if path.is_file())
    return hashlib.sha256(b"".join(parts)).hexdigest()[:16]


@lru_cache
def _file_digest(path: Path, _written: int) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()
