"""ICU messages that choose between texts: `{n, plural, one {# file} other {# files}}`."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from pyicumessageformat import Parser

CHOICE_START = re.compile(r"\{\s?[\w.]+\s?,\s?(?:plural|select|selectordinal)\s?,")

_PARSER = Parser({"include_indices": True, "require_other": False})
_FOREIGN = re.compile(r"\{\{[^{}]+\}\}")  # Angular writes these inside its ICU messages

Span = tuple[int, int]


@dataclass(frozen=True)
class Choice:
    argument: str
    kind: str  # plural, select or selectordinal
    offset: int
    cases: dict[str, frozenset[str]]  # by selector, the arguments that its text shows, `#` too


@dataclass(frozen=True)
class Message:
    choices: list[Choice]
    syntax: list[Span]  # of the choices, around the texts of their cases
    arguments: list[Span]  # `#` and `{name}`


def parse_message(text: str) -> Message | None:
    """None if the text is no valid ICU message."""
    for attempt in (text, _FOREIGN.sub(lambda found: "_" * len(found[0]), text)):
        tokens: list[dict[str, str]] = []
        with suppress(SyntaxError, ValueError):
            return _message(list(_nodes(_PARSER.parse(attempt, tokens))), tokens)
    return None


def _message(nodes: list[dict[str, Any]], tokens: list[dict[str, str]]) -> Message:
    arguments = [(node["start"], node["end"]) for node in nodes if "options" not in node]
    in_arguments = {at for span in arguments for at in range(*span)}
    syntax: list[Span] = []
    end = 0
    for token in tokens:
        start, end = end, end + len(token["text"])
        if token["type"] != "text" and start not in in_arguments:
            if syntax and syntax[-1][1] == start:
                start = syntax.pop()[0]
            syntax.append((start, end))
    return Message([_choice(node) for node in nodes if "options" in node], syntax, arguments)


def _choice(node: dict[str, Any]) -> Choice:
    cases = {
        selector: frozenset(each["name"] for each in _nodes(case) if "options" not in each)
        for selector, case in node["options"].items()
    }
    return Choice(node["name"], node["type"], node.get("offset", 0), cases)


def _nodes(parts: list[Any]) -> Iterator[dict[str, Any]]:
    """Every argument and choice, at any depth."""
    for part in parts:
        if isinstance(part, dict):
            yield part
            for case in part.get("options", {}).values():
                yield from _nodes(case)
