"""Reading XML as a stream of elements."""

import re
from collections.abc import Iterator
from itertools import chain
from typing import Any, TypeAlias

from lxml import etree

from corpusal.formats import limits
from corpusal.formats.decoding import text_blocks
from corpusal.formats.files import InputFile

Element: TypeAlias = etree._Element

XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"

# XML forbids control characters, but translation memories are full of them.
_CONTROLS = bytes(code for code in range(32) if code not in b"\t\n\r")
_TO_SPACE = bytes.maketrans(_CONTROLS, b" " * len(_CONTROLS))
_CONTROL_REFERENCE = re.compile(rb"&#(?:x0*1?[0-9a-fA-F]|0*(?:[12]?[0-9]|3[01]));")
_WIDE = re.compile(rb"(?is).{0,3}\0|.{0,50}encoding=.utf-16")
OWN_ENTITIES = (
    "the file uses XML entities of its own, which corpusal never expands. Replace them with their "
    "text."
)
TOO_DEEP = f"tags are nested past the limit of {limits.DEEPEST_NESTING} levels."


def elements(file: InputFile, encoding: str | None, root: str, *tags: str) -> Iterator[Element]:
    """Each complete element with one of these names, in any namespace.

    Its ancestors and their attributes can be read; earlier elements have been freed.
    """
    head = file.head()
    if b"<!ENTITY" in head.replace(b"\0", b""):
        raise file.error(OWN_ENTITIES)
    # Control characters are replaced byte by byte, which would break UTF-16.
    is_recoded = encoding or _WIDE.match(head)
    blocks = map(str.encode, text_blocks(file, encoding)) if is_recoded else file.chunks()
    first = re.sub(rb"\A(\s+)(<\?xml[^>]*>)", rb"\2\1", next(blocks, b""))
    if not first.strip():
        return
    parser: Any = etree.XMLPullParser(
        events=("end",),
        tag=[f"{{*}}{tag}" for tag in tags],
        encoding="utf-8" if is_recoded else None,
        resolve_entities=False,
        load_dtd=False,
        no_network=True,
        remove_comments=True,
        remove_pis=True,
        huge_tree=True,  # Trados embeds the whole original document as one text
    )
    rest, problem = b"", "this is not well-formed XML: {}."
    held = 0  # tags since the last block in which an element was complete
    try:
        for block in chain([first], blocks, [b""]):
            data = rest + block
            cut = data.rfind(b"&", -12) if block else -1  # a reference may go on in the next block
            data, rest = (data, b"") if cut < 0 else (data[:cut], data[cut:])
            parser.feed(_CONTROL_REFERENCE.sub(b" ", data.translate(_TO_SPACE)))
            # With entities off, lxml stops at an undefined one without raising.
            for entry in parser.feed_error_log.filter_from_fatals():
                raise _refusal(file, problem, entry.message, entry.line)
            held += data.count(b"<")
            for element in _complete(parser):
                held = 0
                yield element
            if held > limits.MOST_TAGS:
                raise file.error(f"one element holds over the limit of {limits.MOST_TAGS:,} tags.")
        problem = "the file is cut off or not well-formed: {}. Export or copy it again."
        found = name_of(parser.close())
    except etree.XMLSyntaxError as error:
        raise _refusal(file, problem, error.msg, error.lineno) from None
    if found.lower() != root:
        raise file.error(f"this is not a <{root}> document: its root is <{found}>.")
    yield from _complete(parser)


def name_of(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def line_of(element: Element) -> int:
    line: object = element.sourceline
    return line if isinstance(line, int) else 0


def _complete(parser: etree.XMLPullParser) -> Iterator[Element]:
    element: Any = None
    for _, element in parser.read_events():
        yield element
    # Free the finished elements. Doing so once a block keeps the tree small enough.
    while element is not None and (parent := element.getparent()) is not None:
        del parent[: parent.index(element)]
        element = parent


def _refusal(file: InputFile, problem: str, message: str, line: int | None) -> Exception:
    if "depth" in message:
        return file.error(TOO_DEEP, line)
    if re.search("(?i)encoding|UTF-8", message):
        problem = "the text is not in the encoding that it declares: {}. Name it with --encoding."
    message = re.sub(r"\s*, line \d+, column (\d+)$", r" (column \1)", message)
    return file.error(problem.format(message), line)
