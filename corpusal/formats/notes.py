"""The notes of a unit: those that an export writes, and telling them from anybody else's.

Translation tools drop a note's attributes and keep its text, so each exported line has a label.
"""

import re
from collections.abc import Iterable

from corpusal.formats.segments import ORDER_REFERENCE, Purpose

LABELS = {
    "brief": "Order brief: ",
    "order": "Order reference: ",
    "match": "Memory match, percent: ",
    "match_source": "Memory match, source: ",
    "match_target": "Memory match, target: ",
    "draft": "Machine draft to post-edit: ",
    "context": "Source context: ",
    "note": "Source note: ",
    "document": "Source document: ",
    "terms": "Glossary terms: ",
    "before": "Previous sentence: ",
    "after": "Next sentence: ",
}
_METADATA = "Metadata, "
_LABELLED = (*LABELS.values(), _METADATA)
# Programs also call a description, or the sentences around, a context. One that tells entries apart
# is a short label, such as `verb`. For `re` and polars alike.
CONTEXT_LABEL = r"^\s*[^\n]{0,59}[^\s.!?…。！？]\s*$"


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


def context_in(texts: Iterable[str]) -> str | None:
    """The context in a note that an export wrote."""
    found = re.search(f"(?m)^ *{LABELS['context']}(.+)", "\n".join(texts))
    return found[1] if found else None


def _without_exported(text: str, purpose: Purpose) -> str:
    # A translator may add a line to the exported note.
    lines = (" ".join(line.split()) for line in text.splitlines())
    if purpose != "returns":
        lines = (line.removeprefix(LABELS["note"]) for line in lines)
    return " ".join(
        line
        for line in lines
        if line and not line.startswith(_LABELLED) and not re.fullmatch(ORDER_REFERENCE, line)
    )
