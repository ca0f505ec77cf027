"""Deciding whether what a pattern has matched is a private value, and where the value ends."""

import re
from collections.abc import Callable
from importlib import import_module

from corpusal.text.languages import subtags
from corpusal.text.private_cues import (
    CLAUSE_END,
    DIGEST,
    NETWORK,
    NUMBERING,
    QUOTES,
    REFERENCE,
    SAID_OF_PASSWORDS,
    TECHNICAL,
    TEMPLATE,
    UNIT,
)

Check = Callable[[re.Match[str], str], bool]  # takes a match and the language

_NEAR = 40  # characters in which a word still bears on a value

# Where a language's speakers mostly dial.
_REGIONS = {
    "en": ("US", "GB", "IN", "AU", "IE"),
    "es": ("ES", "MX", "AR", "CO"),
    "fr": ("FR", "BE", "CH", "CA"),
    "de": ("DE", "AT", "CH"),
    "pt": ("BR", "PT"),
    "nl": ("NL", "BE"),
}
_COMMON_REGIONS = ("GB", "DE", "FR", "ES", "IN", "BR", "IT", "NL", "JP", "CN", "RU")


def _before(match: re.Match[str]) -> str:
    start = match.start("value")
    return match.string[max(0, start - _NEAR) : start]


def digits(text: str) -> str:
    return re.sub(r"[^0-9]", "", text)


def _is_quantity_or_reference(match: re.Match[str]) -> bool:
    before = _before(match)
    return bool(
        UNIT.match(match.string, match.end())
        or REFERENCE.search(before)
        or re.search(r"(?:[€$£]|EUR|USD|GBP|ECU) ?$", before)
    )


def is_email(match: re.Match[str], language: str) -> bool:
    is_login_in_url = re.search(r"://[^ /]*:[^ /]*$", _before(match))
    is_file = re.search(r"@[0-9]x\.(?:png|jpe?g|gif|webp|svg)$", match["value"])
    return not (is_login_in_url or is_file)


def _regions(language: str) -> tuple[str, ...]:
    from babel.core import get_global

    base, *rest = subtags(language)
    likely = get_global("likely_subtags").get(base, "").split("_")[-1]
    return (*(tag.upper() for tag in rest if len(tag) == 2), *_REGIONS.get(base, (likely,)))


def _can_be_dialled(number: str, regions: tuple[str, ...]) -> bool:
    import phonenumbers

    for region in regions:
        try:
            parsed = phonenumbers.parse(number, region)
        except phonenumbers.NumberParseException:
            continue
        # Germany's plan allows almost any digits, so the trunk prefix must be there as well.
        national = phonenumbers.format_number(parsed, phonenumbers.PhoneNumberFormat.NATIONAL)
        is_complete = number.startswith("00") or digits(national) == digits(number)
        if is_complete and phonenumbers.is_valid_number(parsed):
            return True
    return False


def is_phone_shaped(match: re.Match[str], language: str) -> bool:
    number = match["value"]
    is_date_or_document = re.match(
        r"(?:19|20)\d\d([-/.])[01]?\d\1[0-3]?\d\b|[0-3]?\d([-/.])[0-3]?\d\2(?:19|20)\d\d\b"
        r"|(?:19|20)\d\d ?[-/] ?(?:19|20)\d\d$|\d{1,2}[.]\d\d ?- ?\d{1,2}[.]\d\d$|\d{1,4}/\d{1,4}$"
        r"|[(+ ]*\d{1,5}/(?:19|20)\d\d\b",
        number,
    )
    if number.count("/") > 1:
        return False
    is_amount = re.fullmatch(r"\+?\d{1,3}(?:[ .]\d{3})*[ .]000|\+?\d{1,3}\.\d+", number)
    return len(digits(number)) >= 7 and not (
        is_date_or_document or is_amount or _is_quantity_or_reference(match)
    )


def is_national_phone(match: re.Match[str], language: str) -> bool:
    number = match["value"]
    if not 9 <= len(digits(number)) <= 15 or not is_phone_shaped(match, language):
        return False
    if "/" in number and not re.fullmatch(r"\(?0\d{2,4}\)? ?/ ?\d(?:[ -]?\d){4,8}", number):
        return False  # a slash follows an area code, or else this numbers a document
    own = _regions(language)
    if number.isdigit():
        return (number[0] == "0" or "CN" in own) and _can_be_dialled(number, own)
    if re.fullmatch(r"[1-9]\d{0,2}(?:[ .]\d{3})+", number):  # as thousands are grouped
        return "." not in number and _can_be_dialled(number, own)
    if re.fullmatch(r"[1-9]\d*\.\d+|(?:\d{1,3}\.){3}\d{1,3}|\d{3}-\d\d-\d{4}|\d{5}-\d{4}", number):
        return False  # a decimal, an IP address, a social security number, a ZIP code
    if re.fullmatch(r"0\d(?:[ .-]\d\d){4}|\(?0\d{2,4}\)? \d{3,4} ?\d{3,4}", number):
        return True  # plain enough, even in a range that is not in use
    return _can_be_dialled(number, own + _COMMON_REGIONS)


def is_unlabelled(match: re.Match[str], language: str) -> bool:
    return not _is_quantity_or_reference(match)


def is_card(match: re.Match[str], language: str) -> bool:
    from stdnum import luhn

    number = digits(match["value"])
    issued = re.match(r"4|5[0-8]|2[2-7]|3[04-8]|6[0-7]", number)
    return bool(issued and luhn.is_valid(number) and not _is_quantity_or_reference(match))


def valid_iban(value: str) -> str:
    """The IBAN that the value starts with, if any: words after it look like further groups."""
    from stdnum import iban

    ends = (group.end() for group in re.finditer(r"\w+", value) if group.end() >= 15)
    return next((value[:end] for end in ends if iban.is_valid(value[:end], False)), "")


def any_iban(value: str) -> str:
    return valid_iban(value) or re.sub(r"(?:[ -][A-Za-z]+)+$", "", value)


def valid_as(module: str) -> Check:
    def check(match: re.Match[str], language: str) -> bool:
        number = match["value"] if module == "fi.hetu" else re.sub(r"[ .-]", "", match["value"])
        is_valid = import_module(f"stdnum.{module}").is_valid(number)
        return is_valid and not _is_quantity_or_reference(match)

    return check


def is_id_after_cue(match: re.Match[str], language: str) -> bool:
    value = match["value"]
    is_other = re.fullmatch(
        r"(?:19|20)\d\d(?: ?[-/] ?\d{2,4}){1,2}|\d\d?[-/.]\d\d?[-/.]\d{4}|\d{1,4}/\d{1,4}(?:/\w+)?"
        r"|\d{1,3}(?:[ .]\d{3})*[ .]000|\d{1,3}[ .]\d{3}|[A-Z]\d-\d{4}/\d+",
        value,
    )
    is_long = len(digits(value)) >= 5 or (len(value) >= 8 and len(digits(value)) >= 3)
    return is_long and not (is_other or UNIT.match(match.string, match.end()))


def is_ip_address(match: re.Match[str], language: str) -> bool:
    import ipaddress

    value, before = match["value"], _before(match)
    if ":" not in value and NETWORK.search(before):
        value = re.sub(r"\b0+(?=[0-9])", "", value)  # devices pad with zeros, but so do thousands
    try:
        address = ipaddress.ip_address(value.replace("[.]", "."))
    except ValueError:
        return False
    if address.is_loopback or address.is_unspecified or value.startswith(("255.", "0.")):
        return False
    if address.version == 6:
        return bool(re.search(r"\w{4}", value) and digits(value))  # unlike "Face::add" or "1::2"
    if NUMBERING.search(before) or UNIT.match(match.string, match.end()):
        return False
    if re.search(r"(?<!tcp|udp)(?<=[a-z])/$", before):  # a program and its version
        return False
    # Versions and sections count from one, and seldom get far.
    first, *rest = address.packed
    return first == 10 or max(first, *rest) > 30 or bool(NETWORK.search(before))


def is_random(match: re.Match[str], language: str) -> bool:
    value = match["value"]
    if DIGEST.search(_before(match)) or DIGEST.match(value):
        return False
    if "://" in _before(match) and re.fullmatch(r"(?:[a-z]{0,3}/){1,3}[^/]{0,23}", value):  # a page
        return False
    if re.search(r"(?i)(?=[0-9]{0,31}[a-f])(?=[a-f]{0,31}[0-9])[0-9a-f]{32}", value):
        return True
    # Names and paths break into words; random text into runs of two characters or so.
    runs = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+", value)
    is_mixed = all(re.search(chars, value) for chars in ("[a-z]", "[A-Z]", "[0-9]"))
    in_words = sum(map(len, re.findall(r"[A-Z]?[a-z]{4,}|[0-9]{4,}|[-_/]", value)))
    return is_mixed and len(runs) * 3.2 >= len(value) and in_words * 2 < len(value)


def is_key_after_cue(match: re.Match[str], language: str) -> bool:
    value = match["value"].rstrip(".")
    if TEMPLATE.match(value):
        return False
    if re.search(r"[a-z][A-Z]{2}.{0,20}[a-z][A-Z]", value):
        return True
    is_name = re.fullmatch(r"(?i)(?:[a-z]{2,}[0-9]{0,3}[-_./])+(?:[a-z]+[0-9]{0,3}|\d{1,4})", value)
    is_word = re.fullmatch(r"[A-Za-z][a-z+]+[A-Z]?[0-9]{1,4}", value)
    if is_word and not re.search(r"[:=]\W*$", _before(match)):
        return False
    is_date = re.match(r"\d{4}-\d\d-\d\d|\d{4}/\d", value)
    has_letters = re.search("[A-Za-z]", value) or len(value) >= 16
    return bool(digits(value) and has_letters and not (is_name or is_date))


def is_key_after_name(match: re.Match[str], language: str) -> bool:
    value = without_punctuation(match["value"])
    is_name = re.fullmatch(r"[A-Za-z]+(?:[_.][A-Za-z]+)+", value)
    is_long_word = len(value) >= 16 and not (TEMPLATE.match(value) or is_name)
    return is_long_word or (len(value) >= 8 and is_unlike_a_word(match, language))


def without_punctuation(value: str) -> str:
    return value.rstrip(".,;:)]\"'”’»")


def is_unlike_a_word(match: re.Match[str], language: str) -> bool:
    value = without_punctuation(match["value"]).rstrip("!?")
    if len(value) < 4 or TEMPLATE.match(value):
        return False
    if re.search(r"[0-9]", value):
        is_year = re.fullmatch(r"(?:19|20)\d\d", value) and match.string[match.end() :].strip(".")
        return not (is_year or TECHNICAL.fullmatch(value))
    return bool(re.search(r"[!@#$%^&*+~]|[a-z][A-Z].{0,60}[a-z][A-Z]", value))


def is_password(match: re.Match[str], language: str) -> bool:
    """For a value straight after "password is" or "password:", which may be a plain word."""
    if is_unlike_a_word(match, language):
        return True
    value = without_punctuation(match["value"])
    word = value.rstrip("!?")
    if len(word) < 3 or TEMPLATE.match(word) or not re.search(r"\w", word):
        return False
    before = _before(match)
    if re.search(r"\w=$", before):
        return word.lower() not in ("null", "none", "true", "false", "password", "undefined")
    if re.search(r" (?:to|as|be|auf|er|typing) $", before) and not re.search(r"chang|set", before):
        return False  # "Enter your password to continue."
    is_quoted = match.string[match.start("value") - 1] in QUOTES
    ends = is_quoted or CLAUSE_END.match(match.string, match.start("value") + len(value))
    first = word.split(" ")[0]
    return bool(ends) and not (SAID_OF_PASSWORDS.fullmatch(first) or TECHNICAL.fullmatch(first))


def is_secret_beside_cue(match: re.Match[str], language: str) -> bool:
    is_other = re.search(r"^//|@.{1,64}\.[a-z]{2}|^#\d+|^v\d+\.|^\d+[.:]\d|^\w+=", match["value"])
    return is_unlike_a_word(match, language) and not is_other
