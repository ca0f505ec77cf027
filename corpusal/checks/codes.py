"""Whether a translation keeps the placeholders, tags, links and ICU choices of its source."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass, field
from functools import cache

from corpusal.text.icu import CHOICE_START, Choice, parse_message
from corpusal.text.languages import base_language
from corpusal.text.messages import Code, find_codes, prose
from corpusal.text.number_words import locale_of
from corpusal.text.placeholders import PLACEHOLDERS

_PRINTF = re.compile(r"%(?:(\d+)\$)?((?!L?n)[-+#'\d.*]*[a-z]{0,2}[a-zA-Z@]|#@\w+@)")
_ARGUMENT = re.compile(r"\{(\w*)([:!,][^{}]*)?\}")
_WITH_SIGN = re.compile(r"([$%#])(\{[^{}]*\})")
_EASILY_PROSE = re.compile(r":\w+|%L?\d")
_ATTRIBUTE = re.compile(r"""([\w:-]+)\s?=\s?(?:"([^"]*)"|'([^']*)'|([^\s>]+))""")
_TRANSLATED_ATTRIBUTES = ("title", "alt", "placeholder", "aria-label", "label", "value", "lang")
_TAG_NAME = re.compile(r"</?[\w:-]+")
_ESCAPE_IN_URL = re.compile(r"%[0-9A-Fa-f]{2}")
_EXAMPLE_URL = re.compile(r"\w+://(?:\w+\.)?example\.(?:com|org|net)\b|www\.example\.")
_PLURAL_CASE = re.compile(r"zero|one|two|few|many|other|=\d+(?:\.\d+)?")
_LONGEST_QUOTE = 40


@dataclass
class _Codes:
    """What a text has that its translation needs too."""

    # Each with the argument that it takes, if that goes by position: `%s %d` is `%2$d %1$s`.
    placeholders: dict[tuple[str, int], str] = field(default_factory=dict)
    tags: list[str] = field(default_factory=list)
    links: list[str] = field(default_factory=list)
    position: int = 0


def percent_sign_last(text: str, language: str, other_text: str) -> str:
    """With `5%` for the `%5`, and `{n}%` for the `%{n}`, of a language such as Turkish.

    Whatever `other_text`, the translation or the source, has in the same way stays a placeholder.
    """
    if "%" not in text or not _puts_percent_first(language):
        return text
    return re.sub(
        r"%(\d+(?:[.,]\d+)?(?![\d$])(?![\d.]*[sdf]\b)|\{[^{}]*\}|\{\{[^{}]*\}\})",
        lambda found: found[0] if found[0] in other_text else f"{found[1]}%",
        text,
    )


def code_problem(source: str, target: str, source_language: str, language: str) -> str | None:
    """How the codes differ, in words, or None."""
    if CHOICE_START.search(source + target) and (fault := _icu_fault(source, target, language)):
        return f"placeholders differ ({fault})"
    ours, theirs = _read(source, source_language), _read(target, language)
    if fault := _placeholder_fault(source, ours, target, theirs) or _tag_fault(ours, theirs):
        return f"placeholders differ ({fault})"
    if (ours.placeholders or ours.tags) and (stray := _stray_bracket(source, target)):
        return f"placeholders differ (a stray {stray})"
    for link in Counter(ours.links) - Counter(theirs.links):
        if link not in theirs.links and not _is_link_kept(link, target):
            return f"links differ ({link[: 2 * _LONGEST_QUOTE]} is missing)"
    return None


@cache
def _puts_percent_first(language: str) -> bool:
    return str(locale_of(language).percent_formats[None].pattern).startswith("%")


def _read(text: str, language: str) -> _Codes:
    codes = _Codes()
    message = parse_message(text) if CHOICE_START.search(text) else None
    for code in find_codes(text):
        if code.kind == "placeholder" and code.text != "#":
            _add_placeholder(codes, code.text, is_icu=message is not None)
        elif code.kind in ("tag", "link"):
            _add_markup(codes, code, language)
    if message:  # languages differ in how many cases they have, and so in how many tags
        codes.tags = list(dict.fromkeys(codes.tags))
        for choice in message.choices:
            if any(choice.argument in shown for shown in choice.cases.values()):
                _add_placeholder(codes, f"{{{choice.argument}}}", is_icu=True)
    return codes


def _add_markup(codes: _Codes, code: Code, language: str) -> None:
    def without(found: re.Match[str]) -> str:
        if _ESCAPE_IN_URL.match(code.text, found.start()):
            return found[0]
        _add_placeholder(codes, found[0], is_icu=False)
        return "{}"

    text = PLACEHOLDERS.sub(without, code.text)
    if code.kind == "link":
        if text != "[" and not _EXAMPLE_URL.match(text):
            codes.links.append(_any_language(re.sub(r' ".*"', "", text), language))
        return
    values = {name.lower(): "".join(value) for name, *value in _ATTRIBUTE.findall(text)}
    attributes = (
        f' {name}="{_any_language(value, language)}"'
        for name, value in sorted(values.items())
        if name not in _TRANSLATED_ATTRIBUTES
    )
    codes.tags.append(f"{_TAG_NAME.findall(text)[0].lower()}{''.join(attributes)}>")


def _any_language(address: str, language: str) -> str:
    """A link may lead to the reader's own language: `/en/` and `/de/` are both `/…/`."""
    names = f"(?:en|{base_language(language)})(?:[-_][A-Za-z]{{2,4}})?"
    return re.sub(rf"(?<=[/=]){names}(?=[/.&)]|$)", "…", address).rstrip("/")


def _add_placeholder(codes: _Codes, text: str, *, is_icu: bool) -> None:
    key = text.replace(" ", ""), 0
    if printf := _PRINTF.fullmatch(text):
        codes.position += not printf[1]
        key = f"%{printf[2]}", 0 if is_icu else int(printf[1] or codes.position)
    elif argument := _ARGUMENT.fullmatch(key[0]):
        name, style = argument[1], argument[2] or ""
        if not name:  # `{} {}` is `{0} {1}`
            name, codes.position = str(codes.position), codes.position + 1
        if re.fullmatch(r",number", style):
            style = ""
        # How a date is laid out is for the translator to say.
        style = re.sub(r"^(,date|,time),.*|^(:)(?=.*(?:dd|MM|yy|HH|%[dmY])).*", r"\1\2", style)
        key = f"{{{name}{style}}}", 0
    elif text.startswith(":"):  # Laravel capitalises the value for `:Name`
        key = text.lower(), 0
    codes.placeholders.setdefault(key, text)


def _placeholder_fault(source: str, ours: _Codes, target: str, theirs: _Codes) -> str | None:
    """A placeholder with a name may stand more or less often than in the source."""
    lost = {key: text for key, text in ours.placeholders.items() if key not in theirs.placeholders}
    new = {key: text for key, text in theirs.placeholders.items() if key not in ours.placeholders}
    if lost and sorted(code for code, _ in lost) == sorted(code for code, _ in new):
        return "in their order: number them, as in %2$d and %1$s"
    for key, text in lost.items():
        signed = _WITH_SIGN.fullmatch(key[0])
        # `${price}` may be a price in dollars, and `#{id}` a number.
        if signed and (signed[2], 0) in new and (signed[1] == "#" or "$" in prose(target)):
            del new[signed[2], 0]
        elif dollars := new.get((f"${key[0]}", 0)) if "$" in prose(source) else None:
            del new[dollars.replace(" ", ""), 0]
        elif not (text[0] == ":" and re.search(rf"(?i){text}(?![a-z_])", target)):
            return f"{text[:_LONGEST_QUOTE]} is missing"
    styles = {text[0] for text in ours.placeholders.values()}
    for text in new.values():
        if text[0] in styles or not _EASILY_PROSE.fullmatch(text):
            return f"{text[:_LONGEST_QUOTE]} is new"
    return None


def _tag_fault(ours: _Codes, theirs: _Codes) -> str | None:
    before, after = Counter(ours.tags), Counter(theirs.tags)
    if "<sup>" not in before and after["<sup>"] == after["</sup>"]:  # French writes 2<sup>e</sup>
        del after["<sup>"], after["</sup>"]
    for verb, odd in (("missing", before - after), ("new", after - before)):
        if odd:
            return f"{next(iter(odd))[:_LONGEST_QUOTE]} is {verb}"
    if _are_nested(ours.tags) and not _are_nested(theirs.tags):
        return "tags close in the wrong order"
    return None


def _are_nested(tags: list[str]) -> bool:
    names = [_TAG_NAME.findall(tag)[0][1:] for tag in tags]
    opened: list[str] = []
    for name in names:
        if f"/{name}" in names:
            opened.append(name)
        elif name.startswith("/") and (not opened or opened.pop() != name[1:]):
            return False
    return True


def _stray_bracket(source: str, target: str) -> str | None:
    """What is left over of a damaged code, such as the last brace of `{user}}`."""
    ours, theirs = (unicodedata.normalize("NFKC", prose(text)) for text in (source, target))
    if "%(" in source and "%(" in theirs and "%(" not in ours:
        return "%("
    for opening, closing in ("{}", "<>"):
        if opening in source and opening not in ours and closing not in ours:
            surplus = theirs.count(opening) - theirs.count(closing)
            if surplus:
                return opening if surplus > 0 else closing
    return None


def _is_link_kept(link: str, target: str) -> bool:
    """With a word's ending joined to it, as in Turkish `a.org/x'e` or Finnish `a.org/x:ssä`."""
    return link[0] != "]" and bool(
        re.search(rf"{re.escape(link)}(?:['’:،]|-[a-zá-ű]{{1,4}}\b)", target)
    )


def _icu_fault(source: str, target: str, language: str) -> str | None:
    ours, theirs = parse_message(source), parse_message(target)
    if ours is None:
        return None
    if theirs is None:
        return "the ICU message is broken"
    forms = {"other", *locale_of(language).plural_form.tags}
    for choice in theirs.choices:
        own = [each for each in ours.choices if _is_same_choice(each, choice)]
        if fault := _case_fault(own, choice, forms):
            return fault
    for choice in ours.choices:
        # A language without plurals needs no choice between them.
        is_needed = choice.kind == "select" or any(case[0] == "=" for case in choice.cases)
        is_needed |= choice.kind == "plural" and len(forms) > 1
        if is_needed and not any(_is_same_choice(choice, each) for each in theirs.choices):
            return f"the ICU choice {{{choice.argument}, {choice.kind}}} is missing"
    return None


def _is_same_choice(choice: Choice, other: Choice) -> bool:
    return (choice.argument, choice.kind) == (other.argument, other.kind)


def _case_fault(own: list[Choice], choice: Choice, forms: set[str]) -> str | None:
    """`own` are the source's choices by that argument: several, where choices are nested."""
    known = {case for each in own for case in each.cases}
    needed = set.intersection(*(set(each.cases) for each in own)) if own else {"other"}
    if choice.kind == "select":
        unknown = [case for case in choice.cases if own and case not in known]
    else:
        unknown = [case for case in choice.cases if not _PLURAL_CASE.fullmatch(case)]
        counted = forms if choice.kind == "plural" else {"other"}
        needed = {case for case in needed if case in counted or case[0] == "="}
        if "one" in choice.cases or "=1" in choice.cases:
            needed -= {"one", "=1"}
    if unknown:
        return f"{unknown[0][:_LONGEST_QUOTE]} is no case of the ICU message"
    if lost := sorted(needed - choice.cases.keys()):
        return f"the ICU case {lost[0][:_LONGEST_QUOTE]} is missing"
    if own and choice.offset not in {each.offset for each in own}:
        return "the ICU offset differs"
    shows = [choice.argument in each.cases.get("other", ()) for each in own]
    if own and all(shows) and choice.argument not in choice.cases.get("other", ()):
        return "# is missing"
    return None
