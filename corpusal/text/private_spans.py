"""The part of a text that is private."""

from collections.abc import Iterable
from typing import NamedTuple

BLANK = "{"  # stands for each character that has been dealt with, and is neither cue nor value


class Span(NamedTuple):
    start: int
    end: int
    kind: str


def blanked(text: str, spans: Iterable[Span]) -> str:
    for start, end, _ in spans:
        text = text[:start] + BLANK * (end - start) + text[end:]
    return text


def merged(spans: Iterable[Span]) -> list[Span]:
    """Overlapping spans become one, of the kind that starts first, is longest, or came first."""
    apart: list[Span] = []
    for span in sorted(spans, key=lambda span: (span.start, -span.end)):
        if apart and span.start < apart[-1].end:
            apart[-1] = apart[-1]._replace(end=max(span.end, apart[-1].end))
        else:
            apart.append(span)
    return apart
