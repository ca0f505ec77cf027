"""Which words are ordinary, by wordfreq's lists, and which are names, by Faker's."""

import math
import pkgutil
import tomllib
from bisect import bisect_left
from collections import defaultdict
from functools import cache, cached_property
from importlib import import_module
from importlib.resources import files
from string import ascii_lowercase

from corpusal.text.languages import base_language
from corpusal.text.number_words import fold

# Frequencies are on the Zipf scale: 3 is once in a million words, and 6 once in a thousand.
_RARE = 2.9  # just below the end of wordfreq's lists
_USUAL = 3.6
_TOO_COMMON_FOR_A_NAME = 5.5
_LISTED_AS = {"no": "nb", "hr": "sh", "sr": "sh", "bs": "sh", "tl": "fil"}
_AS_TYPED = str.maketrans("أإآةى", "اااهي")

# Somebody's name somewhere, but far more often a word, in a way that frequencies do not show.
_WORDS_FIRST = """
    general red media art son link lady royal boss golden orange mate marine pink cap gang junior
    server min forum post front street date ball fit master stock fan grand pop arts tank ban
    solar cousin pan mall pole hood palm horn burger ferry dash pal cousins font rails watts
    warmer rust vain grill van demo echo alpha beta delta data memo meta mini promo sim tab temp
    visa vital normal total final real regular urgent app box cable card carton chip code coin
    colon cookie core cord gel hip lab lens mail manual menu net patch pin plan pro rash reset
    router saline sensor serum signal test tin toner urine valve via zip hi hey ok okay edit hay
    block site case velvet uni
"""
_WORDS = frozenset(_WORDS_FIRST.split())
_EITHER = """
    rose kit iris don mac angel bell king park hall gray grey sky nova chance star rock ram tan
    moon bond bean mark max brown hill jack grant ray olive amber dawn black bill stone queen ward
    doc gene jet oral burns canal candy clay crystal cherry metro ion par con mills wells sandy
    rocky walker loyal
"""
_WORDS_AS_OFTEN = frozenset(_EITHER.split())
_AFFIXES = {
    "ar": ("و ب ل ف س ال وال بال لل وس ي ت ن", "ي ك ه ها نا كم هم ات ين ون ة ا ت تي تك"),
    "fa": ("می نمی ب ن", "م ید یم ند ها های تان ش ام اید"),
    "he": ("ו ב ל ש מ ה וה שה", "ים ות י תי נו"),
}
# Of words, and of drugs and procedures.
_ENDINGS = """
    ing ed ly tion ness ment able ous ive ile ures itis osis emia scopy tomy gram pathy plasty
    cillin mycin formin pril olol erol amol therapy sartan statin azole profen oxen pine xine mab
"""
_ENGLISH_ENDINGS = tuple(_ENDINGS.split())
_FIELDS = ("ology", "ics", "iatry", "therapy", "tion", "tions")  # as departments are called


@cache
def frequencies(language: str) -> dict[str, float]:
    """The words that occur at least once in a million, folded. Empty if there is no list."""
    import wordfreq

    code = _LISTED_AS.get(language, language)
    if code not in wordfreq.available_languages("small"):
        return {}
    shares = wordfreq.get_frequency_dict(code, "small")
    return {word: math.log10(share) + 9 for word, share in shares.items()}


@cache
def own_lists() -> dict[str, dict[str, str]]:
    return tomllib.loads(files("corpusal.text").joinpath("private_names.toml").read_text("utf-8"))


@cache
def listed_names(part: str) -> dict[str, frozenset[str]]:
    """The `first` or `last` names of each language, folded. Those of all are under ""."""
    from faker.providers import person

    names: defaultdict[str, set[str]] = defaultdict(set)
    for locale in pkgutil.iter_modules(person.__path__):
        provider = import_module(f"{person.__name__}.{locale.name}").Provider
        for attribute in dir(provider):
            listed = getattr(provider, attribute)
            if f"{part}_" in attribute and isinstance(listed, tuple | list | dict):
                names[base_language(locale.name)].update(n for n in listed if isinstance(n, str))
    for language, text in own_lists()[part].items():
        names[language].update(text.split())
    for language, found in names.items():
        names[language] = set(folded_word("\n".join(found)).split("\n"))
    names["ar"] |= {name.translate(_AS_TYPED) for name in names["ar"]}
    names[""] = set().union(*names.values())
    names[""] |= {
        fold(name) for name in names[""] if name < "\u0370" and not name.isascii()
    }  # without accents too
    return {language: frozenset(found) for language, found in names.items()}


def folded_word(word: str) -> str:
    return word.casefold().replace("i\u0307", "i").replace("’", "'")


def _respellings(word: str) -> list[str]:
    """With a letter put in, or two swapped. Other edits would turn too many names into words."""
    cuts = [(word[:at], word[at:]) for at in range(1, min(len(word), 16))]
    swapped = [a + b[1:2] + b[0] + b[2:] for a, b in cuts]
    return swapped + [a + letter + b for a, b in cuts for letter in ascii_lowercase]


class Lexicon:
    """One language's words. Every method takes a folded word."""

    def __init__(self, language: str) -> None:
        self.language = language
        self.common = frequencies(language)
        first, last = listed_names("first"), listed_names("last")
        self._first, self._last = first[""] - _WORDS, last[""] - _WORDS
        self._own_first = first.get(language, frozenset()) - _WORDS
        self._own_last = last.get(language, frozenset()) - _WORDS

    def frequency(self, word: str) -> float:
        return self.common.get(word, _RARE)

    def is_rare(self, word: str) -> bool:
        """Whether it is common neither here nor in English. The lists' tails are full of names."""
        if self.language == "en":
            return word not in self.common
        return max(self.frequency(word), frequencies("en").get(word, _RARE)) < _USUAL

    def is_derived(self, word: str) -> bool:
        """Whether it looks like a form of a common word, as "reinstalling" does."""
        if self.language == "en":
            stems = word.removeprefix("re"), word.removeprefix("un"), word.removesuffix("s")
            is_long = len(word) >= 7
            if is_long and word.endswith(_ENGLISH_ENDINGS):
                return True
            return any(self.frequency(stem) > 4 for stem in (*stems, *_respellings(word) * is_long))
        if self.language in _AFFIXES:
            before, after = (["", *affixes.split()] for affixes in _AFFIXES[self.language])
            forms = {word.removeprefix(a).removesuffix(b) for a in before for b in after}
            usual = [form for form in forms if len(form) > 2 and self.frequency(form) > _USUAL]
            return bool(usual) and not any(map(self.is_listed, forms))
        stem, words = word[: max(5, len(word) - 3)], self._usual
        at = bisect_left(words, stem)
        kin = (other for other in words[at : at + 9] if other.startswith(stem))
        return len(word) >= 6 and any(not self.is_listed(other) for other in kin)

    def is_compound(self, word: str) -> bool:
        """As "forklift" is, and "Brightwell" too."""
        cuts = range(3, len(word) - 2)
        return any(min(map(self.frequency, (word[:at], word[at:]))) >= _USUAL for at in cuts)

    def is_plain_english(self, word: str) -> bool:
        """Whether it is an everyday word, which a capital makes the name of a thing."""
        if self.language != "en" or self.may_be_first_name(word):
            return False
        if word.endswith(_FIELDS):
            return True
        is_word = word not in self._last or self._is_ordinary(word)
        return is_word and (self.frequency(word) >= _USUAL or f"{word}s" in self.common)

    def is_listed(self, word: str) -> bool:
        """Whether anybody is called so, even if it is also a word, as `bill` is."""
        return self.may_be_first_name(word) or word in self._last

    def may_be_first_name(self, word: str) -> bool:
        return word in self._first or (self.frequency(word) < 4.5 and fold(word) in self._first)

    def is_own_first_name(self, word: str) -> bool:
        return word in self._own_first and self.is_first_name(word)

    def is_first_name(self, word: str) -> bool:
        if word in self._own_first and self.language != "en":
            return self._is_own_name(word)
        has_other_accents = word not in self._first and self.may_be_first_name(word)
        return has_other_accents or (word in self._first and not self._is_ordinary(word))

    def is_name(self, word: str) -> bool:
        """Whether it is likelier a first or last name than a word."""
        if word in self._own_last and self.language != "en":
            return self._is_own_name(word)
        return self.is_first_name(word) or (word in self._last and not self._is_ordinary(word))

    def _is_own_name(self, word: str) -> bool:
        """In Arabic or Hindi, the commonest names outdo most words. Those are on our own lists."""
        is_common_name = any(
            word in own_lists()[part].get(self.language, "").split() for part in ("first", "last")
        )
        return is_common_name or self.frequency(word) < _TOO_COMMON_FOR_A_NAME

    def _is_ordinary(self, word: str) -> bool:
        """A name is about as frequent in other languages' text, and a word is ten times rarer."""
        if word in _WORDS_AS_OFTEN:
            return True
        if self.language != "en" and word in self.common and lexicon("en")._is_ordinary(word):
            return True
        others = ("de", "es", "fr") if self.language == "en" else ("en",)
        abroad = sorted(frequencies(other).get(word, _RARE) for other in others)[len(others) // 2]
        here = self.frequency(word)
        return here >= _TOO_COMMON_FOR_A_NAME or here - abroad >= (1 if others[1:] else 0.5)

    @cached_property
    def _usual(self) -> list[str]:
        return sorted(word for word, frequency in self.common.items() if frequency >= _USUAL)


@cache
def lexicon(language: str) -> Lexicon:
    return Lexicon(language)
