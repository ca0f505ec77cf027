"""Writing TMX 1.4."""

from collections.abc import Iterable
from importlib.metadata import version
from typing import IO
from xml.sax.saxutils import quoteattr

import polars as pl

from corpusal.formats import markup
from corpusal.formats.markup import escaped, wrapped

_PROPERTIES = {"before": "x-context-before", "after": "x-context-after", "draft": "x-machine-draft"}


def write(frames: Iterable[pl.DataFrame], stream: IO[bytes], source: str, target: str) -> None:
    source, target = markup.language_tag(source), markup.language_tag(target)
    stream.write(
        f'{markup.DECLARATION}<tmx version="1.4">\n'
        f'<header creationtool="corpusal" creationtoolversion="{version("corpusal")}" '
        'segtype="sentence" '
        f'o-tmf="corpusal" adminlang="en" srclang={source} datatype="plaintext"/>\n'
        "<body>\n".encode()
    )
    for frame in frames:
        kinds = {name: _PROPERTIES.get(name, f"x-{name}") for name in frame.columns[3:]}
        unit = wrapped(
            '<tu tuid="',
            escaped("id"),
            '">\n',
            *(
                wrapped(f"  <prop type={quoteattr(kind)}>", escaped(name), "</prop>\n")
                for name, kind in kinds.items()
            ),
            wrapped(f"  <tuv xml:lang={source}><seg>", escaped("source"), "</seg></tuv>\n"),
            wrapped(f"  <tuv xml:lang={target}><seg>", escaped("target"), "</seg></tuv>\n"),
            "</tu>\n",
        )
        stream.write(markup.rendered(frame, unit))
    stream.write(b"</body>\n</tmx>\n")
