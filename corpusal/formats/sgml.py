"""The SGML of WMT's test sets up to 2020: one language a file.

It is not XML. Ampersands are bare, so text is taken as it stands, as sacreBLEU takes it.
"""

import re
from collections.abc import Iterator

import polars as pl

from corpusal.formats.decoding import numbered_lines
from corpusal.formats.files import InputFile
from corpusal.formats.plain import SIDE_SCHEMA, Side
from corpusal.formats.segments import FRAME_ROWS, SEGMENT_SCHEMA
from corpusal.text.languages import closeness

_TAG = re.compile(r"<(/?)(srcset|refset|tstset|doc|seg)\b([^>]*)>", re.IGNORECASE)
_ATTRIBUTE = re.compile(r"""(\w+)\s*=\s*(?:"([^"]*)"|'([^']*)'|(\S+))""")


def read_side(file: InputFile, encoding: str | None, language: str | None) -> Side:
    """With a column `other_targets`, for a file that has each document from several translators."""
    first: dict[str | None, str | None] = {}  # the first sysid of each docid
    rows: list[tuple[int, str, str | None, list[str]]] = []
    others: dict[tuple[str | None, str], list[str]] = {}  # by docid and the segment's id
    for line, text, attributes in _segments(file, encoding, language):
        name, system = attributes.get("docid"), attributes.get("sysid")
        more = others.setdefault((name, attributes["id"]), [])
        if first.setdefault(name, system) == system:
            rows.append((line, text, name, more))
        elif text:
            more.append(text)
    schema = {**SIDE_SCHEMA, "other_targets": SEGMENT_SCHEMA["other_targets"]}
    return pl.DataFrame(rows, schema, orient="row").iter_slices(FRAME_ROWS)


def _segments(
    file: InputFile, encoding: str | None, language: str | None
) -> Iterator[tuple[int, str, dict[str, str]]]:
    """Line, text, and the attributes of the segment and its document."""
    attributes: dict[str, str] = {}
    start = 0  # the line of the segment that is open, if one is
    parts: list[str] = []
    sets = number = count = 0
    translator = ""  # NIST names one for each set, and WMT for each document
    for number, line in numbered_lines(file, encoding):
        position = 0
        for tag in _TAG.finditer(line):
            closing, name = tag[1], tag[2].lower()
            if start:
                if not (closing and name == "seg"):
                    raise file.error("this <seg> is never closed. Add its </seg>.", start)
                yield start, " ".join([*parts, line[position : tag.start()]]).strip(), attributes
                start, parts = 0, []
            elif name == "seg" and not closing:
                start, position, count = number, tag.end(), count + 1
                attributes = attributes | {"id": str(count)} | _attributes(tag[3])
            elif name == "doc" and not closing:
                attributes, count = {"sysid": translator} | _attributes(tag[3]), 0
            elif name.endswith("set"):
                sets += -1 if closing else 1
                translator = _attributes(tag[3]).get("refid", "")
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
