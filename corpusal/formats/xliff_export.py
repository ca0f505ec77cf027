"""Writing XLIFF 1.2 and 2.0, with one <file> for each order.

A unit has one <source>, one <target> and one <note>, since OmegaT keeps only the last of each, even
if it stands in an <alt-trans>. So a match or a draft is a line of the note, and a file that comes
back untouched holds no translation.
"""

from collections.abc import Callable, Iterable
from typing import IO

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
            wrapped('  <note from="corpusal">', _note(frame), "</note>\n"),
            "</trans-unit>\n",
        )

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
        return wrapped(
            wrapped('<unit id="', col("id"), '">\n'),
            wrapped("  <notes><note>", _note(frame), "</note></notes>\n"),
            wrapped('  <segment id="s1" state="', state.otherwise(pl.lit("translated")), '">\n'),
            wrapped("    <source>", col("source"), "</source>\n"),
            wrapped("    <target>", wrapped(col("target")), "</target>\n"),
            "  </segment>\n</unit>\n",
        )

    stream.write(
        f'{DECLARATION}<xliff version="2.0" xmlns="urn:oasis:names:tc:xliff:document:2.0" '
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
    """A file is named for its order, since tools that drop notes keep that name. Its first unit
    repeats the brief, for tools that show no note of a file."""
    files, name = 0, None
    for frame in frames:
        for rows in frame.partition_by("order", maintain_order=True):
            if is_new := name != (name := rows["order"][0] or "corpusal"):
                brief = rows["brief"][0] and LABELS["brief"] + rows["brief"][0]
                stream.write((end * bool(files) + start(files + 1, name, brief)).encode())
                files += 1
            is_first = pl.int_range(pl.len()) < int(is_new)
            rows = rows.with_columns(brief=pl.when(is_first).then("brief"))
            stream.write(rendered(rows, unit(rows)))
    stream.write(f"{'' if files else start(1, 'corpusal', None)}{end}</xliff>\n".encode())


def _note(frame: pl.DataFrame) -> pl.Expr:
    """All that a translator is shown beside the segment, as labelled lines; null if nothing."""
    lines = (
        pl.lit(label_of(name)) + col(name).replace("", None)
        for name in dict.fromkeys(("order", "brief", *SUGGESTIONS, *note_columns(frame)))
    )
    return pl.concat_str(lines, separator="\n", ignore_nulls=True).replace("", None)
