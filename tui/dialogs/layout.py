"""The fields for a file whose format, encoding or columns cannot be detected."""

from textual.app import ComposeResult

import corpusal

from ..widgets.form import Form, choice_field, text_field, tick_field

_HINTS = {
    "encoding": "such as utf-16 or cp1251",
    "delimiter": "what separates a table's cells",
    "source_column": "a header, a number from 1, or a language code",
    "target_column": "likewise",
    "id_column": "a header, or a number from 1",
    "sheet": "of a workbook",
}
_HEADER = {"": "find out", "yes": "names the columns", "no": "is text"}

LAYOUT_KEYS = ("format", *_HINTS, "header")


def layout_fields() -> ComposeResult:
    """Show those of `LAYOUT_KEYS` only while `layout` is ticked."""
    from corpusal.formats.registry import FORMATS  # loads polars

    yield tick_field("layout", "Give the format, encoding or columns")
    yield choice_field("format", "Format", {"": "find out"} | {f.name: f.name for f in FORMATS})
    for key, hint in _HINTS.items():
        yield text_field(key, key.replace("_", " ").capitalize(), hint=hint)
    yield choice_field("header", "First row", _HEADER)


def read_layout(form: Form) -> "corpusal.Layout | None":
    if not form.ticked("layout"):
        return None
    header = {"yes": True, "no": False}.get(form.choice("header"))
    texts = {key: form.text(key) for key in _HINTS}
    return corpusal.Layout(form.choice("format") or None, header=header, **texts)
