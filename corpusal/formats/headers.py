"""Recognising column headers such as `source`, `ES` or `segment id`."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from corpusal.formats import languages
from corpusal.formats.languages import fold
from corpusal.formats.segments import Request
from corpusal.text.languages import closeness

_SIDES = {
    **dict.fromkeys(["source", "src", "original", "origen", "quelle", "msgid"], "source"),
    **dict.fromkeys(["target", "tgt", "trg", "translation", "translated", "msgstr"], "target"),
    **dict.fromkeys(["reference", "ref", "traduccion", "traduction", "traducao"], "target"),
    **dict.fromkeys(["traduzione", "ubersetzung", "destino", "cible", "ziel"], "target"),
}
_TEXT_WORDS = {"text", "texts", "sentence", "sentences", "segment", "segments", "string", "content"}
_FILLERS = _TEXT_WORDS | {"language", "lang", "in", "final", "your"}
_ID = re.compile(r"((sentence|segment|seg|unit|string|source|row) ?)?id|#|key|nr|number")
# Not `note`, which an export fills with what came with the string.
_COMMENT = re.compile(
    r"((translator|reviewer|vendor)( ?s)? )?"
    r"(comments?|remarks?|notes|answer|comentarios?|commentaires?|kommentare?|observaciones)"
    r"|(translator|reviewer|vendor)( ?s)? note"
)
_LONGEST_NAME = 60


@dataclass(frozen=True)
class ColumnRole:
    role: str  # "id", "source", "target", "document", "order", "comment", or "other": a language
    strength: int  # of two columns with the same role, the higher is chosen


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
    if request.purpose == "returns" and folded == "order":
        return ColumnRole("order", 1)
    if request.purpose == "returns" and _COMMENT.fullmatch(folded):
        return ColumnRole("comment", 2)
    if folded in ("source", "target"):
        return ColumnRole(folded, 9)

    words = folded.split()
    sides = {_SIDES[word] for word in words if word in _SIDES}
    if code := _language(name, request):
        side = languages.side_of(code, request.source, request.target)
        if side is None and len(sides) == 1 and closeness(code, request.source):
            return ColumnRole(sides.pop(), 4)
        return ColumnRole(side[0], 3 + side[1]) if side else ColumnRole("other", 1)
    if not words or len(sides) > 1 or not all(word in _SIDES or word in _FILLERS for word in words):
        return None
    if sides:  # `source language` may hold the text, or only its code
        return ColumnRole(
            sides.pop(), 1 if {"language", "lang", "ref", "reference"} & {*words} else 3
        )
    return ColumnRole("source", 2) if _TEXT_WORDS.issuperset(words) else None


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
        elif found := column_role(cell, request):
            # "No" and "Hi" are language codes too, but sentences more often.
            if found.role != "other":
                roles.add(found.role)
            elif len(cell.strip()) > 3 or not cell.istitle():
                roles.add(f"other {fold(cell)}")
    only_a_third_language = len(roles) == 1 and min(roles).startswith("other ")
    return 0 if only_a_third_language else len(roles)


def _language(name: str, request: Request) -> str | None:
    """The language in a name such as `ES`, `Target (es-MX)`, `text_en` or `Spanish (Mexico)`."""
    known = languages.names(request.source, request.target)
    outside = re.sub(r"\(.*\)|\[.*\]", " ", name)
    for part in (name, outside):
        words = [word for word in fold(part).split() if word not in _SIDES and word not in _FILLERS]
        if code := known.get(" ".join(words)):
            return code
        code = "-".join(words)
        # In a code, subtags are joined by - or _: "so be it" is not Somali.
        spelt = code in part.lower().replace("_", "-")
        ours = closeness(code, request.source) or closeness(code, request.target)
        if words and spelt and (ours or languages.is_code(code)):
            return code
    return None
