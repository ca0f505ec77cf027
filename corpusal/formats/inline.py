"""The plain text of a segment that has inline codes.

A code that stands for words becomes a placeholder, one that stands for white space becomes a space,
and formatting is dropped. Tags stay as they are written in a program's catalogue, whose strings
need them, and in any segment where one of them holds a placeholder.
"""

import html
import re
from collections.abc import Iterable, Mapping
from itertools import chain
from typing import Literal

from lxml.html import defs

from corpusal.formats import limits
from corpusal.formats.files import InputFile
from corpusal.formats.markup import OWN_ENTITIES, TOO_DEEP, Element, line_of, name_of
from corpusal.text.placeholders import PLACEHOLDERS

# What is taken for markup when it is written as text, such as `&lt;b&gt;`:
#   none      nothing, as in catalogues and corpusal's own files; codes for tags become those tags
#   numbered  OmegaT's `<g0>…</g0>` and `<x1/>`
#   paired    those, `<1>…</1>`, and HTML tags that the text also closes
#   html      those, every HTML tag, and character references
Markup = Literal["none", "numbered", "paired", "html"]

_STANDALONE = frozenset(["ph", "x", "ut"])
_HALVES = frozenset(["bpt", "ept", "it", "bx", "ex", "sc", "ec"])
_ENCLOSING = frozenset(["g", "pc"])
_EMPTIED = {"ph": "x", "bpt": "bx", "ept": "ex"}  # what a code is called without its content
_CODES = _STANDALONE | _HALVES | _ENCLOSING
_NOT_TEXT = _HALVES | {"note", "prop"}
_SPACE_TYPE = re.compile(r"(?i)(xlf:|x-)?(html-)?([lpc]b|br|tab|nbsp|space|newline|line-?break)")
# The names of tags, and the types of codes, that change how text looks or stand beside it.
_FORMATTING = re.compile(
    r"(?i)(\w+:|x-(html-)?)?([abisu]|em|strong|span|font|su[bp]|small|big|strike|mark|tt|wbr|fmt|cf"
    r"|run|bold|italic|underlined?|link|img|image|picture|(bookmark|footnote|endnote)\w*)"
)
_SPACE_CODE = re.compile(r"(?i)(\s|nbsp|\\[nrt]|\\(line|tab|par)\b|<(\w+:)?(br|tab|cr)\b[^<>]*>)+")
_MEMOQ_VALUE = re.compile(r'(?s)</?mq:[\w-]+ .*?\bval="([^"]*)"')
_TAG = re.compile(r"""<(/?)(\w[\w:-]*+)(?:\s(?:"[^"]*"|'[^']*'|[^<>/]|/(?!>))*+)?(/?)>""")
_MARKUP = re.compile(r"(?s)</?(?!\w+:)\w.*>")
# An escape in a URL, such as `%20d` or `%C3`, and a GUID.
_NO_PLACEHOLDER = re.compile(r"%[2-9A-F][0-9A-F]|\{[0-9A-Fa-f-]{36}\}")
_NUMBERED = re.compile(r"(?!h[1-6]$)[a-z]*[0-9]+")
_HAS_NUMBERED = re.compile(r"</[a-z]*[0-9]+>|<[a-z]*[0-9]+/>")
_REFERENCE = re.compile(r"&#?\w+;")
_PHRASE_CODE = re.compile(r"\{([0-9]+|j)\}|\{([\w^]+)>|<([\w^]+)\}")
_BREAKING = defs.block_tags - {"ins", "del"} | {"br", "title", "option"}


def markup_of(datatype: str | None, *, keeps_tags: bool, is_return: bool) -> Markup:
    """A return has to keep whatever the exported source had as text."""
    kind = (datatype or "").lower()
    if keeps_tags:
        return "none"
    if "html" in kind:
        return "html"
    return "numbered" if is_return or kind == "plaintext" else "paired"


class InlineText:
    """Reads the texts of one file. Call `start` for each unit, and read its source first: a code in
    the target is then what it was in the source, wherever it has moved."""

    def __init__(self, file: InputFile) -> None:
        self._file = file
        self._markup: Markup = "none"
        self._natives: Mapping[str, str] = {}
        self._is_phrase = self._is_source = False
        self._values: dict[str, str] = {}  # by the code's id
        self._numbered = self._unnamed = 0
        self._literal = ""
        self._tags: dict[tuple[str, str], str] = {}  # that are kept, by their code's name and id
        self._keeps_tags = False

    def start(self, markup: Markup, natives: Mapping[str, str], *, is_phrase: bool = False) -> None:
        """`natives` has the original codes that the file keeps apart from the text, by id."""
        self._markup, self._natives, self._is_phrase = markup, natives, is_phrase
        self._values, self._numbered, self._tags = {}, 0, {}

    def read(self, element: Element, *, is_source: bool = False) -> str:
        """`Press <g>Save</g> for <x/> files` is `Press Save for {1} files`."""
        self._is_source, self._keeps_tags = is_source, bool(self._tags)
        if is_source and not self._tags and (len(element) or self._is_phrase):
            self._keeps_tags = self._markup == "none" or self._hides_placeholder(element)
        if len(element):
            self._unnamed = 0
            self._literal = "".join(map(str, element.itertext()))
            text = self._text(element, 0)
            if not self._literal.strip() and not re.sub(r"\{[0-9]+\}|\s", "", text):
                text = ""  # a unit of codes alone, such as a table's end
        else:
            text = element.text or ""
        if len(text) > limits.LONGEST_LINE:
            raise self._file.error(limits.TOO_LONG, line_of(element))
        if self._is_phrase:
            text = _PHRASE_CODE.sub(self._phrase_code, text)
        return text if self._tags else without_markup(text, self._markup)

    def _text(self, element: Element, depth: int) -> str:
        if depth > limits.DEEPEST_NESTING:
            raise self._file.error(TOO_DEEP, line_of(element))
        parts = [element.text or ""]
        for child in element:
            if not isinstance(child.tag, str):
                raise self._file.error(OWN_ENTITIES, line_of(element))
            name = name_of(child)
            tag = self._keeps_tags and self._kept_tag(name, _id_of(child), self._natives_of(child))
            if tag and name in _ENCLOSING:
                parts += tag, self._text(child, depth + 1), _closing(tag)
            elif tag:
                parts.append(tag)
            elif name in _STANDALONE:
                parts.append(self._standalone(child))
            elif name in _NOT_TEXT:  # the ends of two paragraphs or cells part their words
                parts.append(
                    " " * (child.text is not None and _meaning(_unwrapped(child.text)) == " ")
                )
            elif name == "cp":  # a character that XML cannot hold
                parts.append(" ")
            elif not _is_deleted(child):
                parts.append(self._text(child, depth + 1))
            parts.append(child.tail or "")
        return "".join(parts)

    def _natives_of(self, code: Element) -> list[str]:
        """What the file says that a code was in the original document."""
        name = name_of(code)
        if name not in _CODES:
            return []
        apart = code.get("dataRef") or code.get("dataRefStart") or code.get("id") or ""
        is_blank = code.text == "{}" and "mq" in code.nsmap  # memoQ's
        found = (
            code.get("equiv-text", code.get("equiv")),
            None if is_blank or name in _ENCLOSING else code.text,
            self._natives.get(apart),
            code.get("disp") or code.get("dispStart"),
        )
        return [_unwrapped(native) for native in found if native]

    def _hides_placeholder(self, element: Element) -> bool:
        codes = (code for code in element.iterdescendants() if isinstance(code.tag, str))
        natives = self._natives.values() if self._is_phrase else ()
        return any(map(_holds_placeholder, chain(natives, *map(self._natives_of, codes))))

    def _kept_tag(self, name: str, id: str, natives: Iterable[str]) -> str | None:
        """A code in the target may have only the id of its tag."""
        tag, name = next(filter(_MARKUP.fullmatch, natives), None), _EMPTIED.get(name, name)
        if tag and self._is_source:
            self._tags[name, id] = tag
        return tag or (self._tags.get((name, id)) if id and not self._is_source else None)

    def _standalone(self, code: Element) -> str:
        value = self._stated_meaning(code)
        key = code.get("id") or code.get("x")
        if key is None and value is None:  # TMX may tell such codes apart only by their order
            self._unnamed += 1
            key = f"#{self._unnamed}"
        if value is None and key in self._values:
            return self._values[key]
        if value is None:
            # Where the source has no placeholder, the code is the translator's formatting.
            value = self._next_number() if self._is_source or self._numbered else ""
        elif self._is_source and PLACEHOLDERS.fullmatch(value):
            self._numbered += 1
        if key is not None and self._is_source:
            self._values[key] = value
        return value

    def _next_number(self) -> str:
        """By the code's place in its unit, since a tool's ids may run through the whole file."""
        while self._numbered < limits.MAX_CODES:
            self._numbered += 1
            value = f"{{{self._numbered}}}"
            if value not in self._literal and value not in self._values.values():
                return value
        raise self._file.error(
            f"a unit has more inline codes than the limit of {limits.MAX_CODES:,}."
        )

    def _stated_meaning(self, code: Element) -> str | None:
        kind = code.get("ctype") or code.get("subType") or code.get("type") or ""
        if _SPACE_TYPE.fullmatch(kind):
            return " "
        equivalent = code.get("equiv-text", code.get("equiv"))
        meanings = [each for each in map(_meaning, self._natives_of(code)) if each is not None]
        if meanings:
            return max(meanings, key=len)
        is_formatting = _FORMATTING.fullmatch(kind) or name_of(code) == "ut"
        is_half = code.get("id", "").startswith(("START_", "CLOSE_"))  # of a pair, in Angular
        return "" if is_formatting or is_half or equivalent == "" else None

    def _phrase_code(self, code: re.Match[str]) -> str:
        """Phrase writes `{1}` and `{1>valve<1}` as text, and `{j}` where segments were joined."""
        id = code[1] or code[2] or code[3]
        native = self._natives.get(id)
        if self._keeps_tags and (tag := self._kept_tag("mark", id, [native or ""])):
            return _closing(tag) if code[3] else tag
        if code[1] in (None, "j"):
            return " " * (code[1] == "j")
        meaning = _meaning(native) if native else None
        return code[0] if meaning is None else meaning


def without_markup(text: str, markup: Markup) -> str:
    if "<" in text and markup != "none":
        if _holds_placeholder(text):
            return text
        tags = _TAG.findall(text)
        closed = {name.lower() for closing, name, _ in tags if closing} | {"br", "hr", "img"}
        known = {"html": defs.tags, "paired": defs.tags & closed}.get(markup, frozenset())
        has_numbered = _HAS_NUMBERED.search(text)

        def replace(tag: re.Match[str]) -> str:
            name = tag[2].lower()
            if name in known:
                return " " * (name in _BREAKING)
            if not (has_numbered and _NUMBERED.fullmatch(name)):
                return tag[0]
            if markup == "numbered" and name.isdigit():  # as in a string for React
                return tag[0]
            letters = name.rstrip("0123456789")
            if letters in ("br", "tab"):
                return " "
            return f"{{{name[len(letters) :]}}}" if tag[3] else ""

        text = _TAG.sub(replace, text)
        text = text.strip() if known else text
    if markup == "html":
        text = _REFERENCE.sub(lambda reference: html.unescape(reference[0]), text)
    return text


def _holds_placeholder(text: str) -> bool:
    """Whether a tag in the text has one, as `<a href="%(url)s">` has."""
    # A word processor's tags have braces and percent signs of their own.
    tags = (tag[0] for tag in _TAG.finditer(text) if ":" not in tag[2])
    return any(PLACEHOLDERS.search(_NO_PLACEHOLDER.sub(" ", tag)) for tag in tags)


def _id_of(code: Element) -> str:
    return code.get("id") or code.get("startRef") or code.get("i") or code.get("x") or ""


def _closing(tag: str) -> str:
    return re.sub(r"(?s)<([\w:-]+).*", r"</\1>", tag)


def _unwrapped(native: str) -> str:
    """memoQ puts the original code in an attribute of a tag of its own."""
    if not (wrapped := _MEMOQ_VALUE.match(native)):
        return native
    plain = html.unescape(wrapped[1])
    return plain if _MARKUP.fullmatch(plain) else wrapped[1]


def _meaning(native: str) -> str | None:
    """What a document's own code is in plain text, or None if it stands for unknown words."""
    if PLACEHOLDERS.fullmatch(native):
        return native
    plain = _REFERENCE.sub(lambda reference: html.unescape(reference[0]), native)
    if _SPACE_CODE.fullmatch(plain):
        return " "
    if len(plain) == 1 and not plain.isalnum() and native not in "&_":
        return "" if plain in "\u00ad\u200b" else plain
    if tag := re.match(r"\s*<(/?)([\w:-]+)", plain):
        if tag[2].lower() in _BREAKING:
            return " "
        return "" if tag[1] or _FORMATTING.fullmatch(tag[2]) else None
    if plain[:1] in "\"'" and PLACEHOLDERS.search(plain):
        return None
    # RTF, the rest of a tag whose attribute was translated, or a shortcut's mark.
    return "" if re.fullmatch(r"""(?s)\{?\\[a-z].*|\}|["'][^<]*>|[&_]|""", plain) else None


def _is_deleted(mark: Element) -> bool:
    """A tracked deletion of Trados or memoQ."""
    return mark.get("mtype") == "x-sdl-deleted" or mark.get("{MQXliff}tctype") == "del"
