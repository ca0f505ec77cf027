"""Recognising column headers such as `source`, `ES` or `segment id`."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache

from babel import Locale, UnknownLocaleError

from corpusal.formats import languages
from corpusal.formats.languages import fold
from corpusal.formats.segments import Request
from corpusal.formats.term_status import BANNING_WORDS
from corpusal.text.languages import base_language, closeness

_SIDES = {
    **dict.fromkeys(["source", "src", "original", "origen", "quelle", "msgid"], "source"),
    **dict.fromkeys(["target", "tgt", "trg", "translation", "translated", "msgstr"], "target"),
    **dict.fromkeys(["reference", "ref", "traduccion", "traduction", "traducao"], "target"),
    **dict.fromkeys(["traduzione", "ubersetzung", "destino", "cible", "ziel"], "target"),
}
_TEXT_WORDS = {
    "text",
    "texts",
    "sentence",
    "sentences",
    "segment",
    "segments",
    "string",
    "content",
    "term",
}
_FILLERS = _TEXT_WORDS | {"language", "lang", "in", "final", "your"}
_ID = re.compile(r"((sentence|segment|seg|unit|string|source|row) ?)?id|#|key|nr|number")
# Not `note`, which an export fills with what came with the string.
_COMMENT = re.compile(
    r"((translator|reviewer|vendor)( ?s)? )?"
    r"(comments?|remarks?|notes|answer|comentarios?|commentaires?|kommentare?|observaciones)"
    r"|(translator|reviewer|vendor)( ?s)? note"
)
_NOTE = re.compile(
    r"((developer|dev|translator|source|string|extracted)( ?s)? )?"
    r"(notes?|comments?|context|description|instructions?)"
    r"( (for|to) (the )?translators?)?|descripcion|notas?|comentarios?"
)
_EXACT_CONTEXTS = ("msgctxt", "disambiguation")
_CONTEXTS = ("context", "meaning", "contexto", "contexte", "kontext")
# `Spanish (draft)` and `es_notes` name a language, but do not hold its text.
_BESIDE_THE_TEXT = re.compile(
    r"\b(draft|machine|match|suggestion|old|previous|back|notes?|comments?|context|description"
    r"|terms|status|length|count|score)\b|. mt$|^mt ."
)
# CLDR's Chinese has each name only in one script.
_CHINESE = {"繁體中文": "zh-Hant", "正體中文": "zh-Hant", "簡體中文": "zh-Hans"}
_LONGEST_NAME = 60
REMARKS = ("comment", "note", "context")  # roles that several columns may share


@dataclass(frozen=True)
class ColumnRole:
    role: str  # a column of SEGMENT_SCHEMA, or "other": a third language
    strength: int  # of two columns with the same role, the higher is chosen
    language: str | None = None  # the code of the language that the header names


def column_role(name: str, request: Request) -> ColumnRole | None:
    """The role that a header gives its column, or None if the header is unknown."""
    name = name.strip()
    if not name or len(name) > _LONGEST_NAME or name[-1] in ".!?":
        return None
    folded = fold(name)
    if _ID.fullmatch(folded):
        # `id` is also the code of Indonesian, which only the other columns can tell.
        return ColumnRole("id", 9 if folded == "id" else 1)
    if folded in ("document", "doc", "document id", "doc id", "docid"):
        return ColumnRole("document", 1)
    if folded in (*_EXACT_CONTEXTS, *_CONTEXTS) and not request.is_glossary:
        return ColumnRole("context", 2 if folded in _EXACT_CONTEXTS else 1)
    if request.purpose == "returns" and folded == "order":
        return ColumnRole("order", 1)
    if request.purpose == "returns" and _COMMENT.fullmatch(folded):
        return ColumnRole("comment", 2)
    if request.purpose == "pool" and _NOTE.fullmatch(folded):
        return ColumnRole("note", 1)
    if folded in ("source", "target"):
        return ColumnRole(folded, 9)

    words = folded.split()
    sides = {_SIDES[word] for word in words if word in _SIDES}
    if code := _language(name, request):
        if BANNING_WORDS.search(folded):
            return None
        if _BESIDE_THE_TEXT.search(folded) and base_language(code) != "mt":
            return None
        if languages.is_anothers(code, request):
            return ColumnRole("other", 1, code)
        side = languages.side_of(code, request.source, request.target)
        fits_both = closeness(code, request.source) and closeness(code, request.target)
        if side is None and len(sides) == 1 and fits_both:
            return ColumnRole(sides.pop(), 4, code)
        return ColumnRole(side[0], 3 + side[1], code) if side else ColumnRole("other", 1, code)
    if not words or len(sides) > 1 or not all(word in _SIDES or word in _FILLERS for word in words):
        return None
    if sides:  # `source language` may hold the text, or only its code
        return ColumnRole(
            sides.pop(), 1 if {"language", "lang", "ref", "reference"} & {*words} else 3
        )
    return ColumnRole("source", 2) if _TEXT_WORDS.issuperset(words) else None


def names_a_side(cell: str) -> bool:
    """Whether it is a word such as `source` or `translation`, with no language."""
    return fold(cell) in _SIDES


def count_known(cells: Sequence[str], request: Request) -> int:
    """How many distinct roles the cells name. A header row scores high, and a data row 0."""
    layout = request.layout
    given = {
        fold(name)
        for name in (layout.source_column, layout.target_column, layout.id_column)
        if name and not name.isdigit()
    }
    roles = set()
    for cell in cells:
        if len(cell) <= _LONGEST_NAME and fold(cell) in given:
            roles.add(fold(cell))
        # "Description" or "Order" is as likely the first string of a table with no header.
        elif (found := column_role(cell, request)) and found.role not in (*REMARKS, "order"):
            # "No" and "Hi" are language codes too, but sentences more often.
            if found.role != "other":
                roles.add(found.role)
            elif len(cell.strip()) > 3 or not cell.istitle():
                roles.add(f"other {base_language(found.language or '')}")
    only_a_third_language = len(roles) == 1 and min(roles).startswith("other ")
    return 0 if only_a_third_language else len(roles)


def _language(name: str, request: Request) -> str | None:
    """The language in a name such as `ES`, `Target (es-MX)`, `text_en` or `Spanish (Mexico)`."""
    outside = re.sub(r"\(.*\)|\[.*\]", " ", name)
    if code := _plain_language(name, request):
        return code
    if code := _plain_language(outside, request):
        details = re.split(r"[,)\]]", re.split(r"[(\[]", name, maxsplit=1)[-1])
    else:  # `Chinese - Traditional`
        first, _, rest = fold(name).partition(" ")
        code, details = languages.names(request.source, request.target).get(first), [rest]
        if not code or rest not in _subtags_by_name(request.source, request.target):
            return None
    for detail in details:
        full = _plain_language(detail, request)
        if full and base_language(full) == base_language(code) and full != base_language(full):
            return full
        if subtag := _subtags_by_name(request.source, request.target).get(fold(detail)):
            code += f"-{subtag}"
    return code


def _plain_language(name: str, request: Request) -> str | None:
    words = [word for word in fold(name).split() if word not in _SIDES and word not in _FILLERS]
    if code := languages.names(request.source, request.target).get(" ".join(words)):
        return code
    if code := _CHINESE.get("".join(words)):
        return code
    # In a code, subtags are joined by -, _ or @: "so be it" is not Somali.
    spelt = re.search("[-_@]".join(map(re.escape, words)), name.lower())
    code = "-".join(words)
    ours = base_language(code) in map(base_language, (request.source, request.target))
    return spelt[0] if words and spelt and (ours or languages.is_code(code)) else None


@cache
def _subtags_by_name(*spoken: str) -> dict[str, str]:
    """Scripts and regions by their folded names and codes: `traditional`, `taiwan`, `tw`."""
    found = {"prc": "CN", "hong kong": "HK", "macao": "MO", "macau": "MO"}
    found |= dict.fromkeys(["繁體", "繁体"], "Hant") | dict.fromkeys(["简体", "簡體"], "Hans")
    for language in ("en", *spoken):
        with suppress(UnknownLocaleError, ValueError):
            locale = Locale(base_language(language))
            for code, name in (*locale.scripts.items(), *locale.territories.items()):
                found |= {fold(name): code, code.lower(): code}
    return found
