"""Telling whether a code or a name in a file means one of the project's languages."""

import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from typing import Literal

from babel import Locale, UnknownLocaleError

from corpusal.formats.segments import Request
from corpusal.text.languages import base_language, closeness

# "target only": the file translates a third language into the project's source language.
Direction = Literal["forward", "reversed", "source only", "target only"]

_CODE = re.compile(r"(?ai)[a-z]{2,3}([-_][a-z0-9]{1,8})*")


def side_of(code: str, source: str, target: str) -> tuple[str, int] | None:
    """Whether `code` is the "source" or the "target" language, and how closely."""
    to_source, to_target = closeness(code, source), closeness(code, target)
    if to_source == to_target:
        return None
    return ("source", to_source) if to_source > to_target else ("target", to_target)


def direction(source: str | None, target: str | None, request: Request) -> Direction | None:
    """How a file's languages map to the project's, or None. A missing code matches any."""
    ours, theirs = request.codes
    forward = [closeness(source or ours, ours), closeness(target or theirs, theirs)]
    backward = [closeness(target or "", ours), closeness(source or theirs, theirs)]
    if all(backward) and sum(backward) > sum(forward) and request.purpose != "returns":
        return "reversed"
    if all(forward):
        return "forward"
    if request.purpose == "pool" and (forward[0] or backward[0]):
        return "source only" if forward[0] else "target only"
    return None


def oriented(
    source: str, target: str | None, skip: str | None, way: Direction | None
) -> tuple[str | None, str | None, str | None]:
    """A unit's (source, target, reason to skip), in the project's direction."""
    match way:
        case "forward":
            return source, target, skip
        case "source only":
            return source, None, None
        case "reversed" | "target only":
            return None if skip else target, source if way == "reversed" else None, skip
    return None, None, "in other languages"


def is_code(text: str) -> bool:
    """Whether this is the code of a well-known language, such as `es`, `spa` or `pt_BR`."""
    if not _CODE.fullmatch(text.strip()):
        return False
    language = base_language(text)  # most three-letter words are the code of some language
    return len(language) == 2 and language in _locale("en").languages


@cache
def names(*spoken: str) -> dict[str, str]:
    """Codes by folded name, as speakers of English and of the given languages call them."""
    found: dict[str, str] = {}
    for language in ("en", *spoken):
        with suppress(UnknownLocaleError, ValueError):
            listed = _locale(base_language(language)).languages
            found |= {fold(name): code for code, name in listed.items() if code != "root"}
    return found


def fold(text: str) -> str:
    """Lower-case words without accents or punctuation: `Inglés (EE. UU.)` is `ingles ee uu`."""
    letters = unicodedata.normalize("NFKD", re.sub(r"(?<=[a-z])(?=[A-Z][a-z]|ID)", " ", text))
    plain = "".join(char for char in letters if not unicodedata.combining(char))
    return " ".join(re.findall(r"[^\W_]+|#", plain.casefold()))


def mismatch(found: Iterable[str], request: Request) -> str:
    """The message for a file that lacks the project's languages."""
    source, target = request.codes
    wanted = (
        f"text in {source}"
        if request.purpose == "pool"
        else f"translations from {source} to {target}"
    )
    return (
        f"the file has no {wanted}; the languages found are "
        f"{', '.join(sorted(set(found))) or 'none'}. If it labels them wrongly, name the codes "
        "to read with --source-column and --target-column."
    )


@cache
def _locale(language: str) -> Locale:
    return Locale(language)
