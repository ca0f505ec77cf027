"""Whether a translation keeps the numbers of its source, with their signs and units."""

import re
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

from corpusal.text.languages import base_language, likely_script
from corpusal.text.number_words import fold, has_word, locale_of, spaced, spell
from corpusal.text.numbers import Number, NumberReader, number_reader, plain_digits, roman_numerals
from corpusal.text.units import dimension, is_conversion

_HALF = re.compile(
    r"\b(?:half|medi[oa]|mitad|demie?|moitie|mezz[oa]|mei[oa]|metade|pol|pul|puoli|fel|yarım|bucuk)\b"
    r"|hal[bfv]|poltor|полов|полтор|\bпол|\bпів|μισ|半|반|نصف|نیم|חצי|आध|डेढ|ढाई|1/2"
)
_QUARTER = re.compile(r"[cq]uart|viertel|kwart|kvart|четверт|ctvrt|刻|ربع")
_BELOW_ZERO_BEFORE = re.compile(r"(?:minus|negative|минус|零下|氷点下|マイナス|영하)$")
_BELOW_ZERO_AFTER = re.compile(
    r"[^\d,.;]{0,25}(?:negativ[oa]s|below (?:zero|freezing)|bajo cero|(?:sous|dessous de) zero"
    r"|sotto ?zero|abaixo de zero|unter null|minus\b(?! \d)|ниже нуля|мороза|تحت الصفر)"
)
_LONG_CODE = re.compile(r"\d(?:[-\s()]{0,2}\d){6,}")  # a telephone number may be regrouped
_COUNTING_ONE = re.compile(
    r"(?<!no )(?<!the )one (?!of|another|or|and|hand|side|day|is|can|an?\b)\w"
)
_ONE_IN_ENGLISH = re.compile(r"\b(?:an?|once|per|each|every|single|(?:dai|week|month|year)ly)\b")
_MEASURES = ("mass", "volume", "length", "temperature")
_AMOUNTS = (*_MEASURES, "money", "duration")
_AT_LEAST = re.compile(r"\b(?:au|al|a|lo|pelo|du) m(?:oins|enos?)$")
_DUAL = ("ar", "he", "mt")  # "two weeks" is one word
_OFTEN_SPELLED = 12  # and smaller numbers
_MOST_NUMBERS = 200  # each is compared with each


@dataclass(frozen=True)
class _Text:
    original: str
    text: str
    language: str
    reader: NumberReader
    numbers: list[Number]


def number_problem(source: str, target: str, source_language: str, language: str) -> str | None:
    """How the numbers differ, in words, or None."""
    ours = _read(source, source_language, is_target=False)
    if not ours.numbers and not re.search(r"\d", target):
        return None
    theirs = _read(target, language, is_target=True)
    if max(len(ours.numbers), len(theirs.numbers)) > _MOST_NUMBERS:
        lost_digits = _digit_runs(ours) - _digit_runs(theirs)
        return "numbers differ" if lost_digits else None
    lost = [n for n in ours.numbers if not n.is_uncertain and not _is_in(n, ours, theirs)]
    if needed := [number for number in lost if not _may_go(number, ours, theirs)]:
        return f"numbers differ ({_quote(needed[0], ours)} is missing)"
    # A number that may be left out, or said once for twice, must still not become another.
    lost += [number for number in ours.numbers if _is_rarer(number, ours, theirs)]
    if lost and not any(each.has_other_dates for each in (*ours.numbers, *theirs.numbers)):
        for new in theirs.numbers:
            old = [number for number in lost if _could_become(number, ours, new)]
            if old and _is_new(new, theirs, ours):
                return f"numbers differ ({_quote(old[0], ours)} became {_quote(new, theirs)})"
    for number in ours.numbers:
        same = [other for other in theirs.numbers if _is_same(number, ours, other, theirs)]
        if (
            same
            and not number.is_uncertain
            and (problem := _sign_or_unit_problem(number, ours, same, theirs))
        ):
            return problem
    return _exchanged(ours, theirs) or _added(ours, theirs)


def _exchanged(ours: _Text, theirs: _Text) -> str | None:
    """Grammar reorders "to 5 mg from 50 mg", but in any language a list keeps its order."""
    for first, second in pairwise(number for number in ours.numbers if number.groups):
        if (
            not _counts(first, _AMOUNTS)
            or first.units != second.units
            or first.values & second.values
        ):
            continue
        if not _list_joiner(ours.language).search(ours.text, first.end, second.start):
            continue
        firsts, seconds = (
            [other.start for other in theirs.numbers if _is_same(number, ours, other, theirs)]
            for number in (first, second)
        )
        if len(firsts) == len(seconds) == 1 and firsts > seconds:
            quoted = f"{_quote(first, ours)} and {_quote(second, ours)}"
            return f"numbers differ ({quoted} have changed places)"
    return None


def _added(ours: _Text, theirs: _Text) -> str | None:
    """Only a measure counts: translators do add years and sums, and put words in digits."""
    if any(not _is_in(number, ours, theirs) for number in ours.numbers) or _HALF.search(ours.text):
        return None
    for number in theirs.numbers:
        is_measure = number.groups and number.written != 1 and _counts(number, _MEASURES)
        if re.search(r"\d[.,] $", theirs.text[: number.start]):  # "2, 5 km" has a stray space
            continue
        if is_measure and _is_new(number, theirs, ours) and not _may_go(number, theirs, ours):
            return f"numbers differ ({_quote(number, theirs)} is new)"
    return None


def _counts(number: Number, dimensions: tuple[str, ...]) -> bool:
    return not number.is_piece and any(dimension(unit) in dimensions for unit in number.units)


@cache
def _list_joiner(language: str) -> re.Pattern[str]:
    """The language's "and"."""
    pattern = locale_of(language).list_patterns["standard"].get("2", "{0}, {1}")
    return re.compile(re.escape(fold(re.sub(r"\{\d\}", "", pattern))) + "|[;；、]")


def _read(original: str, language: str, *, is_target: bool) -> _Text:
    reader, text = number_reader(language), plain_digits(original)
    return _Text(original, text, language, reader, reader.read(text, is_target=is_target))


def _digit_runs(text: _Text) -> set[str]:
    return set(re.findall(r"\d+", text.text))


def _quote(number: Number, text: _Text) -> str:
    return text.text[number.start : number.end].rstrip(".")[:30]


def _is_rarer(number: Number, ours: _Text, theirs: _Text) -> bool:
    """Whether these digits stand less often in the other text. "Un" may be a mere article."""
    before, after = (
        sum(number.written == other.written for other in text.numbers if other.groups)
        for text in (ours, theirs)
    )
    return bool(number.groups) and before > after and (after > 0 or number.written == 1)


def _is_same(number: Number, ours: _Text, other: Number, theirs: _Text) -> bool:
    if number.is_piece != other.is_piece and (number.is_month or other.is_month):
        return False
    if number.values & other.values:
        return True
    if not (number.groups == other.groups != () or number.written == other.written >= 0):
        return False
    if number.scale == other.scale or None in (number.scale, other.scale):
        return True
    # The scale may stand further off: "3 or, at most, 5 million".
    return (number.scale == 1 and ours.reader.has_scale(ours.text)) or (
        other.scale == 1 and theirs.reader.has_scale(theirs.text)
    )


def _is_in(number: Number, ours: _Text, theirs: _Text) -> bool:
    """Whether the other text has this number, in any way of writing it."""
    if any(
        _is_same(number, ours, other, theirs) or _is_converted(number, ours, other)
        for other in theirs.numbers
    ):
        return True
    apart = {value for other in theirs.numbers for value in other.values}
    pieces = {
        value
        for other in theirs.numbers
        if number.is_piece or other.is_piece or " " in _quote(other, theirs) or not other.values
        for piece in other.pieces
        for value in piece
    }
    if number.scale == 1 and number.values & (pieces | roman_numerals(theirs.original)):
        return True
    # "3.2" may be an article and its paragraph, but not where it measures something.
    is_time = number.units == {"duration-hour"} and number.written < 24
    is_time = is_time and len(number.groups) == 2 and len(number.groups[1]) == 2
    is_measure = number.scale != 1 or (number.units and not is_time)
    if number.pieces and (number.is_piece or not is_measure):
        in_digits = {value for other in theirs.numbers if other.groups for value in other.values}
        known = apart | pieces if number.is_piece else in_digits
        if all(_has_piece(piece, known, number, theirs) for piece in number.pieces):
            return True
    if number.is_piece and _has_piece(number.values, apart, number, theirs):
        return True
    return (
        _is_spelled(number, theirs)
        or _is_with_half(number, theirs)
        or _is_regrouped(number, ours, theirs)
    )


def _has_piece(values: set[float], known: set[float], number: Number, theirs: _Text) -> bool:
    if values & known or (values == {0} and number.groups[-1:] == ("00",)):
        return True
    fraction = _HALF if 30 in values else _QUARTER if values & {15, 45} else None
    return bool(number.is_piece and fraction and fraction.search(theirs.text))


def _is_converted(number: Number, ours: _Text, other: Number) -> bool:
    if not (number.units and other.units):
        return False
    if any(own.written == other.written and own.units & other.units for own in ours.numbers):
        return False  # both texts have it, as in "4.5 m (15 ft)", so it replaces nothing
    return any(
        is_conversion(_signed(number), unit, _signed(other), other_unit)
        for unit in number.units
        for other_unit in other.units
    )


def _signed(number: Number) -> float:
    return number.written * (number.scale or 1) * (-1 if number.is_negative else 1)


def _is_spelled(number: Number, theirs: _Text) -> bool:
    """In words that the reader does not list: large, inflected, or part of a compound."""
    text = theirs.text
    if all(value <= 100 for value in number.values):
        for other in theirs.numbers:  # "fourteen" is not "four" with an ending
            text = text[: other.start] + " " * (other.end - other.start) + text[other.end :]
    text = spaced(text)
    return any(
        has_word(text, words)
        for value in number.values
        if value % 1 == 0 and value < 1e12
        for kind in ("cardinal", "ordinal")
        for words in spell(int(value), theirs.language, kind)
    )


def _is_with_half(number: Number, theirs: _Text) -> bool:
    """2.5 as "two and a half", 500,000 as "half a million", 1/2 as "half"."""
    whole = int(number.written)
    is_half = number.written % 1 == 0.5 or number.written in (50, 500_000)
    is_fraction = number.is_piece and whole <= 2
    if not (is_half or is_fraction) or not _HALF.search(theirs.text):
        return False
    return (
        whole in (0, 1, 50, 500_000)
        or is_fraction
        or any(other.written == whole for other in theirs.numbers)
    )


def _is_regrouped(number: Number, ours: _Text, theirs: _Text) -> bool:
    codes = {re.sub(r"\D", "", code) for code in _LONG_CODE.findall(theirs.text)}
    return any(
        code.start() <= number.start < code.end() and re.sub(r"\D", "", code[0]) in codes
        for code in _LONG_CODE.finditer(ours.text)
    )


def _may_go(number: Number, ours: _Text, theirs: _Text) -> bool:
    """Whether a good translation may lack it, or have it in words that are not known here."""
    words = theirs.reader.words
    if number.is_optional:
        return True
    is_in_date = number.is_piece and number.written <= 31
    if is_in_date and any(each.has_other_dates for each in (*ours.numbers, *theirs.numbers)):
        return True
    if number.written == 1 and base_language(theirs.language) == "en":
        return bool(_ONE_IN_ENGLISH.search(theirs.text))
    if number.written % 1 or number.written < 0:
        return False
    if number.is_ordinal and not words.ordinals:
        return number.written <= 31
    if number.written <= 2 and base_language(theirs.language) in _DUAL:
        return True
    return not words.cardinals and number.written <= _OFTEN_SPELLED


def _is_new(number: Number, theirs: _Text, ours: _Text) -> bool:
    is_article = not number.groups and number.written == 1 and not number.is_piece
    if theirs.text.startswith(("倍", "分之"), number.end):  # "threefold" is "two times more"
        return False
    return not (number.is_uncertain or is_article or _is_in(number, theirs, ours))


def _could_become(old: Number, ours: _Text, new: Number) -> bool:
    """Number words are often idiom ("one of", "les deux"), and say little about other numbers."""
    if old.groups:
        return bool(new.groups) or old.written != 1
    if old.written == 1 and not old.is_piece:
        is_counting = _COUNTING_ONE.match(ours.text, old.start) and new.written <= _OFTEN_SPELLED
        return bool(old.units & new.units or is_counting)
    return old.is_piece == new.is_piece and (new.written <= 100 or old.scale != 1)


def _sign_or_unit_problem(
    number: Number, ours: _Text, same: list[Number], theirs: _Text
) -> str | None:
    quoted = _quote(number, ours)
    if number.is_negative and not any(_may_be_negative(other, theirs) for other in same):
        return f"numbers differ (-{quoted} has lost its minus sign)"
    is_positive = number.groups and not _may_be_negative(number, ours)
    if is_positive and all(_is_negative(other, theirs) for other in same):
        return f"numbers differ ({quoted} has gained a minus sign)"
    if not number.units or number.is_piece or (number.scale is None and len(number.units) != 1):
        return None
    if any(_is_converted(number, ours, other) for other in theirs.numbers):
        return None
    # In "25 years for 25 deaths", the second number does not stand in for the first.
    is_changed = len(same) == sum(number.written == own.written for own in ours.numbers) > 1
    is_changed &= sum(bool(other.units) for other in same) == 1
    for other in same:
        if number.units & other.units:
            if not (number.per and other.per) or number.per & other.per:
                return None
        elif not other.units and not is_changed and _unit_may_go(number, theirs):
            return None
    if not number.groups and not any(other.units for other in same):
        return None
    return f"numbers differ ({quoted} has another unit)"


def _unit_may_go(number: Number, theirs: _Text) -> bool:
    """Whether it stands elsewhere, or is of a kind that has too many names to miss it."""
    is_measure = all(dimension(unit) in ("mass", "volume", "length") for unit in number.units)
    # Other scripts have many abbreviations that CLDR lacks.
    is_known = theirs.reader.words.cardinals and likely_script(theirs.language) in ("Latn", "Cyrl")
    if not (is_measure and is_known and number.scale == 1):
        return True
    return theirs.reader.has_unit(theirs.text, number.units)


def _may_be_negative(number: Number, text: _Text) -> bool:
    before = text.text[: number.start].rstrip(" $€£")
    return (
        (
            before.endswith((*"-−–‐‑－—▲△", *text.reader.words.minus))
            and not _AT_LEAST.search(before)
        )
        or bool(_BELOW_ZERO_BEFORE.search(before))
        or text.text[number.end : number.end + 1] == "-"  # as right-to-left text may store it
        or (before.endswith("(") and text.text[number.end :].startswith(")"))  # as accounts do
        or bool(_BELOW_ZERO_AFTER.match(text.text, number.end))
    )


def _is_negative(number: Number, text: _Text) -> bool:
    """And not after the first of two dashes around an aside."""
    return number.is_negative and not re.search(r"\S[-–](?!\w)| [-–] ", text.text[number.end :])
