"""Writing XML a frame at a time, with placeholders as protected codes."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from xml.sax.saxutils import escape, quoteattr

import polars as pl

from corpusal.text.languages import bcp_47
from corpusal.text.messages import has_placeholders
from corpusal.text.placeholders import PLACEHOLDERS

DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'

SUGGESTIONS = ("match", "match_source", "match_target", "draft")
_NOT_NOTES = ("id", "source", "target", "brief", "comment", *SUGGESTIONS)


def as_xml(frame: pl.DataFrame, code: str) -> pl.DataFrame:
    """Every column as XML text, with nulls for any suggestion, order or brief that it lacks.

    `code` is the element for a placeholder in the source or target, with `{id}` and `{text}` to
    fill in. In the other columns, placeholders stay text.
    """
    optional = (*SUGGESTIONS, "order", "brief")
    frame = frame.with_columns(pl.lit(None).alias(n) for n in optional if n not in frame.columns)
    frame = frame.cast(pl.String)
    xml = frame.select(
        pl.all().str.replace_many(["&", "<", ">", '"'], ["&amp;", "&lt;", "&gt;", "&quot;"])
    )
    rows = frame.select(has_placeholders(pl.col("source"))).to_series().arg_true()
    if rows.is_empty():
        return xml
    sides = ("source", "target")
    coded = [list(_coded(texts, code)) for texts in frame[rows].select(sides).iter_rows()]
    return xml.with_columns(
        xml[side].scatter(rows, pl.Series(texts, dtype=pl.String))
        for side, texts in zip(sides, zip(*coded, strict=True), strict=True)
    )


def note_columns(frame: pl.DataFrame) -> list[str]:
    return [name for name in frame.columns if name not in _NOT_NOTES]


def wrapped(*parts: str | pl.Expr) -> pl.Expr:
    """Concatenate markup and columns. The result is empty if any column is null."""
    return pl.concat_str(pl.lit(p) if isinstance(p, str) else p for p in parts).fill_null("")


def language_tag(code: str) -> str:
    """As a quoted attribute value."""
    return quoteattr(bcp_47(code))


def rendered(frame: pl.DataFrame, unit: pl.Expr) -> bytes:
    return "".join(frame.select(unit).to_series()).encode() if frame.height else b""


def _coded(texts: Iterable[str | None], code: str) -> Iterator[str | None]:
    ids: dict[tuple[str, int], int] = {}  # by placeholder, and how often it has come before
    for text in texts:
        if text is None:
            yield None
            continue
        seen: defaultdict[str, int] = defaultdict(int)
        pieces = PLACEHOLDERS.split(text)
        parts = [escape(pieces[0])]
        for placeholder, after in zip(PLACEHOLDERS.findall(text), pieces[1:], strict=True):
            number = ids.setdefault((placeholder, seen[placeholder]), len(ids) + 1)
            seen[placeholder] += 1
            parts += (
                code.format(id=number, text=escape(placeholder, {'"': "&quot;"})),
                escape(after),
            )
        yield "".join(parts)
