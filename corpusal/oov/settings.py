"""The `[oov]` table of corpusal.toml."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any

from corpusal.errors import UsageError
from corpusal.validation import check_keys

_LEXICONS = ("wordnet", "table", "neighbours")
_RANGES = {"max_count": (0, 10**6), "depth": (0, 10), "replacements": (1, 100), "n_best": (1, 20)}


@dataclass(frozen=True)
class ExpertSettings:
    """Paths start from the project's folder."""

    candidates: str = "wordnet"
    wordnet: str = ""
    table: str = ""
    known_words: str = ""
    max_count: int = 0  # a word seen at most so often in training is unknown
    depth: int = 2  # hypernym links
    replacements: int = 20  # the most that are translated for one word
    n_best: int = 3


def read_settings(table: Mapping[str, Any]) -> ExpertSettings:
    check_keys(table, tuple(each.name for each in fields(ExpertSettings)), "[oov]")
    for key, value in table.items():
        if key in _RANGES:
            least, most = _RANGES[key]
            if type(value) is not int or not least <= value <= most:
                raise UsageError(f"[oov] {key} must be from {least} to {most:,}, not {value!r}.")
        elif not isinstance(value, str):
            raise UsageError(f"[oov] {key} must be text in quotes, not {value!r}.")
    implied: dict[str, Any] = {"candidates": "table"} if table.get("table") else {}
    settings = ExpertSettings(**{**implied, **table})
    if settings.candidates not in _LEXICONS:
        raise UsageError(f"[oov] candidates must be one of {', '.join(_LEXICONS)}.")
    if settings.candidates == "table" and not settings.table:
        raise UsageError('[oov] needs a line such as table = "synonyms.tsv".')
    return settings
