"""Reads the numbers of a sentence, in digits or in words, with their signs and units."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise
from typing import TypeVar

from corpusal.text.calendars import gregorian_years, with_first_years_in_digits
from corpusal.text.languages import base_language
from corpusal.text.number_words import (
    LETTER,
    any_of,
    fold,
    has_word,
    number_words,
    spaced,
    whole_word,
)
from corpusal.text.units import LEADING, unit_names

Value = TypeVar("Value")

_DIGITS = (
    r"(?<![0-9])[0-9]{1,3}(?:[\s'’][0-9]{3}(?![0-9]))+(?:[.,][0-9]+)?|[0-9]+(?:[.,][0-9]+)*"
    r"|(?<![^\s(-])\.[0-9]+"
)
_GROUPED = re.compile(r"([1-9]\d{0,2}(?:(\D)(?:\d\d\2)*\d{3}(?:\2\d{3})*))(?:(?!\2)[.,](\d+))?")
_ODD_DIGIT = re.compile(r"(?![0-9])[\d٫٬·¼-¾⅐-⅞₀-₉]|[⁰¹²³⁴-⁹]+|(?<=\d)[．，](?=[０-９])")
_HAN_DIGITS = str.maketrans("〇○零一二三四五六七八九", "000123456789")
_DIGIT_BY_DIGIT = re.compile(  # a year, or a discount
    r"[一二][〇○零一二三四五六七八九]{3}(?=年)|[一二三四五六七八九]{2}(?=折)"
)
_ROMAN = re.compile(r"(?<![A-Za-z])(X{0,3})(IX|IV|V?I{0,3})(?<=[IVX])(?:e|er|ème)?(?![A-Za-z])")
_ROMAN_UNITS = ("", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX")
_LONGEST = 15  # digits that a float holds; more are an identifier

# What stands before a number, and after it.
_DASH = "[-−–‐‑－]"
_MINUS = re.compile(rf"(?<!{LETTER})(?<![\d%°).,/-])(?<![\d%]\s)(?:{_DASH}|−\s)[$€£]?$")
_NAME = re.compile(r"[a-z][-‐‑]?$")
_LEADING_UNIT = re.compile(rf"(?<![a-z\d])(?<!\d\s)({any_of(LEADING)})\s?{_DASH}?$")
_HALF_DAY = re.compile(r"(?::\d\d){0,2}\s?([ap])\.?\s?m\b")
_HOUR = re.compile(r"(?::|\s?h\s?)[0-5]\d(?!\d)|\s?(?:o.clock|uhr|noon|midnight|[時时点點시])")
_MINUTES = re.compile(r"\d(?::|\s?h\s?)$")
_DATE = re.compile(
    r"\d{1,4}([-/.])\s?\d\d?\1\s?\d{2,4}|\d{4}[-/.]\d\d?[-/.]\d"
    r"|\b\d\d?/\d{4}\b|\b\d{4}[-/][01]\d\b|\d+\(\d\d?\)"
    r"|\b\d\d?/\d\d?\b|\d+\s?[年月日년월일]"
)
_ORDINAL = re.compile(r"(?:st|nd|rd|th|e|er|eme|\.?[ºª])\b|\.\s\w")
_DECADE = re.compile(r"['’]?\s?s\b|er\b|\s?年代")
_YEARS = re.compile(rf"\d\d(?:\d\d)?\s?(?:{_DASH}|/)\s?\d\d")
_TENTHS = re.compile(r"\s?(?:折|[割成](半|[1-9一二三四五六七八九])?)")
_ROUND_THE_CLOCK = re.compile(r"\b24\s?[/x×]\s?7(?:\s?[/x×]\s?365)?(?![/.]?\d)")
_SOME_SCALE = re.compile(
    r"\s?(?:[kmbt]|mn|md|mds|mm|ml[nd]|mio|mr[d]?|me[cu]\w*|meur|[a-z]+illions?)(?![a-z])"
)


@dataclass
class Number:
    start: int
    end: int  # after its scale
    written: float  # 2.5 of "2.5 million"
    values: set[float]  # all that it may stand for: 2,500,000; 3 and 15 for "3 p.m."
    groups: tuple[str, ...] = ()  # of digits; none if it is in words
    pieces: list[set[float]] = field(default_factory=list)  # its groups, if they may stand apart
    scale: int | None = 1  # None for a letter that may be one, as in "5m"
    is_negative: bool = False
    units: frozenset[str] = frozenset()
    per: frozenset[str] = frozenset()  # kg of "mg/kg"
    is_ordinal: bool = False
    is_piece: bool = False  # of a date, a time or a reference such as "62(2)"
    is_month: bool = False  # by name
    is_optional: bool = False  # a translation may well do without: the 19 of "COVID-19"
    is_uncertain: bool = False  # it may be no number: "May", "I", "second"
    has_other_dates: bool = False  # a year of a calendar whose days and months differ too


def plain_digits(text: str) -> str:
    """Folded, with ASCII digits for those of any script, and "1/2" for "½"."""

    def plain(match: re.Match[str]) -> str:
        if match[0].isdecimal():
            return str(int(match[0]))
        normal = {"٫": ".", "·": ".", "٬": "'"}.get(match[0]) or unicodedata.normalize(
            "NFKC", match[0]
        )
        return "^" + normal.replace("⁄", "/") if normal[0].isdigit() else normal

    if not text.isascii():
        text = _DIGIT_BY_DIGIT.sub(lambda run: run[0].translate(_HAN_DIGITS), text)
        text = _ODD_DIGIT.sub(plain, with_first_years_in_digits(text))
    return fold(text)


def roman_numerals(text: str) -> set[float]:
    return {10 * len(tens) + _ROMAN_UNITS.index(units) for tens, units in _ROMAN.findall(text)}


class NumberReader:
    def __init__(self, language: str) -> None:
        self._language = language
        self.words = words = number_words(language)
        self._spelled = words.scales | words.months | words.ordinals | words.cardinals
        self._units = unit_names(language)
        word = rf"(?:(?<!{LETTER})|(?!{LETTER})){whole_word(self._spelled)}"
        self._number = re.compile(f"({_DIGITS})|{word}")
        self._scale = re.compile(rf"\+?[-\s]?({_inflected(words.scales, language)})\.?")
        unit = _inflected(self._units, language)
        self._unit = re.compile(
            rf"(?:[-\s]|\s?(?:de |d['’]\s?|of |[个個]))?(?:(?<=°)\s)?({unit})(?:\s?/\s?({unit}))?"
        )
        self._any_scale = re.compile(any_of(words.scales))

    def read(self, text: str, *, is_target: bool = False) -> list[Number]:
        """The numbers in a text from `plain_digits`.

        In a target, "1,500" may be 1500 even where the comma is the decimal mark.
        """
        numbers: list[Number] = []
        for match in self._number.finditer(text):
            if numbers and match.start() < numbers[-1].end:
                continue
            number = self._in_digits(match, is_target) if match[1] else self._in_words(match)
            self._add_scale(number, text)
            self._add_unit(number, text)
            self._add_calendar(number, text)
            _add_tenths(number, text)
            numbers.append(number)
        for first, second in pairwise(numbers):
            _join(first, second, text[first.end : second.start])
            if text[first.end : second.start] == "/" and base_language(self._language) == "fa":
                _join_decimal(first, second)
        for idiom in _ROUND_THE_CLOCK.finditer(text):
            for number in numbers:
                number.is_uncertain |= idiom.start() <= number.start < idiom.end()
        return numbers

    def has_unit(self, text: str, units: frozenset[str]) -> bool:
        return any(has_word(text, name) for name, own in self._units.items() if own & units)

    def has_scale(self, text: str) -> bool:
        return bool(self._any_scale.search(text))

    def _in_words(self, match: re.Match[str]) -> Number:
        word = spaced(match[0])
        value = self._spelled[word]
        number = Number(*match.span(), value, {value}, is_optional=True)
        if word in self.words.months:
            around = match.string[max(match.start() - 7, 0) : match.end() + 4]
            number.values.add(self.words.months[word])
            number.is_piece = number.is_month = True
            number.is_uncertain = not re.search(r"\d", around)
        else:
            number.is_uncertain = word not in self.words.cardinals
            _add_clock(number, match.string, is_exact=False)
        return number

    def _in_digits(self, match: re.Match[str], is_target: bool) -> Number:
        text, (start, end) = match.string, match.span()
        groups = tuple(re.findall(r"\d+", match[0]))
        values = self._values(match[0], groups, is_target)
        number = Number(start, end, values[0] if values else -1, set(values), groups)
        before = text[max(start - 8, 0) : start]
        number.is_negative = bool(_MINUS.search(before))
        number.is_optional = bool(_NAME.search(before)) or before.endswith("^")
        number.is_ordinal = bool(_ORDINAL.match(text, end))
        if len(groups) > 1 and len(match[0]) <= 2 * _LONGEST:
            number.pieces = [{int(group)} for group in groups]
        around = max(start - 10, 0), end + 10
        number.is_piece = any(m.start() <= start < m.end() for m in _DATE.finditer(text, *around))
        if len(groups) == 1 and values:
            _add_years(number, text)
        if _MINUTES.search(before) and len(match[0]) == 2:
            number.is_piece, number.is_uncertain = True, number.written == 0
        else:
            _add_clock(number, text, is_exact=is_target)
        return number

    def _values(self, digits: str, groups: tuple[str, ...], is_target: bool) -> list[float]:
        """The likelier first. A date or a version, such as 1.2.3, has none."""
        if len(digits) > 2 * _LONGEST or sum(map(len, groups)) > _LONGEST:
            return []
        if len(groups) == 1:
            return [float(digits)]
        decimal = [float(".".join(groups))] if re.fullmatch(r"\d+[.,]\d+", digits) else []
        grouped = _GROUPED.fullmatch(digits)
        if not grouped:
            return decimal
        whole = float(re.sub(r"\D", "", grouped[1]) + "." + (grouped[3] or "0"))
        if decimal and grouped[2] == self.words.decimal_mark:
            return decimal + [whole] * is_target
        return [whole]

    def _add_scale(self, number: Number, text: str) -> None:
        product = 1
        while product < 10**9 and (scale := self._scale.match(text, number.end)):
            product *= _look_up(scale[1], self.words.scales)  # "thousand million"
            number.end = scale.end()
        number.values = {_times(value, product) for value in number.values}
        number.scale = None if product == 1 and _SOME_SCALE.match(text, number.end) else product

    def _add_calendar(self, number: Number, text: str) -> None:
        if number.written % 1 == 0 and len(number.groups) < 2:
            before, after = text[max(number.start - 3, 0) : number.start], text[number.end :][:8]
            years = gregorian_years(int(number.written), before, after, self._language)
            number.values |= years
            number.has_other_dates = len(years) > 1

    def _add_unit(self, number: Number, text: str) -> None:
        if leading := _LEADING_UNIT.search(text, max(number.start - 5, 0), number.start):
            number.units = self._units[leading[1]]
        elif not number.is_uncertain and (unit := self._unit.match(text, number.end)):
            is_name = number.groups and number.is_optional and len(unit[1]) == 1  # "CoV-2 S"
            if is_name or (unit[0] == "s" and number.written % 10 == 0):  # "the 1970s"
                return
            number.units = _look_up(unit[1], self._units)
            number.per = _look_up(unit[2], self._units) if unit[2] else frozenset()


@cache
def number_reader(language: str) -> NumberReader:
    return NumberReader(language)


def _inflected(words: Iterable[str], language: str) -> str:
    """A pattern for the words, and for the long ones with an ending."""
    if base_language(language) == "en":  # CLDR has every form, and "literary" is none
        return whole_word(words)
    long = (word for word in words if len(word) >= 5 and " " not in word)
    return rf"(?:{whole_word(words)}|{any_of(long)}{LETTER}{{1,3}}(?!{LETTER}))"


def _look_up(word: str, table: Mapping[str, Value]) -> Value:
    """What a word that `_inflected` found stands for."""
    word = spaced(word)
    return next(table[word[:end]] for end in range(len(word), 0, -1) if word[:end] in table)


def _times(value: float, scale: int) -> float:
    return float(f"{value * scale:.{_LONGEST}g}")  # in floats, 8.3 billion is not 8,300 million


def _add_years(number: Number, text: str) -> None:
    """Two digits may stand for a year, and a century is named by its ordinal or its hundreds."""
    value, size = int(number.written), len(number.groups[0])
    is_decade = value % 10 == 0 and _DECADE.match(text, number.end)
    in_range = _YEARS.search(text, max(number.start - 7, 0), number.end + 5)
    if (
        is_decade
        or in_range
        or number.is_piece
        or text[number.start - 1 : number.start] in ("'", "’")
    ):
        if size == 2:
            number.values |= {1900 + value, 2000 + value}
        elif size == 4 and not is_decade and 1900 <= value < 2100 and not in_range:
            number.values.add(value % 100)
    if is_decade and size == 4:
        number.values.add(value % 100 or value // 100 + 1)
    if number.is_ordinal and 10 < value <= 21:
        number.values.add((value - 1) * 100)


def _add_tenths(number: Number, text: str) -> None:
    """`3割` and `三成` are 30%. `八折` is 80% of the price, and so 20% off."""
    tenths = _TENTHS.match(text, number.end)
    is_discount = tenths is not None and tenths[0].endswith("折")
    if tenths is None or not 0 < number.written <= (99 if is_discount else 10):
        return
    share = number.written if number.written > 10 else _times(number.written, 10)
    more = int((tenths[1] or "0").replace("半", "5").translate(_HAN_DIGITS))
    number.values |= {share + more, 100 - share} if is_discount else {share + more}
    number.end = tenths.end()


def _join_decimal(first: Number, second: Number) -> None:
    """Persian writes its decimal mark as a slash, too."""
    if len(first.groups) == len(second.groups) == 1 and first.values and second.values:
        decimal = _times(float(f"{first.groups[0]}.{second.groups[0]}"), second.scale or 1)
        first.values.add(decimal)
        second.values.add(decimal)


def _add_clock(number: Number, text: str, *, is_exact: bool) -> None:
    """An hour may be told by the other clock, and noon and midnight in words."""
    half_day = _HALF_DAY.match(text, number.end)
    is_dotted = [len(group) for group in number.groups] in ([1, 2], [2, 2])
    if not (half_day or _HOUR.match(text, number.end)) or not 0 <= number.written < 25:
        return
    hour = int(number.written)
    is_settled = (half_day and half_day[1] == "a") or (is_exact and hour > 12)
    hours = {hour} if is_settled else {hour, (hour + 12) % 24}
    number.is_piece = True
    number.is_optional |= hour % 12 == 0
    if hour % 12 == 0:
        hours = {0, 12, 24}
    if is_dotted:
        number.pieces[0].update(hours)
        number.pieces = number.pieces[: 1 if number.groups[1] == "00" else 2]
    else:
        number.values.update(hours)


def _join(first: Number, second: Number, between: str) -> None:
    """Add what two numbers stand for together."""
    if len(between) > 8 or not (first.values and second.values):
        return
    for month, day in ((first, second), (second, first)):
        day.is_piece |= month.is_month and len(day.groups) < 2 and not day.units
    if between == ", " and len(first.groups) == len(second.groups) == 1:
        decimal = float(f"{first.groups[0]}.{second.groups[0]}")  # with a stray space
        first.values.add(_times(decimal, second.scale or 1))
    larger, smaller = max(first.values), max(second.values)
    is_sum = not first.groups or first.scale != 1
    if is_sum and len(between) <= 5 and larger > smaller and larger % 10 == 0:
        first.values.add(larger + smaller)  # "two hundred and five", "1万2000"
        second.values.add(larger + smaller)
    if first.scale == 1 and second.scale:
        first.values |= {_times(first.written, second.scale)}  # "3 to 5 million"
        if not first.groups and first.written >= 100:
            second.values.add(first.written * second.scale + smaller)
