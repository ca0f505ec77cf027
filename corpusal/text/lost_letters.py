"""Signs that a text was saved or opened in the wrong encoding."""

import re
import unicodedata
from functools import cache

from corpusal.text.languages import base_language, likely_script

_ALPHABET = r"[A-Za-zÀ-ÖØ-öø-\u052f\u1e00-\u1eff]"
_ADDRESS = re.compile(r"(?<!\S)\S*(?:://|www\.|\?\w+=)\S*")
_ESCAPED_LETTER = re.compile(r"&#(?:\d{3,5}|x[0-9a-fA-F]{3,4});|\\u[0-9a-fA-F]{4}|\ufffd|ï¿½")
_MARK_IN_WORD = re.compile(
    rf"{_ALPHABET}\?+[a-zß-öø-ÿа-я]|[A-Z]\?+[A-Z]|(?:^|[\s(«\"])\?+{_ALPHABET}|\?\? \?|\? \?\?"
)
_MARK_AFTER_WORD = re.compile(rf"{_ALPHABET}\?+(?:[.,:;]| [a-z])")
_ACCENTED_RUN = re.compile(r"[À-ÿ¡-¿]{3}")
# In which UTF-8 is commonly opened.
_CODE_PAGES = ("cp1252", "latin-1", "cp1250", "cp1251", "cp1253", "cp1256", "mac_roman", "cp850")
_WIDE_CODE_PAGES = {"zh": ("gbk",), "ja": ("cp932",)}
# What a language's own code page shows as in the Western one, where that is no letter of its own.
_MISREAD = {
    "cs": "øìùèò",
    "sk": "è¾ò¹",
    "pl": "³¹¿êñæœ",
    "hu": "õû",
    "ro": "ãþ",
    "tr": "ðýþ",
    **dict.fromkeys(("hr", "bs", "sl"), "èæð"),
    **dict.fromkeys(("lt", "lv"), "ðþëûø"),
}
_LETTER_NAMES = {
    "Cyrl": "CYRILLIC",
    "Deva": "DEVANAGARI",
    "Grek": "GREEK",
    "Hans": "CJK",
    "Hant": "CJK",
    "Jpan": "CJK HIRAGANA KATAKANA",
    "Kore": "HANGUL",
    "Taml": "TAMIL",
}


def has_lost_letters(source: str, target: str, language: str) -> bool:
    """Whether the target has damage that is not in its source: `Otev?ete`, `????`, `Ã©`."""
    if "?" in target and _has_marks_for_letters(source, _ADDRESS.sub("", target), language):
        return True
    if _ESCAPED_LETTER.search(target) and not _ESCAPED_LETTER.search(source):
        return True
    if target.isascii():
        return False
    if likely_script(language) != "Latn" and _ACCENTED_RUN.search(target):
        return not _ACCENTED_RUN.search(source)
    if misread := set(_MISREAD.get(base_language(language), "")).intersection(target) - set(source):
        # A capital within the sentence begins a name, which may be foreign.
        words = [word for at, word in enumerate(target.split()) if not (at and word[0].isupper())]
        if any(
            len(word) > 2 and misread.intersection(word[:-1] + word[-1].strip("³¹"))
            for word in words
        ):
            return True
    return _is_misread_utf8(target, language) and not _is_misread_utf8(source, language)


def _has_marks_for_letters(source: str, target: str, language: str) -> bool:
    if _MARK_IN_WORD.search(target) and not _MARK_IN_WORD.search(source):
        return True
    if target.count("?") > source.count("?") and _MARK_AFTER_WORD.search(target):
        return True
    return "??" in target and target.isascii() and likely_script(language) != "Latn"


def _is_misread_utf8(text: str, language: str) -> bool:
    """Whether nearly all that is not ASCII turns into the language's letters, read as UTF-8."""
    runs = " ".join(re.findall(r"[^\0-\x7f]{2,}", text))
    if not runs or (text.isupper() and "Ã" not in runs):  # Slovak "PÄŤ" would be "Pč"
        return False
    others = len(text) - len(text.encode("ascii", "ignore"))
    for code_page in _CODE_PAGES:
        mended = runs.encode(code_page, "ignore").decode("utf-8", "ignore")
        if _own_bytes(mended, language) >= 0.6 * others:
            return True
    for code_page in _WIDE_CODE_PAGES.get(base_language(language), ()):
        mended = text.encode(code_page, "ignore").decode("utf-8", "ignore")
        if _own_bytes(mended, language) >= max(9, 1.5 * others):
            return True
    return False


def _own_bytes(text: str, language: str) -> int:
    return sum(len(c.encode()) for c in text if not c.isascii() and _is_own(c, language))


@cache
def _is_own(character: str, language: str) -> bool:
    script = likely_script(language) or "Latn"
    if "\u2010" <= character <= "\u20ac" or "\u3000" <= character <= "\u3011":
        return True
    if script == "Latn":
        return character <= "\u021b" or "\u1e00" <= character <= "\u1eff"
    names = tuple(_LETTER_NAMES.get(script, script[:3].upper()).split())
    return character in "«»" or unicodedata.name(character, "").startswith(names)
