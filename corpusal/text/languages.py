"""Language codes. Every comparison of two codes starts here, so `eng`, `EN-us` and `en` agree."""

import re
from functools import cache

from babel import Locale, localedata
from babel.core import get_global

# Codes in use that CLDR does not list as aliases: WMT's Czech, Japan's country code, OPUS's
# Brazilian Portuguese, and Bokmål, which is what `no` means in practice.
_ALIASES = {"cz": "cs", "jp": "ja", "pob": "pt_BR", "nb": "no"}
_SUBTAG = re.compile(r"[-_@]")
# How gettext and Windows name scripts: sr@latin, zh-CHT.
_SCRIPTS = {
    "latin": "latn",
    "ijekavianlatin": "latn",
    "iqtelif": "latn",
    "cyrillic": "cyrl",
    "devanagari": "deva",
    "chs": "hans",
    "cht": "hant",
}
_SAME_SCRIPT = {"Hang": "Kore", "Aran": "Arab"}
_CHARSET = re.compile(r"\.(?:utf|iso)[\w-]*|@euro")  # of a POSIX locale: de_DE.UTF-8


@cache
def subtags(code: str) -> tuple[str, ...]:
    """In lower case, with the language under its shortest code: `POR_br` gives (`pt`, `br`)."""
    written, *rest = _SUBTAG.split(_CHARSET.sub("", code.strip().lower()))
    rest = [_SCRIPTS.get(tag, tag) for tag in rest]
    standard = get_global("language_aliases").get(written, written)
    language, *implied = _SUBTAG.split(_ALIASES.get(standard, standard).lower())
    return language, *(rest or implied)


def base_language(code: str) -> str:
    """The language alone: `pt` of `pt-BR`, `PT_br` or `por`."""
    return subtags(code)[0]


def script_of(code: str) -> str | None:
    """The ISO 15924 script that the code names, such as `Latn` of `sr-Latn`."""
    return next((tag.title() for tag in subtags(code)[1:] if len(tag) == 4 and tag.isalpha()), None)


def likely_script(code: str) -> str | None:
    """The script that the code names, or else the usual one of its language and region."""
    language, *rest = subtags(code)
    likely = get_global("likely_subtags")
    keys = (*(f"{language}_{tag.upper()}" for tag in rest), language)
    usual = next((likely[key] for key in keys if key in likely), "")
    return script_of(code) or script_of(usual)


def share_script(code: str, other: str) -> bool:
    """False for `zh-TW` and `zh`, or `sr@latin` and `sr`, by CLDR's likely subtags."""
    scripts = filter(None, map(likely_script, (code, other)))
    return len({_SAME_SCRIPT.get(script, script) for script in scripts}) < 2


def closeness(code: str, wanted: str) -> int:
    """3 for the same code, 2 if one only adds to the other, 1 for another region or variety, and 0
    for another language or script. A bare `code`, such as the `zh` of `train.zh`, fits any script.
    """
    ours, theirs = subtags(wanted), subtags(code)
    if ours[0] != theirs[0] or (len(theirs) > 1 and not share_script(code, wanted)):
        return 0
    if ours == theirs:
        return 3
    script = {(likely_script(wanted) or "").lower()}
    more, others = set(ours[1:]) - script, set(theirs[1:]) - script
    return 2 if more <= others or others <= more else 1


def bcp_47(code: str) -> str:
    """As XML spells it: `pt-BR` for `pt_BR`, and `sr-Latn-RS` for `sr_RS@latin`."""
    name, _, modifier = code.replace("_", "-").partition("@")
    language, *rest = name.split("-")
    if modifier.lower() in _SCRIPTS:
        return "-".join([language, _SCRIPTS[modifier.lower()].title(), *rest])
    return f"{name}-{modifier}" if len(modifier) in range(5, 9) else name


def region_of(code: str) -> str | None:
    """The region that the code names or implies: `BR` of `pt-br` and `pob`, `AF` of `prs_Arab`."""
    tags = (*subtags(code)[1:], *subtags(_SUBTAG.split(code)[0])[1:])
    return next((tag.upper() for tag in tags if len(tag) == 2 or tag.isdecimal()), None)


def country_names(code: str) -> str:
    """The same text in any language, for comparing lengths. It is English if CLDR lacks that."""
    known = (f"{base_language(code)}_{likely_script(code)}", base_language(code), "en")
    names = Locale.parse(next(filter(localedata.exists, known))).territories
    return " ".join(names.get(key, name) for key, name in Locale("en").territories.items())
