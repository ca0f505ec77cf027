"""Highlighting for rankers: the unknown word, and where the translations differ."""

import re
from collections import Counter
from collections.abc import Sequence

from textual.content import Content

from corpusal.oov.records import DISCARDED, RankingTask

from ...text import ERROR, MUTED, SUCCESS, WARNING, plain

MARKED = "bold $text-accent"

_PIECES = re.compile(r"[^\s.,;:!?]+|.", re.DOTALL)
_SHARED_BY = 0.75  # of the translations; not all, or one that strays would light up the rest
_RANK_STYLES = {1: SUCCESS, 2: "$text-primary", 3: WARNING, 4: WARNING, DISCARDED: ERROR}


def marked_source(task: RankingTask) -> Content:
    word = plain(task.source[task.start : task.end], f"{MARKED} underline")
    return plain(task.source[: task.start]) + word + plain(task.source[task.end :])


def marked_differences(texts: Sequence[str]) -> list[Content]:
    """Highlight words that few of the texts share. No text is the baseline, so none stands out."""
    numbered = [_numbered(_PIECES.findall(text)) for text in texts]
    holders = Counter(piece for pieces in numbered for piece in pieces)
    shared = {piece for piece, count in holders.items() if count >= _SHARED_BY * len(texts)}
    return [
        Content().join(
            plain(text, "" if (text, repeat) in shared or text.isspace() else MARKED)
            for text, repeat in pieces
        )
        for pieces in numbered
    ]


def badge(rank: int | None) -> Content:
    if rank is None:
        return plain(" · ", MUTED)
    return plain(" x " if rank == DISCARDED else f" {rank} ", f"bold reverse {_RANK_STYLES[rank]}")


def _numbered(pieces: list[str]) -> list[tuple[str, int]]:
    """A word's second occurrence is a difference if the others have it only once."""
    seen: Counter[str] = Counter()
    numbered = []
    for piece in pieces:
        seen[piece] += 1
        numbered.append((piece, seen[piece]))
    return numbered
