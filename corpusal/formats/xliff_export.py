"""Writing XLIFF 1.2 and 2.0, with one <file> for each order.

A machine draft or a memory match goes where translation tools look for suggestions, never in the
target: a file that comes back untouched then holds no translation.
"""

from collections.abc import Callable, Iterable
from typing import IO
from xml.sax.saxutils import quoteattr

import polars as pl
from polars import col

from corpusal.formats.markup_export import (
    DECLARATION,
    as_xml,
    language_tag,
    note_columns,
    rendered,
    wrapped,
)
from corpusal.formats.notes import LABELS, label_of

# A tool may keep only an element's text, or only its attributes.
_CODE_1 = '<ph id="{id}" equiv-text="{text}">{text}</ph>'
_CODE_2 = '<ph id="{id}" equiv="{text}" disp="{text}"/>'


def write_version_1(
    frames: Iterable[pl.DataFrame], stream: IO[bytes], source: str, target: str
) -> None:
    def start(number: int, name: str, brief: str | None) -> str:
        header = f'<header><note from="brief">{brief}</note></header>\n' if brief else ""
        return (
            f'<file original="{name}" datatype="plaintext" source-language={language_tag(source)} '
            f"target-language={language_tag(target)}>\n{header}<body>\n"
        )

    def unit(frame: pl.DataFrame) -> pl.Expr:
        state = pl.when(col("target").is_null()).then(pl.lit("new")).otherwise(pl.lit("translated"))
        return wrapped(
            wrapped('<trans-unit id="', col("id"), '">\n'),
            wrapped("  <source>", col("source"), "</source>\n"),
            wrapped('  <target state="', state, '">', wrapped(col("target")), "</target>\n"),
            _notes(frame, "from", "  "),
            wrapped(
                '  <alt-trans origin="translation memory" match-quality="', col("match"), '">',
                "<source>", col("match_source"), "</source>",
                "<target>", col("match_target"), "</target></alt-trans>\n",
            ),
            wrapped(
                '  <alt-trans origin="machine translation" alttranstype="proposal">',
                '<target state-qualifier="mt-suggestion">', col("draft"), "</target></alt-trans>\n",
            ),
            "</trans-unit>\n",
        )  # fmt: skip

    root = '<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2">\n'
    stream.write(f"{DECLARATION}{root}".encode())
    _write_files((as_xml(f, _CODE_1) for f in frames), stream, start, unit, "</body>\n</file>\n")


def write_version_2(
    frames: Iterable[pl.DataFrame], stream: IO[bytes], source: str, target: str
) -> None:
    def start(number: int, name: str, brief: str | None) -> str:
        notes = f'<notes><note category="brief">{brief}</note></notes>\n' if brief else ""
        return f'<file id="f{number}" original="{name}">\n{notes}'

    def unit(frame: pl.DataFrame) -> pl.Expr:
        state = pl.when(col("target").is_null()).then(pl.lit("initial"))
        matches = wrapped(
            wrapped(
                '    <mtc:match ref="#s1" type="tm" origin="translation memory" similarity="',
                col("match"), '"><source>', col("match_source"), "</source>",
                "<target>", col("match_target"), "</target></mtc:match>\n",
            ),
            wrapped(
                '    <mtc:match ref="#s1" type="mt" origin="machine translation">',
                "<source>", col("source"), "</source>",
                "<target>", col("draft"), "</target></mtc:match>\n",
            ),
        )  # fmt: skip
        notes = _notes(frame, "category", "    ")
        return wrapped(
            wrapped('<unit id="', col("id"), '">\n'),
            wrapped("  <mtc:matches>\n", matches.replace("", None), "  </mtc:matches>\n"),
            wrapped("  <notes>\n", notes.replace("", None), "  </notes>\n"),
            wrapped('  <segment id="s1" state="', state.otherwise(pl.lit("translated")), '">\n'),
            wrapped("    <source>", col("source"), "</source>\n"),
            wrapped("    <target>", wrapped(col("target")), "</target>\n"),
            "  </segment>\n</unit>\n",
        )

    stream.write(
        f'{DECLARATION}<xliff version="2.0" xmlns="urn:oasis:names:tc:xliff:document:2.0" '
        'xmlns:mtc="urn:oasis:names:tc:xliff:matches:2.0" '
        f"srcLang={language_tag(source)} trgLang={language_tag(target)}>\n".encode()
    )
    _write_files((as_xml(f, _CODE_2) for f in frames), stream, start, unit, "</file>\n")


def _write_files(
    frames: Iterable[pl.DataFrame],
    stream: IO[bytes],
    start: Callable[[int, str, str | None], str],
    unit: Callable[[pl.DataFrame], pl.Expr],
    end: str,
) -> None:
    """A file is named for its order, since tools that drop notes keep that name."""
    files, name = 0, None
    for frame in frames:
        for rows in frame.partition_by("order", maintain_order=True):
            if name != (name := rows["order"][0] or "corpusal"):
                brief = rows["brief"][0] and LABELS["brief"] + rows["brief"][0]
                stream.write((end * bool(files) + start(files + 1, name, brief)).encode())
                files += 1
            stream.write(rendered(rows, unit(rows)))
    stream.write(f"{'' if files else start(1, 'corpusal', None)}{end}</xliff>\n".encode())


def _notes(frame: pl.DataFrame, attribute: str, indent: str) -> pl.Expr:
    """Context and metadata, which tools show beside the segment."""
    return wrapped(
        *(
            wrapped(
                f"{indent}<note {attribute}={quoteattr(name)}>{label_of(name)}",
                col(name).replace("", None),
                "</note>\n",
            )
            for name in note_columns(frame)
        )
    )
