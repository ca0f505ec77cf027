"""A language's words for numbers, powers of ten and months, from the Unicode CLDR."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

from babel import Locale, UnknownLocaleError

from corpusal.text.languages import base_language, likely_script, region_of

if TYPE_CHECKING:
    from unicode_rbnf import RbnfEngine

# A letter of a script that puts spaces between words: no word begins or ends next to one.
# `re` takes the vowel signs of Indian scripts for no letters.
LETTER = r"(?:[^\W\d_\u0e00-\u109f\u1780-\u17ff\u3000-\ud7af]|[\u0900-\u0963\u0981-\u0dff])"

# Arabic and Hebrew join "and", "in", "to" and "the" to the next word.
_WORD_START = re.compile(rf"(?<!{LETTER})|(?!{LETTER})|(?<=\b[وبلהובל])|(?<=\bال)|(?<=\b[وب]ال)")
_WORD_END = re.compile(rf"(?<!{LETTER})|{LETTER}?(?!{LETTER})")
_LISTED = (*range(101), *range(200, 1001, 100))
_LISTED_ORDINALS = (*range(1, 32), *range(40, 101, 10))
_ACCENTS = re.compile("[\u0300-\u036f\u064b-\u0655\u00ad\u200e\u200f]")
# Everyday words that CLDR's rules do not produce.
_MORE_NUMBERS = {
    "en": {"twice": 2, "dozen": 12, "hundred": 100, "thousand": 1000},
    "ru": {"дважды": 2, "двое": 2, "трижды": 3, "трое": 3, "четверо": 4, "тысяча": 1000},
    "zh": {"两": 2, "兩": 2},
}
_MORE_SCALES = {
    "en": {"hundred": 100, "dozen": 12, "bn": 10**9, "lakh": 10**5, "crore": 10**7},
    "es": {"millardo": 10**9, "millardos": 10**9, "docena": 12},
    "de": {"dutzend": 12},
    "fr": {"douzaine": 12, "dizaine": 10, "centaine": 100, "millier": 1000},
    "ja": {"千": 1000, "百万": 10**6, "千万": 10**7},
    "ko": {"백만": 10**6, "천만": 10**7},
    "zh": {"千": 1000, "百万": 10**6, "千万": 10**7, "百萬": 10**6, "千萬": 10**7},
}


def fold(text: str) -> str:
    """In lower case and without accents, as the words here are."""
    if text.isascii():
        return text.lower()
    return unicodedata.normalize(
        "NFC", _ACCENTS.sub("", unicodedata.normalize("NFD", text.lower()))
    )


def any_of(words: Iterable[str]) -> str:
    """A pattern for the longest of these words, in which a space and a hyphen are alike."""
    endings = defaultdict(set)
    for word in words:
        endings[word[:1]].add(word[1:])
    if not endings:
        return "(?!)"
    # As a tree of letters, since `re` would try thousands of words one by one.
    branches = [
        (r"[-\s]" if first == " " else re.escape(first)) + any_of(rest)
        for first, rest in sorted(endings.items())
        if first
    ]
    if len(branches) == 1 and "" not in endings:
        return branches[0]
    return f"(?:{'|'.join(branches)}){'?' * ('' in endings)}" if branches else ""


def whole_word(words: Iterable[str]) -> str:
    """`any_of`, where the word does not go on."""
    return rf"{any_of(words)}(?:(?<!{LETTER})|(?!{LETTER}))"


def has_word(text: str, word: str) -> bool:
    """Whether a word of the text is this one, perhaps inflected or leading a compound."""
    stem = word[:-1] if len(word) > 4 and word[-1] not in "dhnrty" else word  # not "severe"
    start = -1
    while (start := text.find(stem, start + 1)) >= 0:
        is_whole = len(word) > 3 or _WORD_END.match(text, start + len(stem))
        if _WORD_START.match(text, start) and is_whole:
            return True
    return False


def spaced(words: str) -> str:
    """Folded words as the tables list them: with plain spaces, for hyphens too."""
    return re.sub(r"[-\s]+", " ", words).strip(" .")


@cache
def locale_of(language: str) -> Locale:
    """The nearest locale that CLDR has, or else English."""
    base, script, region = base_language(language), likely_script(language), region_of(language)
    for parts in ((base, script, region), (base, region), (base, script), (base,)):
        with suppress(UnknownLocaleError, ValueError):
            return Locale.parse("_".join(filter(None, parts)), resolve_likely_subtags=False)
    return Locale("en")


@dataclass(frozen=True)
class NumberWords:
    cardinals: dict[str, int]
    ordinals: dict[str, int]
    months: dict[str, int]
    scales: dict[str, int]  # "million": 1_000_000
    minus: frozenset[str]
    decimal_mark: str


@cache
def number_words(language: str) -> NumberWords:
    """Numbers are listed up to 100, and then by hundreds. Many languages lack some tables."""
    locale, base = locale_of(language), base_language(language)
    # Where two numbers come out as one word, the smaller has it.
    cardinals = {word: n for n in reversed(_LISTED) for word in spell(n, language)}
    one = spell(1, language)
    minus = {w.removesuffix(o).strip() for w in spell(-1, language) for o in one if w.endswith(o)}
    more = {fold(word): number for word, number in _MORE_NUMBERS.get(base, {}).items()}
    return NumberWords(
        cardinals=cardinals | more if cardinals else {},
        ordinals={w: n for n in _LISTED_ORDINALS for w in spell(n, language, "ordinal")},
        months={
            spaced(fold(name)): month
            for context in ("format", "stand-alone")
            for width in ("wide", "abbreviated")
            for month, name in locale.months[context][width].items()
            if not re.search(r"\d", name)
        },
        scales=_scales(locale) | _MORE_SCALES.get(base, {}),
        minus=frozenset(minus - {""}),
        decimal_mark=locale.number_symbols["latn"]["decimal"],
    )


def spell(number: int, language: str, kind: str = "cardinal") -> set[str]:
    """The number in words, in each gender and case. `kind` may also be "ordinal"."""
    from unicode_rbnf.engine import RbnfError

    engine = _engine(language)
    if engine is None:
        return set()
    spellings = set()
    for name in engine.rulesets:
        if name.startswith(f"spellout-{kind}") or (name, kind) == (
            "spellout-numbering",
            "cardinal",
        ):
            with suppress(RbnfError):
                spellings.add("".join(engine.iter_format_number(number, ruleset_name=name)))
    if base_language(language) == "ar":  # CLDR has only the nominative
        spellings |= {re.sub(r"ون\b|(?<=[نت])ان\b", "ين", words) for words in spellings}
    return {spaced(fold(words)) for words in spellings if not re.search(r"\d", words)} - {""}


@cache
def _engine(language: str) -> "RbnfEngine | None":
    from unicode_rbnf import RbnfEngine

    base, known = base_language(language), RbnfEngine.get_supported_languages()
    codes = f"{base}_{region_of(language)}", f"{base}_{likely_script(language)}", base
    return next((RbnfEngine.for_language(code) for code in codes if code in known), None)


def _scales(locale: Locale) -> dict[str, int]:
    """The pattern "00 million" for 10,000,000 makes "million" 1,000,000."""
    scales = {}
    for width in ("short", "long"):
        for patterns in locale.compact_decimal_formats[width].values():
            for power, pattern in patterns.items():
                zeros = pattern.pattern.count("0")
                word = spaced(fold(re.sub("[0']", "", pattern.pattern.split(";")[0])))
                if zeros and (len(word) > 1 or not re.fullmatch(f"{LETTER}?", word)):
                    scales[word] = int(power) // 10 ** (zeros - 1)
    return scales
