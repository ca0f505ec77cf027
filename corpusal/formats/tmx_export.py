"""Writing TMX 1.4."""

from collections.abc import Iterable
from importlib.metadata import version
from itertools import chain, islice
from typing import IO
from xml.sax.saxutils import escape, quoteattr

import polars as pl
from polars import col

from corpusal.formats.markup_export import (
    DECLARATION,
    SUGGESTIONS,
    as_xml,
    language_tag,
    note_columns,
    rendered,
    wrapped,
)
from corpusal.formats.notes import LABELS

_CODE = '<ph x="{id}">{text}</ph>'
_PROPERTIES = {"before": "context-before", "after": "context-after", "draft": "machine-draft"}


def write(frames: Iterable[pl.DataFrame], stream: IO[bytes], source: str, target: str) -> None:
    source, target = language_tag(source), language_tag(target)
    rest = iter(frames)
    ahead = list(islice(rest, 1))
    if ahead and "brief" in ahead[0].columns:  # the header needs every order's
        ahead += rest
    briefs = (b for frame in ahead if "brief" in frame.columns for b in frame["brief"] if b)
    notes = "".join(f"<note>{LABELS['brief']}{escape(b)}</note>" for b in dict.fromkeys(briefs))
    stream.write(
        f'{DECLARATION}<tmx version="1.4">\n'
        f'<header creationtool="corpusal" creationtoolversion="{version("corpusal")}" '
        f'segtype="sentence" o-tmf="corpusal" adminlang="en" srclang={source} '
        f'datatype="plaintext">{notes}</header>\n<body>\n'.encode()
    )
    for frame in chain(ahead, rest):
        xml = as_xml(frame, _CODE)
        unit = wrapped(
            wrapped('<tu tuid="', col("id"), '">\n'),
            *map(_remark, (*note_columns(xml), *SUGGESTIONS)),
            wrapped(f"  <tuv xml:lang={source}><seg>", col("source"), "</seg></tuv>\n"),
            wrapped(f"  <tuv xml:lang={target}><seg>", col("target"), "</seg></tuv>\n"),
            "</tu>\n",
        )
        stream.write(rendered(xml, unit))
    stream.write(b"</body>\n</tmx>\n")


def _remark(name: str) -> pl.Expr:
    text = col(name).replace("", None)
    if name == "note":
        return wrapped(f"  <note>{LABELS['note']}", text, "</note>\n")
    kind = f"x-{_PROPERTIES.get(name, name).replace('_', '-')}"
    return wrapped(f"  <prop type={quoteattr(kind)}>", text, "</prop>\n")
