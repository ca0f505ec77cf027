"""Finds and masks personal data and secrets. What they look like is in `private_patterns`."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple

import polars as pl

from corpusal.errors import UsageError
from corpusal.text.private_patterns import RULES, VARIANTS, Rule

KINDS: tuple[str, ...] = (
    "email",
    "phone",
    "card",
    "iban",
    "national_id",
    "ip_address",
    "key",
    "password",
    "birth_date",
)

_FOUND = pl.Schema({"row": pl.UInt32, "kind": pl.String, "start": pl.UInt32, "end": pl.UInt32})
_MARK = "\0"  # cleaned text has no control characters
_MAX_PASSES = 8  # a text that still shows values after so many is masked whole


class _Span(NamedTuple):
    start: int
    end: int
    kind: str


@dataclass(frozen=True)
class Screen:
    """Looks for private values in cleaned texts.

    `language` is that of the texts, and says whose national phone numbers are likely. `kinds` are
    the built-in kinds that are on. `patterns` gives further kinds, each with a regular expression
    in polars' syntax; if that has a group named `value`, only the group is private.
    """

    language: str
    kinds: tuple[str, ...] = KINDS
    patterns: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for kind in self.kinds:
            if kind not in KINDS:
                raise UsageError(
                    f"{kind!r} is not a kind of private data. Choose from: {', '.join(KINDS)}."
                )
        for kind, pattern in self.patterns.items():
            _check_pattern(kind, pattern)

    def find(self, texts: pl.Series) -> pl.DataFrame:
        """The `row`, `kind`, `start` and `end` of each value, in order and without overlaps.

        `start` and `end` count characters, and `end` is exclusive.
        """
        found = [
            (row, span.kind, span.start, span.end)
            for row, spans in sorted(self._spans(texts).items())
            for span in spans
        ]
        return pl.DataFrame(found, schema=_FOUND, orient="row")

    def kinds_in(self, texts: pl.Series) -> pl.Series:
        """Each text's kinds, such as "email, phone", or null. Users' own come last, by name."""
        order = dict.fromkeys((*KINDS, *sorted(self.patterns)))
        named = {}
        for row, spans in self._spans(texts).items():
            present = {span.kind for span in spans}
            named[row] = ", ".join(kind for kind in order if kind in present)
        nulls = pl.Series(texts.name, dtype=pl.String).extend_constant(None, len(texts))
        return _with_rows(nulls, named)

    def mask(self, texts: pl.Series) -> pl.Series:
        """The texts with {EMAIL} for a first address, {EMAIL_2} for another, and so on."""
        texts = texts.cast(pl.String)
        masked: dict[int, str] = {}
        placeholders: defaultdict[int, dict[tuple[str, str], str]] = defaultdict(dict)
        rows, pending = list(range(len(texts))), texts
        # Masking one value can bare another that was stuck to it, so look again until none is left.
        for passes in count(1):
            if not (found := self._spans(pending)):
                break
            for at, spans in found.items():
                if passes >= _MAX_PASSES:
                    spans = [_Span(0, len(pending[at]), spans[0].kind)]
                masked[rows[at]] = _replace(pending[at], spans, placeholders[rows[at]])
            rows = [rows[at] for at in found]
            pending = pl.Series([masked[row] for row in rows])
        return _with_rows(texts, masked)

    def _spans(self, texts: pl.Series) -> dict[int, list[_Span]]:
        """The values of each row that has any."""
        lines = texts.cast(pl.String).fill_null("").to_frame("text").with_row_index("row")
        names = "|".join(_placeholder_name(kind) for kind in (*KINDS, *self.patterns))
        placeholder = re.compile(rf"\{{(?:{names})(?:_[0-9]+)?\}}")
        found = defaultdict(list)
        for kind, pattern in self.patterns.items():
            for row, start, end in _user_matches(lines, pattern, placeholder):
                found[row].append(_Span(start, end, kind))
        for rule, row, text in _candidates(lines, [r for r in RULES if r.kind in self.kinds]):
            # The word in {PHONE} is neither a cue nor a value.
            text = placeholder.sub(lambda match: "{" * len(match[0]), text)
            for start, end in rule.spans(text, self.language):
                found[row].append(_Span(start, end, rule.kind))
        return {row: _merge(spans) for row, spans in found.items()}


def _candidates(lines: pl.DataFrame, rules: list[Rule]) -> Iterator[tuple[Rule, int, str]]:
    """Each rule with the rows and texts that pass its filters. Only one pass reads every line."""
    if not rules:
        return
    any_rule = "|".join(dict.fromkeys(f"(?:{rule.filters[0]})" for rule in rules))
    lines = lines.filter(lines["text"].str.contains(any_rule))
    passed: dict[tuple[str, ...], pl.DataFrame] = {
        (): lines.with_columns(lines["text"].str.replace_many(VARIANTS))
    }
    for rule in rules:
        for depth, pattern in enumerate(rule.filters, 1):
            if rule.filters[:depth] not in passed:
                left = passed[rule.filters[: depth - 1]]
                if left.height:
                    left = left.filter(left["text"].str.contains(pattern))
                passed[rule.filters[:depth]] = left
        for row, text in passed[rule.filters].iter_rows():
            yield rule, row, text


def _check_pattern(kind: str, pattern: str) -> None:
    if not re.fullmatch(r"[^\W\d_][\w -]*", kind):
        raise UsageError(
            f"{kind!r} cannot name a pattern. Start with a letter, and use only letters, digits, "
            "spaces, _ and -."
        )
    try:
        matches_nothing = pl.Series([""]).str.contains(pattern).item()
    except pl.exceptions.PolarsError as error:
        reason = re.search(r"^error: (.+)", str(error), re.MULTILINE)
        raise UsageError(
            f"The pattern for {kind!r} is not a valid regular expression: {pattern} "
            f"({reason[1] if reason else str(error).splitlines()[0]})."
        ) from error
    if matches_nothing:
        raise UsageError(
            f"The pattern for {kind!r} matches the empty string: {pattern}. "
            "Make it need at least one character."
        )


def _user_matches(
    lines: pl.DataFrame, pattern: str, placeholder: re.Pattern[str]
) -> Iterator[tuple[int, int, int]]:
    """The row, start and end of each match, or of its group named `value`."""
    lines = lines.filter(lines["text"].str.contains(pattern))
    group = "value" if re.search(r"\(\?P?<value>", pattern) else "0"
    # polars tells no positions of matches, so have it write marks around them.
    unmarked = lines["text"].str.replace_all(_MARK, " ", literal=True)
    marked = unmarked.str.replace_all(pattern, f"{_MARK}${{0}}{_MARK}${{{group}}}{_MARK}")
    for row, text, with_marks in zip(lines["row"], unmarked, marked, strict=True):
        bare = placeholder.sub(lambda match: _MARK * len(match[0]), text)
        pieces, at = with_marks.split(_MARK), 0
        for before, match, value in zip(pieces[::3], pieces[1::3], pieces[2::3], strict=False):
            at += len(before)
            # Should the value occur twice in the match, either may be the group: take both.
            offset = match.find(value) if value else -1
            while offset >= 0:
                start, end = at + offset, at + offset + len(value)
                if _MARK not in bare[start:end] or any(map(str.isalnum, bare[start:end])):
                    yield row, start, end
                offset = match.find(value, offset + len(value))
            at += len(match)


def _merge(spans: list[_Span]) -> list[_Span]:
    """Overlapping spans become one, of the kind that starts first, is longest, or came first."""
    merged: list[_Span] = []
    for span in sorted(spans, key=lambda span: (span.start, -span.end)):
        if merged and span.start < merged[-1].end:
            merged[-1] = merged[-1]._replace(end=max(span.end, merged[-1].end))
        else:
            merged.append(span)
    return merged


def _placeholder_name(kind: str) -> str:
    return re.sub(r"\W", "_", kind.upper())


def _replace(text: str, spans: list[_Span], placeholders: dict[tuple[str, str], str]) -> str:
    """`placeholders` holds those given so far, by kind and value, and gains the new ones."""
    taken = set(re.findall(r"\{\w+\}", text))
    numbers: defaultdict[str, Iterator[int]] = defaultdict(lambda: count(1))
    pieces, at = [], 0
    for start, end, kind in spans:
        key, name = (kind, text[start:end]), _placeholder_name(kind)
        while key not in placeholders:
            number = next(numbers[name])
            placeholder = f"{{{name}}}" if number == 1 else f"{{{name}_{number}}}"
            if placeholder not in taken:
                placeholders[key] = placeholder
        pieces += [text[at:start], placeholders[key]]
        at = end
    return "".join(pieces) + text[at:]


def _with_rows(series: pl.Series, values: dict[int, str]) -> pl.Series:
    rows = sorted(values)
    return series.clone().scatter(rows, [values[row] for row in rows]) if rows else series
