"""What private values look like: the table of rules, which joins cue words, shapes and checks.

Filters are run by polars, on many lines at once. Patterns are run by `re`, which can look around
a value, on the few lines that pass. A pattern may repeat without a bound only where nothing after
it can fail: time stays linear.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from corpusal.text.private_checks import (
    Check,
    any_iban,
    digits,
    is_card,
    is_email,
    is_id_after_cue,
    is_ip_address,
    is_key_after_cue,
    is_key_after_name,
    is_national_phone,
    is_password,
    is_phone_shaped,
    is_random,
    is_secret_beside_cue,
    is_unlabelled,
    is_unlike_a_word,
    valid_as,
    valid_iban,
    without_punctuation,
)
from corpusal.text.private_cues import (
    BIRTH_CUE,
    CUE_AFTER_BIRTH_DATE,
    ID_CUE,
    KEY_CUE,
    PASSWORD_CUE,
    PHONE_CUE,
    PIN_CUE,
    QUOTES,
    SECRET_NAME,
    SHORT_PASSWORD_CUE,
)

_REREAD = 100  # characters


def _whole(value: str) -> str:
    return value


@dataclass(frozen=True)
class Rule:
    """One way to write one kind of value."""

    kind: str
    filters: tuple[str, ...]  # a line must match each; every line is tried against the first
    pattern: str  # ignores case; the group `value` is private
    check: Check = lambda match, language: True
    trim: Callable[[str], str] = _whole  # cuts off the end that is not the value's

    @property
    def has_digit(self) -> bool:
        return self.filters[0] == _NUMBER or "[0-9]" in self.filters

    @cached_property
    def _compiled(self) -> re.Pattern[str]:
        return re.compile(self.pattern, re.IGNORECASE)

    def spans(self, text: str, language: str) -> Iterator[tuple[int, int]]:
        """The start and end of each value in the text."""
        at = 0
        while match := self._compiled.search(text, at):
            if self.check(match, language) and (value := self.trim(match["value"])):
                at = match.start("value") + len(value)
                yield match.start("value"), at
            else:
                # A false start may run into a true value, but rereading long ones is quadratic.
                at = match.start() + 1 if len(match[0]) <= _REREAD else match.end()


# First filters, which `private_sieve` runs as one automaton. Unicode's word boundary, or a count
# of letters such as `[a-z]{20}`, would make that several times slower.
_NUMBER = (  # five digits in a row, six in groups, or some among letters
    r"[0-9]{5}|[0-9](?:[ .()-]{0,3}[0-9]){5}|[0-9][A-Za-z]+[0-9]|[A-Z]{2}[0-9]{4}"
)
_MIXED = r"[a-z][0-9A-Z]|[0-9][A-Za-z]|[A-Z][0-9][A-Z0-9]|[0-9]{8}|A[KS]IA"
_DOTTED = r"[0-9]\.[0-9]+\.[0-9]+\.[0-9]|\[\.\]|::|:[0-9A-Fa-f]+:[0-9A-Fa-f]+:"
_AT = (
    r"@|%40|\.(?:com|org|net|edu)"
    r"|(?i:[\[({<_] ?(?:at|arroba) ?[\])}>_]| (?:dot|punto|punkt) [a-z]{2,3}(?:[^a-z]|$))"
    r"| arobase "
)
# Shared by several rules. polars keeps 32 patterns compiled: if ordinary text gets as far as more
# filters than that, all are compiled anew for every block.
_RARE_CUE = (
    r"(?i:\(b\. |birthday is |dob|-----BEGIN|bearer |: basic | -u | --user "
    rf"|(?:creds|credentials|login)(?: are| is|:)|(?:{SECRET_NAME})[\"']? ?[:=]"
    rf"|{SHORT_PASSWORD_CUE}|{CUE_AFTER_BIRTH_DATE})"
)

# Parts of patterns. `\b` would not do: Chinese and Japanese put no space around a value.
_LETTER = "a-zà-öø-žа-яё"
_CJK = "\u3000-\u9fff\uff00-\uffef"
_HAN = r"\u4e00-\u9fff"
_START = r"(?<![0-9a-z])(?<![0-9][-.])"
_END = r"(?![0-9a-z])(?![-.][0-9])"
_GAP = r"[^0-9{}.!?;。]{0,50}?(?:\. ?[^0-9{}.!?;。]{0,4}?){0,2}?"  # few words, or "no.: "
_WORD = rf"(?-i:[^\W{_CJK}])"  # ignoring case would compile each character of the range
_LOCAL_PART = rf"(?<!{_WORD}){_WORD}(?:{_WORD}|[.%+'-]){{0,63}}"
_LABEL = rf"(?:{_WORD}|-){{1,63}}"
_SPELT_AT = r"(?: ?[\[({<] ?(?:at|arroba|@) ?[\])}>] ?|_at_|%40)"
_SPELT_DOT = (
    r"(?: ?[\[({<] ?(?:dot|punto|punkt|point|\.) ?[\])}>] ?|[ _](?:dot|punto|punkt)[ _]"
    r"| point (?=fr|com|org|net))"
)
_COMMON_DOMAIN = r"(?:com|org|net|edu|gov|info|io|eu|uk|de|fr|es|example)(?![a-z])"
_EXTENSION = r"(?:,? ?(?:x|ext\.?|extension) ?[0-9]{1,5})?"
_DIALLED = r"[0-9](?:(?:[ ./-]| [-/] | ?\(|\)[ .-]?)?[0-9]){6,16}"
_IBAN = r"[a-z]{2} ?[0-9]{2}(?:(?:[ -]|\.(?=[0-9]))?[a-z0-9]){11,32}"
_ID = (
    r"[a-z]{2}(?: [0-9]{2}){3} [a-d]|(?:(?-i:[A-Z]{1,4})[ -]|[a-z]{1,6}-?)?[0-9][0-9a-z]{0,19}"
    r"(?:[ ./+-](?:[0-9][0-9a-z]{0,12}|(?-i:[A-Z]{1,4})[0-9]{1,9})){0,7}"
    r"(?:[ -](?-i:[A-Z]{1,2})(?![a-z])(?: [0-9]{3})?)?"
)
_MONTH = (
    r"(?:jan|feb|f[eé]v|m[aä]r|a[pbv]r|ma[iyjg]|mei|mrt|ju[nil]|a[uo][gû]|ago|se[pt]|o[cktu]t|nov"
    r"|d[eéi][czs]|ene|gen|giu|lug|maa|sty|lut|kwi|cze|lip|sie|wrz|paź|lis|gru|янв|фев|мар|апр|мая"
    rf"|июн|июл|авг|сен|окт|ноя|дек)[{_LETTER}]{{0,9}}\.?"
)
_DAY = (
    r"(?:[0-3]?[0-9](?:st|nd|rd|th|er|[.º°])?"
    r"|(?:twenty[ -]|thirty[ -])?(?:first|second|third|[a-z]{3,9}th))"
)
_YEAR = r"(?:(?:19|20|')?[0-9]{2})"
_DATE = (
    rf"(?:[0-3]?[0-9](?:[-/. ]|\. | / )[0-3]?[0-9](?:[-/. ]|\. | / ){_YEAR}"
    r"|(?:19|20)[0-9]{2}[-/. ]?[01]?[0-9][-/. ]?[0-3]?[0-9](?<![^0-9][0-9]{6})"
    r"|[0-3][0-9][0-3][0-9](?:19|20)[0-9]{2}"
    rf"|{_DAY}(?: of | de |[ /-])?{_MONTH}(?:,? | del? | of |[/-])?{_YEAR}"
    rf"|{_YEAR}[ -]{_MONTH}[ -]{_DAY}|{_MONTH}[ -](?:the )?{_DAY}(?:, ?|[ -]){_YEAR}"
    r"|(?:[0-9]{4}|(?:昭和|平成|令和)[0-9元]{1,2}) ?年"
    r" ?[0-9]{1,2} ?月 ?[0-9]{1,2} ?[日号]?)(?![0-9])"
)
_IS = (
    r"(?:is|was|to|as|be|ist|war|lautet|auf|(?:c['’])?est|était|es|era|è|é|to jest|är|er"
    r"|typing|это|[-—])"
    r"(?: (?:now|still|just|jetzt|maintenant|ahora))?"
)
_ASSIGNED = rf"(?:[{QUOTES}\]]? ?(?:=>|:=|->|[:=>]) ?|['’]s | {_IS} ?:? | ?[是为為はが]:? ?)"
_SECRET = rf"(?-i:[^ {_CJK}{QUOTES}][^ {_CJK}\"]*)"
_QUOTED = rf"[{QUOTES}] ?(?P<value>[^ ,:{QUOTES}][^{QUOTES}]{{0,99}}?) ?[{QUOTES}](?![a-z])"
_TOKEN = r"[A-Za-z0-9_+/=.~%-]"
_KEY_PREFIX = (
    r"(?:[spr]k_(?:live|test)_|sk-|whsec_|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|xapp-|AIza|ya29\."
    r"|hf_|npm_|pypi-|shp[a-z]{2}_|SG\.|dop_v1_|eyJ)"
)


def _word(cue: str) -> str:
    """The cue as a word of its own, or as a part of a name such as `user_dob` or `userDob`."""
    start = rf"(?:(?<![{_LETTER}])|(?-i:(?=[{_CJK}]))|(?-i:(?<=[a-z])(?=[A-Z])))"
    end = rf"(?:(?![{_LETTER}])|(?-i:(?<=[{_CJK}.]))|(?-i:(?<=[a-z])(?=[A-Z])))"
    return f"{start}(?:{cue}){end}"


def _filter(cue: str) -> str:
    """The cue, unless a longer word only starts with it."""
    return f"(?i:{cue})[^a-z]"


def _digit_run(length: int) -> str:
    return rf"[0-9](?:[ ./()-]{{0,3}}[0-9]){{{length - 1}}}"


def _after(kind: str, cue: str, value: str, check: Check, digits: int = 0) -> Rule:
    """A number that follows its cue within a few words, and has at least so many digits."""
    pattern = rf"{_word(cue)}{_GAP}{_START}(?P<value>{value})(?![0-9a-z])"
    long_enough = (_digit_run(digits),) if digits else ()
    return Rule(kind, (_NUMBER, *long_enough, _filter(cue)), pattern, check)


def _alone(kind: str, shape: str, check: Check = is_unlabelled) -> Rule:
    """A number whose shape, with its check, needs no cue."""
    pattern = rf"{_START}(?<![a-z]-)(?P<value>{shape}){_END}"
    return Rule(kind, (_NUMBER, f"(?i-u:{shape})"), pattern, check)


def _with_one_filter(*rules: Rule) -> list[Rule]:
    """Rules made by `_alone`, behind one filter for all their shapes, to keep the filters few."""
    any_shape = "|".join(rule.filters[-1] for rule in rules)
    return [replace(rule, filters=(_NUMBER, any_shape)) for rule in rules]


def _password(pattern: str, check: Check, *, quoted: bool = False) -> Rule:
    """A value that follows the word for password."""
    trim = _whole if quoted else without_punctuation
    return Rule("password", (f"(?i:{PASSWORD_CUE})",), f"(?:{PASSWORD_CUE}){pattern}", check, trim)


# Where two rules find the same span, the earlier names its kind.
RULES = (
    Rule(
        "email",
        (_AT,),
        rf"(?P<value>{_LOCAL_PART}(?:@|{_SPELT_AT})(?:{_LABEL}(?:\.|{_SPELT_DOT})){{1,6}}"
        rf"[{_LETTER}]{{2,24}})",
        is_email,
    ),
    Rule(
        "email",
        (_AT,),
        rf"(?P<value>(?:{_LOCAL_PART}{_SPELT_DOT}){{0,2}}{_LOCAL_PART}(?:(?: @ ?|@ |{_SPELT_AT})"
        rf"(?:{_LABEL}(?: ?\. ?|{_SPELT_DOT})){{1,4}}| (?:at|arroba|arobase) (?!the )"
        rf"(?:{_LABEL}{_SPELT_DOT}){{1,4}}){_COMMON_DOMAIN})",
    ),
    Rule(  # without the cue, this would take "look at example.com"
        "email",
        (_AT,),
        rf"(?:mail|address)(?: is|:) "
        rf"(?P<value>{_LOCAL_PART} at (?:{_LABEL}\.){{1,4}}[a-z]{{2,24}})",
    ),
    Rule(
        "email", (_AT,), rf"(?P<value>(?-i:[{_HAN}]){{1,8}}@[\w.-]{{1,63}}\.(?:com|org|cn|jp|中国))"
    ),
    Rule(
        "iban",
        (_NUMBER, "(?i:iban)"),
        rf"iban(?:{_GAP}{_START})??(?P<value>{_IBAN})",
        lambda match, language: len(digits(match["value"])) >= 8,
        any_iban,
    ),
    Rule(
        "iban",
        (_NUMBER, r"(?i-u:\b[a-z]{2}[0-9]{2}[ .-]?[a-z0-9]{4}[ .-]?[a-z0-9]{0,4}[0-9])"),
        rf"{_START}(?P<value>{_IBAN})",
        trim=valid_iban,
    ),
    *_with_one_filter(
        _alone("card", r"[0-9]{4}(?:[ .-]{1,3}[0-9]{4}){3}[ -][0-9]{3}", is_card),
        _alone(
            "card",
            r"[0-9]{4}(?:[ .-]{1,3}[0-9]{4}){3}|[0-9]{4}[ -][0-9]{6}[ -][0-9]{4,5}",
            is_card,
        ),
        _alone(
            "card",
            r"[0-9]{15,16}|3[068][0-9]{12}|3[0-9]{3}(?:[ -][0-9]{4}){2}[ -][0-9]{3}",
            is_card,
        ),
        _alone("national_id", r"[0-9]{3}-[0-9]{2}-[0-9]{4}"),  # United States
        _alone("national_id", r"[0-9]{3} [0-9]{2} [0-9]{4}", valid_as("us.ssn")),
        _alone("national_id", r"[a-z]{2}[0-9]{6}[a-d]|(?-i:[A-Z]{2}(?: [0-9]{2}){3} [A-D])"),  # UK
        _alone(
            "national_id", r"[0-9]{2}\.?[0-9]{3}\.?[0-9]{3}[ -]?(?-i:[A-Z])", valid_as("es.dni")
        ),
        _alone("national_id", r"[xyz][ -]?[0-9]{7}[ -]?[a-z]", valid_as("es.nie")),
        _alone(
            "national_id",
            r"[12] ?[0-9]{2} ?[0-9]{2} ?[0-9][0-9ab] ?[0-9]{3} ?[0-9]{3} ?[0-9]{2}",
            valid_as("fr.nir"),
        ),
        _alone(
            "national_id", r"[a-z]{3} ?[a-z]{3} ?[0-9]{2}[a-z][0-9]{2} ?[a-z][0-9]{3}[a-z]"
        ),  # Italy
        _alone("national_id", r"[0-9]{3}\.[0-9]{3}\.[0-9]{3}-[0-9]{2}"),  # Brazil
        _alone("national_id", r"[2-9][0-9]{3}[ -][0-9]{4}[ -][0-9]{4}", valid_as("in_.aadhaar")),
        _alone("national_id", r"[0-9]{6}(?:19|20)[0-9]{9}[0-9x]", valid_as("cn.ric")),
        _alone("national_id", r"[a-z]{4}[0-9]{6}[hm][a-z]{5}[0-9a-z][0-9]", valid_as("mx.curp")),
        _alone("national_id", r"(?:19|20)?[0-9]{6}-[0-9]{4}", valid_as("se.personnummer")),
        _alone("national_id", r"[0-9]{6}[a-][0-9]{3}[0-9a-y]", valid_as("fi.hetu")),
        _alone("national_id", r"756\.[0-9]{4}\.[0-9]{4}\.[0-9]{2}", valid_as("ch.ssn")),
        _alone("national_id", r"(?:[0-9]{2}\.){2}[0-9]{2}-[0-9]{3}\.[0-9]{2}", valid_as("be.nn")),
    ),
    _after("national_id", ID_CUE, _ID, is_id_after_cue),
    Rule(
        "ip_address",
        (_DOTTED,),
        r"(?<![0-9a-z])(?<![0-9a-z]\.)"
        r"(?P<value>[0-9]{1,3}(?:(?:\.|\[\.\])[0-9]{1,3}){3})(?![0-9a-z]|\.[0-9])",
        is_ip_address,
    ),
    Rule(
        "ip_address",
        (_DOTTED,),
        r"(?<![0-9a-z])(?P<value>(?:[0-9a-f]{1,4}|:(?=:))(?::{1,2}[0-9a-f]{1,4}){1,7}"
        r"(?:::|(?:\.[0-9]{1,3}){3})?)(?![0-9a-z])",
        is_ip_address,
    ),
    Rule(
        "birth_date",
        (_filter(BIRTH_CUE), "[0-9]"),
        rf"{_word(BIRTH_CUE)}(?:{_GAP}| \([dmy/.-]{{8,10}}\):? ){_START}(?P<value>{_DATE})",
    ),
    Rule(
        "birth_date",
        (_RARE_CUE,),
        rf"(?:\(b\.|birthday is(?: on)?(?: the)?|\bdob:?) "
        rf"(?P<value>{_DATE}|{_MONTH} {_DAY}|{_DAY}(?: of)? {_MONTH}(?<!\.))(?![0-9a-z])",
    ),
    Rule(
        "birth_date",
        (_RARE_CUE,),
        rf"{_START}(?P<value>{_DATE})(?: in \w{{1,20}})? ?"
        rf"(?:{CUE_AFTER_BIRTH_DATE})",
    ),
    Rule(
        "phone",
        (_NUMBER, r"(?:\+|%2B) ?\(?[1-9]"),
        rf"(?<![0-9+])(?P<value>(?:\((?=\+[0-9]{{1,3}}\)))?(?:\+|%2B) ?\(?(?!0)"
        rf"{_DIALLED}{_EXTENSION})",
        lambda match, language: len(digits(match["value"])) > 7 and is_phone_shaped(match, ""),
    ),
    _alone(  # North America, where made-up numbers too have this shape
        "phone",
        r"(?:1[ .-]?)?(?:\([0-9]{3}\)[ -]?|[2-9][0-9]{2}[ ./-])[0-9]{3}[ .-][0-9]{4}" + _EXTENSION,
    ),
    _alone("phone", r"\([0-9]{2}\) ?9? ?[0-9]{4}[ -][0-9]{4}|555-[0-9]{4}"),
    _after("phone", PHONE_CUE, rf"\(?{_DIALLED}{_EXTENSION}", is_phone_shaped, digits=7),
    Rule(
        "phone",
        (_NUMBER, r"(?:^|[^0-9A-Za-z/-])(?:[0-9](?:[ .()-]{0,3}[0-9]){8}|0[0-9]+ ?/ ?[0-9 ]{5})"),
        rf"{_START}(?:(?<![0-9] )|(?=0[1-9]|\())(?<!\w[-/])(?<![0-9],)(?<![#_α-ω])"
        rf"(?P<value>\(?{_DIALLED}){_END}",
        is_national_phone,
    ),
    Rule(
        "key",
        (_RARE_CUE,),
        r"(?P<value>-----BEGIN [a-z ]{0,20}PRIVATE KEY(?:(?!-----END).)*"
        r"(?:-----END [a-z ]{1,40}-----)?)",
    ),
    Rule("key", (_AT,), r"://(?P<value>[^ /:@{<$]{0,64}:[^ /{<$*][^ /]{0,127})@[\w\[]"),
    Rule(
        "key",
        (_MIXED, rf"{_KEY_PREFIX}|A[KS]IA"),
        rf"(?<![0-9a-z])(?P<value>(?-i:A[KS]IA[0-9A-Z]{{16}}|{_KEY_PREFIX}{_TOKEN}{{12,}}))",
        lambda match, language: bool(re.search("[0-9]|[a-z][A-Z]|A[KS]IA", match["value"])),
        without_punctuation,
    ),
    Rule(
        "key",
        (_RARE_CUE,),
        rf"(?:bearer|: basic) (?P<value>{_TOKEN}{{10,}})",
        lambda match, language: bool(re.search("[0-9=]|[a-z][A-Z]", match["value"])),
        without_punctuation,
    ),
    _password(rf"(?:{_ASSIGNED}| ){_QUOTED}", is_password, quoted=True),
    _password(rf"{_ASSIGNED}(?P<value>{_SECRET})", is_password),
    _password(rf" ?(?P<value>(?-i:(?<=[ {_CJK}]))(?![:=]){_SECRET})", is_secret_beside_cue),
    _password(  # "the password for the guest network is ..."
        rf"[^.!?{{}}]{{1,45}}?{_ASSIGNED}[{QUOTES}]?"
        rf"(?=[^ ]{{0,30}}[0-9!@#$%&*])(?P<value>{_SECRET})",
        is_secret_beside_cue,
    ),
    Rule(
        "password",
        (f"(?i:{PASSWORD_CUE})",),
        rf"(?<![^ ])[{QUOTES}]?(?P<value>[^ {QUOTES}]{{4,64}})[{QUOTES}]?"
        rf" (?:as|is|als|comme|como)"
        rf" (?:\w{{1,9}} ){{0,2}}(?:{PASSWORD_CUE})",
        is_secret_beside_cue,
    ),
    _password(
        rf"(?<=phrase){_ASSIGNED}(?P<value>[a-z]{{3,12}}(?: [a-z]{{3,12}}){{2,11}})(?![a-z])",
        is_password,
    ),
    Rule(
        "password",
        (_RARE_CUE,),
        rf"(?<![a-z])(?:{SHORT_PASSWORD_CUE}) ?[{QUOTES}]?(?P<value>{_SECRET})",
        is_unlike_a_word,
        without_punctuation,
    ),
    Rule(
        "password",
        (_filter(PIN_CUE), "[0-9]"),
        rf"{_word(PIN_CUE)}(?:[^0-9.!?{{}}]{{0,25}}?{_ASSIGNED}| ?)[{QUOTES}]?"
        rf"(?P<value>[0-9]{{4,8}}|[0-9]{{3}}[ -][0-9]{{3}}){_END}",
    ),
    Rule(
        "key",
        (_MIXED, _filter(KEY_CUE)),
        rf"{_word(KEY_CUE)}(?:(?: [^ .!?{{}}]{{1,12}}){{0,4}}?{_ASSIGNED}| )[{QUOTES}]?"
        rf"(?P<value>{_TOKEN}{{8,}})",
        is_key_after_cue,
        without_punctuation,
    ),
    Rule(
        "key",
        (_RARE_CUE,),
        rf"(?:{SECRET_NAME})[\"']? ?[:=] ?[{QUOTES}]?(?P<value>{_SECRET})",
        is_key_after_name,
        without_punctuation,
    ),
    Rule(
        "password",
        (_RARE_CUE,),
        r"(?:(?: -u| --user) [\w.@-]{1,40}:|(?:creds|credentials|login)(?: are| is|:) [\w.@-]{1,40}"
        rf" ?[/:] ?)(?P<value>{_SECRET})",
        is_secret_beside_cue,
        without_punctuation,
    ),
    Rule(
        "key",
        (_MIXED, "[A-Za-z0-9+/_-]{24}"),
        r"(?P<value>[a-z0-9+/_-]{24,}={0,2})",
        is_random,
    ),
)
