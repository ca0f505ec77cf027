"""Finds and masks personal data and secrets.

Any text is searched for the values of `private_patterns`. In text about people, which
`private_files` tells from the rest, all that `private_doubts` cannot clear counts too.
"""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import count

import numpy as np
import polars as pl
from numpy.typing import NDArray

from corpusal.errors import UsageError
from corpusal.text.placeholders import PLACEHOLDERS
from corpusal.text.private_files import CERTAIN, VALUE, judge, signs_of
from corpusal.text.private_forms import in_plain_forms
from corpusal.text.private_patterns import RULES, Rule
from corpusal.text.private_sieve import sieve
from corpusal.text.private_spans import BLANK, Span, blanked, merged
from corpusal.text.private_style import styles

VALUES: tuple[str, ...] = (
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
DOUBTS = ("name", "address", "date", "identifier")  # only in text about people
KINDS = (*VALUES, *DOUBTS)

Personal = bool | pl.Series | None

_FOUND = pl.Schema({"row": pl.UInt32, "kind": pl.String, "start": pl.UInt32, "end": pl.UInt32})
_MARK = "\0"  # cleaned text has no control characters
_MAX_PASSES = 8  # a text that still shows values after so many is masked whole


@dataclass(frozen=True)
class Screen:
    """Looks for private values in cleaned texts.

    `language` is that of the texts, and says whose national phone numbers are likely. `kinds` are
    the built-in kinds that are on. `patterns` gives further kinds, each with a regular expression
    in polars' syntax; if that has a group named `value`, only the group is private. `harmless`
    are words that are nobody's name, and `known` are words of names that the texts' files give.

    Where a method takes `personal`, that says whether the texts, or which, are about people. If
    it is None, each text is judged by itself.
    """

    language: str
    kinds: tuple[str, ...] = KINDS
    patterns: Mapping[str, str] = field(default_factory=dict)
    harmless: tuple[str, ...] = ()
    known: frozenset[str] = frozenset()

    def __post_init__(self) -> None:
        for kind in self.kinds:
            if kind not in KINDS:
                raise UsageError(
                    f"{kind!r} is not a kind of private data. Choose from: {', '.join(KINDS)}."
                )
        for kind, pattern in self.patterns.items():
            _check_pattern(kind, pattern)

    def find(self, texts: pl.Series, *, personal: Personal = None) -> pl.DataFrame:
        """The `row`, `kind`, `start` and `end` of each value, in order and without overlaps.

        `start` and `end` count characters, and `end` is exclusive.
        """
        found = [
            (row, span.kind, span.start, span.end)
            for row, spans in sorted(self._spans(texts, personal).items())
            for span in spans
        ]
        return pl.DataFrame(found, schema=_FOUND, orient="row")

    def kinds_in(self, texts: pl.Series, *, personal: Personal = None) -> pl.Series:
        """Each text's kinds, such as "email, phone", or null. Users' own come last, by name."""
        return self._kinds(texts, self._spans(texts, personal))

    def survey(self, texts: pl.Series) -> pl.DataFrame:
        """The ordinary rule's `private_kinds`, and the `style` and `may_have_sign` of each line."""
        texts, first, second = texts.fill_null(""), *_threads(os.getpid())
        sieved = first.submit(sieve, texts).result()
        style = first.submit(styles, texts, sieved, self.language).result()
        kinds = self._kinds(texts, second.submit(self._spans, texts, False, sieved).result())
        return pl.DataFrame({"private_kinds": kinds, "style": style, "may_have_sign": sieved})

    def weights(self, texts: pl.Series) -> NDArray[np.int8]:
        return weigh_surveyed(self.survey(texts).with_columns(source=texts))

    def about_people(self, lines: pl.Series) -> pl.Series:
        """Whether each line of one file is a part of text about people."""
        return pl.Series(judge(self.weights(lines)).lines)

    def marks(self, texts: pl.Series) -> pl.Series:
        """Whether each text has a person's value or a record's number, and so is about somebody."""
        return pl.Series(self.weights(texts) >= VALUE)

    def mask(self, texts: pl.Series, also: Mapping[int, Sequence[Span]] | None = None) -> pl.Series:
        """The texts with {EMAIL} for a first address, {EMAIL_2} for another, and so on.

        A text with one private value is about a person, so all that is in doubt is masked too.
        `also` has further spans to mask, by row.
        """
        texts = texts.cast(pl.String)
        masked: dict[int, str] = {}
        placeholders: defaultdict[int, dict[tuple[str, str], str]] = defaultdict(dict)
        rows, pending = list(range(len(texts))), texts
        # Masking one value can bare another that was stuck to it, so look again until none is left.
        for passes in count(1):
            found = self._spans(pending, personal=True)
            if also and passes == 1:
                for row, more in also.items():
                    wanted = [span for span in more if self._is_wanted(texts[row], span)]
                    if spans := merged([*wanted, *found.get(row, ())]):
                        found[row] = spans
            if not found:
                break
            for at, spans in found.items():
                if passes >= _MAX_PASSES:
                    spans = [Span(0, len(pending[at]), spans[0].kind)]
                masked[rows[at]] = _replace(pending[at], spans, placeholders[rows[at]])
            rows = [rows[at] for at in found]
            pending = pl.Series([masked[row] for row in rows])
        return _with_rows(texts, masked)

    def _kinds(self, texts: pl.Series, found: dict[int, list[Span]]) -> pl.Series:
        order = dict.fromkeys((*KINDS, *sorted(self.patterns)))
        named = {}
        for row, spans in found.items():
            present = {span.kind for span in spans}
            named[row] = ", ".join(kind for kind in order if kind in present)
        nulls = pl.Series(texts.name, dtype=pl.String).extend_constant(None, len(texts))
        return _with_rows(nulls, named)

    def _spans(
        self, texts: pl.Series, personal: Personal, sieved: pl.Series | None = None
    ) -> dict[int, list[Span]]:
        """The values of each row that has any."""
        lines = texts.cast(pl.String).fill_null("").to_frame("text").with_row_index("row")
        names = "|".join(_placeholder_name(kind) for kind in (*KINDS, *self.patterns))
        placeholder = re.compile(rf"\{{(?:{names})(?:_[0-9]+)?\}}")
        found = defaultdict(list)
        for kind, pattern in self.patterns.items():
            for row, start, end in _user_matches(lines, pattern, placeholder):
                found[row].append(Span(start, end, kind))
        # A value of a kind that is off is found all the same, so that it is not in doubt either.
        rules = [rule for rule in RULES if personal is not False or rule.kind in self.kinds]
        suspects = lines.filter(sieve(lines["text"]) if sieved is None else sieved)
        is_strict = personal.any() if isinstance(personal, pl.Series) else personal
        if suspects.is_empty() and not found and not is_strict:  # which spares compiling patterns
            return {}
        suspects = suspects.with_columns(in_plain_forms(suspects["text"]))
        for rule, row, text in _candidates(suspects, rules):
            # The word in {PHONE} is neither a cue nor a value.
            text = placeholder.sub(lambda match: BLANK * len(match[0]), text)
            for start, end in rule.spans(text, self.language):
                found[row].append(Span(start, end, rule.kind))
        if personal is None:
            no_kinds = pl.Series(dtype=pl.String).extend_constant(None, suspects.height)
            certain = suspects["row"].filter(signs_of(suspects["text"], no_kinds) == CERTAIN)
            personal = lines["row"].is_in(certain.implode())
        if personal is not False:
            chosen = lines.filter(personal)
            for row, text in zip(chosen["row"], in_plain_forms(chosen["text"]), strict=True):
                found[row] += self._doubts(blanked(text, found[row]))
        on = {*self.kinds, *self.patterns}
        kept = ((row, [span for span in spans if span.kind in on]) for row, spans in found.items())
        return {row: merged(spans) for row, spans in kept if spans}

    def _is_wanted(self, text: str, span: Span) -> bool:
        is_harmless = self.harmless and self._harmless.fullmatch(text[span.start : span.end])
        is_masked = text[max(0, span.start - 1) : span.start] == "{"
        return span.kind in self.kinds and not (is_harmless or is_masked)

    def _doubts(self, text: str) -> list[Span]:
        from corpusal.text.private_doubts import doubts  # whose patterns are slow to compile

        text = PLACEHOLDERS.sub(lambda match: BLANK * len(match[0]), text)
        if self.harmless:
            text = self._harmless.sub(lambda match: "~" * len(match[0]), text)
        return doubts(text, self.language, self.known, self.kinds)

    @cached_property
    def _harmless(self) -> re.Pattern[str]:
        words = "|".join(map(re.escape, sorted(self.harmless, key=len, reverse=True)))
        return re.compile(rf"(?<![0-9a-zà-ž])(?:{words})(?![0-9a-zà-ž])", re.IGNORECASE)


@cache
def _threads(process: int) -> tuple[ThreadPoolExecutor, ThreadPoolExecutor]:
    """Each thread of polars keeps only its latest 32 patterns compiled. On the caller's thread,
    the survey's would be compiled anew for each block, which takes a third of its time."""
    return ThreadPoolExecutor(1), ThreadPoolExecutor(1)


def weigh_surveyed(rows: pl.DataFrame) -> NDArray[np.int8]:
    """For rows with a `source`, and the columns of `Screen.survey`."""
    weights, chosen = rows["style"].to_numpy(writable=True), rows.filter("may_have_sign")
    weights[rows["may_have_sign"].to_numpy()] += signs_of(chosen["source"], chosen["private_kinds"])
    return weights


def _candidates(lines: pl.DataFrame, rules: list[Rule]) -> Iterator[tuple[Rule, int, str]]:
    """Each rule with the rows and texts that pass its filters."""

    passed: dict[tuple[str, ...], pl.DataFrame] = {(): lines}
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


def _placeholder_name(kind: str) -> str:
    return re.sub(r"\W", "_", kind.upper())


def _replace(text: str, spans: list[Span], placeholders: dict[tuple[str, str], str]) -> str:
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
