"""Streaming XML in and out, and the plain text of an element with inline tags."""

import re
from collections.abc import Iterator
from itertools import chain
from typing import Any, TypeAlias
from xml.sax.saxutils import quoteattr

import polars as pl
from lxml import etree

from corpusal.formats import limits
from corpusal.formats.decoding import peek_text, root_name, text_blocks
from corpusal.formats.files import InputFile

Element: TypeAlias = etree._Element

XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'

_DECLARED = re.compile(r"""<\?xml[^>]*encoding\s*=\s*["']([^"']+)""")
_DECLARATION = re.compile(r"\A(\s*)<\?xml\s[^>]*\?>")
# XML forbids control characters, but translation memories are full of them.
_CONTROLS = bytes(code for code in range(32) if code not in b"\t\n\r")
_TO_SPACE = bytes.maketrans(_CONTROLS, b" " * len(_CONTROLS))
_CONTROL_REFERENCE = re.compile(rb"&#(?:x0*1?[0-9a-fA-F]|0*(?:[12]?[0-9]|3[01]));")
# Elements that hold the original document's markup, not text.
_CODES = frozenset(["bpt", "ept", "it", "ph", "ut", "x", "bx", "ex", "sc", "ec"])
_BREAK = re.compile(r"\s*(<(br|tab)\b|\\(n|line|tab|par)\b|\Z)", re.IGNORECASE)


def elements(file: InputFile, encoding: str | None, root: str, *tags: str) -> Iterator[Element]:
    """Each complete element with one of these names, in any namespace.

    Its ancestors and their attributes can be read; earlier elements have been freed.
    """
    head = peek_text(file)
    if (found := root_name(head)) not in (root, None):
        raise file.error(f"this is not a <{root}> document: its root is <{found}>.")
    if "<!ENTITY" in head:
        raise _entities_refused(file, head.count("\n", 0, head.index("<!ENTITY")) + 1)
    declared = _DECLARED.match(head)
    parser = etree.XMLPullParser(
        events=("end",),
        tag=[f"{{*}}{tag}" for tag in tags],
        resolve_entities=False,
        load_dtd=False,
        no_network=True,
        remove_comments=True,
        remove_pis=True,
        huge_tree=True,  # Trados embeds the whole original document as one text
    )
    blocks = text_blocks(file, encoding, declared[1] if declared else None)
    first = _DECLARATION.sub(r"\1", next(blocks, ""))
    if not first.strip():
        return
    rest = b""
    try:
        for block in chain([first], blocks):
            data = rest + block.encode("utf-8", "replace")
            cut = data.rfind(b"&", -12)  # a reference may go on in the next block
            data, rest = (data, b"") if cut < 0 else (data[:cut], data[cut:])
            parser.feed(_CONTROL_REFERENCE.sub(b" ", data.translate(_TO_SPACE)))
            _check_entities(file, parser)
            yield from _complete(parser)
        parser.feed(rest)
        _check_entities(file, parser)
    except etree.XMLSyntaxError as error:
        if "depth" in error.msg:
            raise _too_deep(file, error.lineno) from None
        raise file.error(
            f"this is not well-formed XML: {_syntax_message(error)}.", error.lineno
        ) from None
    try:
        parser.close()
    except etree.XMLSyntaxError as error:
        raise file.error(
            f"the file is cut off or not well-formed: {_syntax_message(error)}. "
            "Export or copy it again.",
            error.lineno,
        ) from None
    yield from _complete(parser)


def name_of(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def line_of(element: Element) -> int:
    line: object = element.sourceline
    return line if isinstance(line, int) else 0


def plain_text(file: InputFile, element: Element) -> str:
    """The words alone: `Press <g>Save</g> now` is `Press Save now`."""
    text = _text(file, element, 0) if len(element) else element.text or ""
    if len(text) > limits.LONGEST_LINE:
        raise file.error(
            f"the segment is longer than the limit of {limits.LONGEST_LINE:,} characters.",
            line_of(element),
        )
    return text


def escaped(name: str) -> pl.Expr:
    """A column as XML text. Nulls stay null, and so does any `wrapped` around them."""
    column = pl.col(name).cast(pl.String)
    return column.str.replace_many(["&", "<", ">", '"'], ["&amp;", "&lt;", "&gt;", "&quot;"])


def wrapped(*parts: str | pl.Expr) -> pl.Expr:
    """Concatenate markup and escaped columns. The result is empty if any column is null."""
    return pl.concat_str(pl.lit(p) if isinstance(p, str) else p for p in parts).fill_null("")


def language_tag(code: str) -> str:
    """As a quoted attribute value. XML spells `pt_BR` with a hyphen."""
    return quoteattr(code.replace("_", "-"))


def rendered(frame: pl.DataFrame, unit: pl.Expr) -> bytes:
    return "".join(frame.select(unit).to_series()).encode() if frame.height else b""


def _check_entities(file: InputFile, parser: Any) -> None:
    """With entities off, lxml stops at an undefined one without raising."""
    for entry in parser.feed_error_log.filter_from_fatals():
        raise file.error(f"this is not well-formed XML: {entry.message}.", entry.line)


def _complete(parser: etree.XMLPullParser) -> Iterator[Element]:
    element: Any = None
    for _, element in parser.read_events():
        yield element
    # Free the finished elements. Doing so once a block keeps the tree small enough.
    while element is not None and (parent := element.getparent()) is not None:
        del parent[: parent.index(element)]
        element = parent


def _text(file: InputFile, element: Element, depth: int) -> str:
    if depth > limits.DEEPEST_NESTING:
        raise _too_deep(file, line_of(element))
    parts = [element.text or ""]
    for child in element:
        if not isinstance(child.tag, str):
            raise _entities_refused(file, line_of(element))
        name = name_of(child)
        if name in _CODES:
            parts.append(" " * _is_break(child))
        elif name == "cp":  # a character that XML cannot hold
            parts.append(" ")
        elif not _is_deleted(child):
            parts.append(_text(file, child, depth + 1))
        parts.append(child.tail or "")
    return "".join(parts)


def _is_break(code: Element) -> bool:
    kind = code.get("ctype") or code.get("subType") or code.get("type")
    return kind in ("lb", "xlf:lb", "x-br") or bool(code.text and _BREAK.match(code.text))


def _is_deleted(mark: Element) -> bool:
    """A tracked deletion of Trados or memoQ."""
    return mark.get("mtype") == "x-sdl-deleted" or mark.get("{MQXliff}tctype") == "del"


def _syntax_message(error: etree.XMLSyntaxError) -> str:
    return re.sub(r"\s*, line \d+, column (\d+)$", r" (column \1)", error.msg)


def _too_deep(file: InputFile, line: int | None) -> Exception:
    return file.error(f"tags are nested past the limit of {limits.DEEPEST_NESTING} levels.", line)


def _entities_refused(file: InputFile, line: int) -> Exception:
    return file.error(
        "the file uses XML entities of its own, which corpusal never expands. Replace them with "
        "their text.",
        line,
    )
