"""The SGML of WMT's test sets up to 2020: one language a file.

It is not XML. Ampersands are bare, so text is taken as it stands, as sacreBLEU takes it.
"""

import re
from collections.abc import Iterator
from itertools import islice

import polars as pl

from corpusal.formats.decoding import numbered_lines
from corpusal.formats.files import InputFile
from corpusal.formats.plain import SIDE_SCHEMA, Side
from corpusal.formats.segments import FRAME_ROWS
from corpusal.text.languages import closeness

_TAG = re.compile(r"<(/?)(srcset|refset|tstset|doc|seg)\b([^>]*)>", re.IGNORECASE)
_ATTRIBUTE = re.compile(r"""(\w+)\s*=\s*(?:"([^"]*)"|'([^']*)'|(\S+))""")


def read_side(file: InputFile, encoding: str | None, language: str | None) -> Side:
    segments = _segments(file, encoding, language)
    while rows := list(islice(segments, FRAME_ROWS)):
        yield pl.DataFrame(rows, SIDE_SCHEMA, orient="row")


def _segments(
    file: InputFile, encoding: str | None, language: str | None
) -> Iterator[tuple[int, str, str | None]]:
    """Line, text and document. Of several references, only the first is read."""
    document: dict[str, str] = {}
    systems: dict[str | None, str | None] = {}  # the first sysid of each docid
    start = 0  # the line of the segment that is open, if one is
    parts: list[str] = []
    sets = number = 0
    for number, line in numbered_lines(file, encoding):
        position = 0
        for tag in _TAG.finditer(line):
            closing, name = tag[1], tag[2].lower()
            if start:
                if not (closing and name == "seg"):
                    raise file.error("this <seg> is never closed. Add its </seg>.", start)
                system = document.get("sysid")
                if systems.setdefault(document.get("docid"), system) == system:
                    text = " ".join([*parts, line[position : tag.start()]])
                    yield start, text.strip(), document.get("docid")
                start, parts = 0, []
            elif name == "seg" and not closing:
                start, position = number, tag.end()
            elif name == "doc" and not closing:
                document = _attributes(tag[3])
            elif name.endswith("set"):
                sets += -1 if closing else 1
                code = _attributes(tag[3]).get("srclang" if name == "srcset" else "trglang", "any")
                if language and code != "any" and not closeness(code, language):
                    raise file.error(
                        f"the text is in {code}, not {language}. Give the source file first; if it "
                        "is labelled wrongly, name its code with --source-column or "
                        "--target-column.",
                        number,
                    )
        if start:
            parts.append(line[position:])
    if start or sets:
        raise file.error("the file is cut off before its last tag. Download it again.", number)


def _attributes(text: str) -> dict[str, str]:
    return {name.lower(): "".join(values) for name, *values in _ATTRIBUTE.findall(text)}
