"""Finds what is not prose in a segment: placeholders, tags, links and the syntax of ICU messages.

Word counts, n-grams, junk flags and the checks on translations all go by `find_codes`. Projects
store what follows from it, so a change here needs a migration.
"""

import html
import re
from collections import Counter
from collections.abc import Iterator
from typing import Literal, NamedTuple

import polars as pl

from corpusal.text.icu import CHOICE_START, parse_message
from corpusal.text.placeholders import PLACEHOLDERS
from corpusal.text.shortcuts import changed

Kind = Literal["placeholder", "tag", "link", "entity", "choice"]

# For polars: true of every text that has a code, and of few others.
MAY_HAVE_CODES = r"""[{%<]|\$[A-Za-z]|&#?\w+;|\]\(|://|www\.|(?:^|[ (\["'“„«‘>]):[A-Za-z]"""
MAY_HAVE_TAGS = r"<[^<]*>|&#?\w+;"
MARK = "\x01"  # cleaned text has no control characters

_TAG = (
    r"<(?P<slash>/?)(?P<name>[A-Za-z][\w:-]{0,40}|[0-9]{1,3})"
    r"""(?P<rest>(?:\s(?:"[^"]*"|'[^']*'|[^<>]){0,300}+)?/?)>"""
)
# A URL ends at white space, a quotation mark, or a script that has no spaces.
_IN_URL = r"""[^\s<>"`()\[\]«»\u060c\u061f\u0964\u0e00-\u109f\u2010-\u206f\u3000-\uffff]"""
_URL = rf"(?:(?:https?|ftp)://|(?<![\w.@])www\.(?=\w))(?:{_IN_URL}|\({_IN_URL}*\))+(?<![.,;:!?'*])"
_CODES = re.compile(
    r"(?=[{%<$#:&\[hfw])(?:"  # which spares most characters the rest
    rf"(?P<placeholder>{PLACEHOLDERS.pattern})|%%|(?P<tag>{_TAG})|(?P<link>{_URL})"
    r"|(?P<entity>&(?:[A-Za-z]{2,8}[0-9]{0,2}|#[0-9]{1,6}|#x[0-9A-Fa-f]{1,5});)"
    r"|(?P<label>\[)(?=[^\[\]]{1,300}(?P<address>\]\((?:[^\s()]|\([^\s()]*\))+(?: \"[^\"]*\")?\)))"
    r")",
    re.ASCII,
)
# Any other name in angle brackets, such as `<filename>`, is a word unless the text closes it.
_SURELY_TAG = re.compile(r"(?i)[abipu]|[bh]r|em|strong|span|div|code|li|[ou]l|su[bp]|[a-z]?[0-9]+")
_BREAKING_TAG = re.compile(r"(?i)</?(?:p|[bh]r|div|li|[oud]l|d[td]|t[dhr]|h[1-6]|option|img)\b")
_QT = re.compile(r"%L?[1-9]")
_FIRST_OF_QT = re.compile(r"%L?1(?![0-9])")


class Code(NamedTuple):
    start: int
    end: int
    kind: Kind
    text: str


def find_codes(text: str) -> list[Code]:
    """The spans of a text that are not prose, in order and without overlaps.

    | kind        | such as                                                         |
    | placeholder | `%s`, `{name}`, `%1`, `$t(brand)`, the `#` of an ICU plural     |
    | tag         | `<a href="%(url)s">`, whole with its placeholder; `</a>`; `<0>` |
    | link        | a URL; the `[` and the `](url)` of a Markdown link              |
    | entity      | `&nbsp;`                                                        |
    | choice      | `{n, plural, one {`, `} other {` and `}}`                       |
    """
    message = parse_message(text) if CHOICE_START.search(text) else None
    if message is None:
        return list(_simple_codes(text))
    hidden = list(text)
    for start, end in message.syntax:
        hidden[start:end] = " " * (end - start)
    spans: list[tuple[int, int, Kind]] = [code[:3] for code in _simple_codes("".join(hidden))]
    spans += [(*span, "choice") for span in message.syntax]
    spans += [(*span, "placeholder") for span in message.arguments]
    codes: list[Code] = []
    for start, end, kind in sorted(spans, key=lambda span: (span[0], -span[1])):
        if not codes or codes[-1].end <= start:
            codes.append(Code(start, end, kind, text[start:end]))
    return codes


def prose(text: str, mark: str = " ") -> str:
    """The text as it is read, with `mark` for each placeholder and URL.

    `<b>W</b>ord` is one word, and `one<br>two` are two.
    """
    parts: list[str] = []
    at = 0
    for code in find_codes(text):
        parts += text[at : code.start], _read_as(code, mark)
        at = code.end
    return " ".join("".join([*parts, text[at:]]).split()) if parts else text


def prose_of(texts: pl.Series, mark: str = " ") -> pl.Series:
    """`prose` of each text. Those that plainly have no code cost next to nothing."""
    suspects = texts.str.contains(MAY_HAVE_CODES)
    return changed(texts, suspects, lambda few: pl.Series([prose(text, mark) for text in few]))


def without_tags(texts: pl.Series) -> pl.Series:
    """With their placeholders and links, but no tags: `<b>%s</b> left` is `%s left`."""

    def bare(text: str) -> str:
        for code in reversed(find_codes(text)):
            if code.kind in ("tag", "entity"):
                text = text[: code.start] + _read_as(code, "") + text[code.end :]
        return " ".join(text.split())

    suspects = texts.str.contains(MAY_HAVE_TAGS)
    return changed(texts, suspects, lambda few: pl.Series([bare(text) or text for text in few]))


def keeps_placeholders(text: str, changed: str) -> bool:
    """Whether the `changed` text still has each placeholder, and each part of an ICU choice."""
    before, after = (
        Counter(code.text for code in find_codes(each) if code.kind in ("placeholder", "choice"))
        for each in (text, changed)
    )
    return before <= after


def has_placeholders(texts: pl.Expr) -> pl.Expr:
    """Whether `PLACEHOLDERS` alone finds a text's placeholders, and there are some."""

    def has_some(text: str) -> bool:
        kinds = {code.kind for code in find_codes(text)}
        return bool(kinds and "choice" not in kinds and PLACEHOLDERS.search(text))

    def in_batch(batch: pl.Series) -> pl.Series:
        found = batch.str.contains(MAY_HAVE_CODES)
        rows = found.arg_true()
        return found.scatter(rows, pl.Series(map(has_some, batch.gather(rows)), dtype=pl.Boolean))

    return texts.map_batches(in_batch, pl.Boolean, is_elementwise=True)


def _simple_codes(text: str) -> Iterator[Code]:
    address: Code | None = None  # of the Markdown link whose label is being read
    at = 0
    while (found := _CODES.search(text, at, address.start if address else len(text))) or address:
        if found is None:
            assert address is not None
            yield address
            at, address = address.end, None
            continue
        at = found.end()
        if found["label"]:
            address = Code(*found.span("address"), "link", found["address"])
        if kind := _kind(found, text):
            yield Code(*found.span(), kind, found[0])
        elif found["tag"]:
            at = found.start() + 1  # `<no %s here>` still has a placeholder


def _kind(found: re.Match[str], text: str) -> Kind | None:
    if found["placeholder"]:
        # Qt counts from 1, and Turkish writes five per cent as `%5`.
        is_percentage = _QT.fullmatch(found[0]) and not _FIRST_OF_QT.search(text)
        return None if is_percentage else "placeholder"
    if found["tag"]:
        name, rest = found["name"], found["rest"]
        is_bare = not rest.strip() or PLACEHOLDERS.fullmatch(rest.strip())
        has_attributes = re.match(r"\s+(?:[\w-]+\s+)?[\w:-]+\s?=", rest) or rest.strip() == "/"
        is_known = found["slash"] or _SURELY_TAG.fullmatch(name)
        return "tag" if has_attributes or (is_bare and is_known) or f"</{name}>" in text else None
    if found["entity"]:
        return "entity" if html.unescape(found[0]) != found[0] else None
    return "link" if found["link"] or found["label"] else None


def _read_as(code: Code, mark: str) -> str:
    if code.kind == "entity":
        return "".join(c if c.isprintable() else " " for c in html.unescape(code.text))
    if code.kind == "choice" or (code.kind == "tag" and _BREAKING_TAG.match(code.text)):
        return " "
    return "" if code.kind == "tag" or code.text[0] in "[]" else mark
