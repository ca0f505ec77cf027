"""The `[oov]` table of corpusal.toml."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from annotated_types import Interval

from corpusal.errors import UsageError
from corpusal.validation import Natural, validated


@dataclass(frozen=True)
class ExpertSettings:
    """Paths start from the project's folder."""

    candidates: Literal["wordnet", "table", "neighbours"] = "wordnet"
    wordnet: str = ""
    table: str = ""
    known_words: str = ""
    max_count: Natural = 0  # a word seen at most so often in training is unknown
    depth: Annotated[int, Interval(ge=0, le=10)] = 2  # hypernym links
    replacements: Annotated[int, Interval(ge=1, le=100)] = 20  # the most translated for one word
    n_best: Annotated[int, Interval(ge=1, le=20)] = 3


def read_settings(table: Mapping[str, Any]) -> ExpertSettings:
    implied = {"candidates": "table"} if table.get("table") else {}
    settings = validated(ExpertSettings, {**implied, **table}, "[oov]")
    if settings.candidates == "table" and not settings.table:
        raise UsageError('[oov] needs a line such as table = "synonyms.tsv".')
    return settings
