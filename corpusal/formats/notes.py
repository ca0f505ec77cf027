"""The notes of a unit: those that an export writes, and telling them from anybody else's.

Translation tools drop a note's attributes and keep its text, so each exported one has a label.
"""

import re
from collections.abc import Iterable

from corpusal.formats.segments import ORDER_REFERENCE, Purpose

LABELS = {
    "brief": "Order brief: ",
    "order": "Order reference: ",
    "note": "Source note: ",
    "document": "Source document: ",
    "terms": "Glossary terms: ",
    "before": "Previous sentence: ",
    "after": "Next sentence: ",
}
_METADATA = "Metadata, "
_LABELLED = (*LABELS.values(), _METADATA)


def label_of(column: str) -> str:
    return LABELS.get(column, f"{_METADATA}{column}: ")


def comment_and_note(texts: Iterable[str], purpose: Purpose) -> tuple[str | None, str | None]:
    """A unit's notes as one text: the translator's comment in a return, and else its note."""
    own = filter(None, (_without_exported(text, purpose) for text in texts))
    text = "; ".join(dict.fromkeys(own))
    return (text or None, None) if purpose == "returns" else (None, text or None)


def order_in(texts: Iterable[str]) -> str | None:
    """The first order reference. One that is labelled as such comes before one that is quoted."""
    text = "\n".join(texts)
    found = re.search(f"(?m)^(?:{LABELS['order']})?({ORDER_REFERENCE})$", text)
    found = found or re.search(f"({ORDER_REFERENCE})", text)
    return found[1] if found else None


def _without_exported(text: str, purpose: Purpose) -> str:
    # A tool may put all the notes of a unit in one, a line each.
    lines = (" ".join(line.split()) for line in text.splitlines())
    if purpose != "returns":
        lines = (line.removeprefix(LABELS["note"]) for line in lines)
    return " ".join(
        line
        for line in lines
        if line and not line.startswith(_LABELLED) and not re.fullmatch(ORDER_REFERENCE, line)
    )
