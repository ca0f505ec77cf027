"""Years that are counted in another calendar than the Gregorian."""

import re

from corpusal.text.languages import base_language

# What is added to an era's year. The names are folded.
_ERAS = {
    "明治": 1867,
    "大正": 1911,
    "昭和": 1925,
    "平成": 1988,
    "令和": 2018,
    "民國": 1911,
    "民国": 1911,
}
_ERA = re.compile(rf"({'|'.join(_ERAS)})\s?$")
_FIRST_YEAR = re.compile(rf"({'|'.join(_ERAS)})元年")
_BUDDHIST = ("th", "lo", "km", "si")
_SOLAR_HIJRI = ("fa", "ps")
_AFTER_HIJRA = re.compile(r"\s?(?:هـ?|ق|ah|a\.h)(?!\w)|\s?(?:هجري|للهجر|قمری)")
_LUNAR_YEAR = 0.970224  # in solar years


def with_first_years_in_digits(text: str) -> str:
    """`令和元年` is `令和1年`."""
    return _FIRST_YEAR.sub(r"\g<1>1年", text)


def gregorian_years(year: int, before: str, after: str, language: str) -> set[int]:
    """The years that a number may stand for, between these folded texts; mostly none.

    There are two if its calendar's year begins on another day, and so has other dates.
    """
    if era := _ERA.search(before):
        return {_ERAS[era[1]] + year}
    if 1000 <= year < 1600 and _AFTER_HIJRA.match(after):
        first = int(621.57 + _LUNAR_YEAR * year)
        return {first, first + 1}
    if 1200 <= year < 1500 and base_language(language) in _SOLAR_HIJRI:
        return {year + 621, year + 622}
    if 2300 <= year < 2700 and base_language(language) in _BUDDHIST:
        return {year - 543}
    return set()
