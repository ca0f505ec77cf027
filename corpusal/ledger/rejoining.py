"""Undoing what a translation tool did to a returned row: splitting it, and renaming its codes."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

import polars as pl

from corpusal.store import Connection
from corpusal.text.placeholders import PLACEHOLDERS
from corpusal.text.words import join_sentences

_MOST_PIECES = 40
_NUMBERED = re.compile(r"\{[0-9]+\}")

_Row = dict[str, Any]


@dataclass(frozen=True)
class _Bought:
    id: int
    source: str


def rejoined(db: Connection, rows: pl.DataFrame) -> pl.DataFrame:
    """Each run of rows that spells a bought sentence becomes one row with that sentence's source.

    `rows` have a cleaned `source`, `target` and `comment`, a `skip`, and their id as `number`.
    """
    query = """
        SELECT id, source FROM private.sentence
        WHERE id IN (SELECT sentence_id FROM private.selection WHERE experiment_id = 0)
    """
    bought = db.frame(query)
    is_whole = rows["source"].is_in(bought["source"].implode()) | rows["source"].is_null()
    if is_whole.all() and not rows["source"].str.contains(_NUMBERED.pattern).any():
        return rows
    by_outline = defaultdict(list)
    for id, source in bought.iter_rows():
        by_outline[_outline(source)].append(_Bought(id, source))
    mended = list(_mended(rows.to_dicts(), is_whole.to_list(), by_outline))
    return pl.DataFrame(mended, rows.schema)


def _mended(
    rows: list[_Row], is_whole: list[bool], by_outline: dict[str, list[_Bought]]
) -> Iterator[_Row]:
    outlines = [_outline(row["source"] or "") for row in rows]
    start = 0
    while start < len(rows):
        row, end, outline = rows[start], start + 1, ""
        for stop in range(start + 1, min(start + _MOST_PIECES, len(rows)) + 1):
            if not outlines[stop - 1]:
                break
            outline += outlines[stop - 1]
            if outline in by_outline and (stop == start + 1 or not all(is_whole[start:stop])):
                pieces = rows[start:stop]
                ids = {piece["number"] for piece in pieces} - {None}
                fitting = [
                    each
                    for each in by_outline[outline]
                    if (not ids or each.id in ids) and _fits(pieces, each.source)
                ]
                if len({each.source for each in fitting}) == 1:
                    # Which of several entries with this source it is, is settled later.
                    number = fitting[0].id if ids else None
                    row, end = _joined(pieces, fitting[0]) | {"number": number}, stop
        yield row
        start = end


def _outline(text: str) -> str:
    """What is left of a text whatever a tool does to its codes and spaces."""
    return "".join(PLACEHOLDERS.sub("\0", text).split())


def _fits(pieces: Sequence[_Row], source: str) -> bool:
    """A code that lost its text was read as `{1}`. Any other difference is an edit."""
    returned = [code for piece in pieces for code in PLACEHOLDERS.findall(piece["source"])]
    pairs = list(zip(returned, PLACEHOLDERS.findall(source), strict=True))
    is_renamed = any(theirs != ours for theirs, ours in pairs)
    if len(pieces) == 1 and not is_renamed:
        return bool(pieces[0]["source"] == source)
    return all(theirs == ours or _NUMBERED.fullmatch(theirs) for theirs, ours in pairs)


def _joined(pieces: Sequence[_Row], sentence: _Bought) -> _Row:
    originals = iter(PLACEHOLDERS.findall(sentence.source))
    names: dict[str, str] = {}  # a later piece numbers its codes anew, or goes on counting
    targets = []
    for piece in pieces:
        codes = PLACEHOLDERS.findall(piece["source"])
        names.update(zip(codes, islice(originals, len(codes)), strict=True))
        targets.append(PLACEHOLDERS.sub(lambda code: names.get(code[0], code[0]), piece["target"]))
    skips = [piece["skip"] for piece in pieces]
    is_partial = any(targets) and (not all(targets) or (any(skips) and not all(skips)))
    comments = dict.fromkeys(filter(None, (piece["comment"] for piece in pieces)))
    return pieces[0] | {
        "source": sentence.source,
        "target": join_sentences(targets),
        "skip": "partly translated" if is_partial else skips[0],
        "comment": "; ".join(comments) or None,
    }
