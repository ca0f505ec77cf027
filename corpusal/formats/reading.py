"""Reading any supported file as segments, lines or a table."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path

import polars as pl

from corpusal.errors import InputError
from corpusal.formats import archives, delimited, plain
from corpusal.formats.columns import choose_columns, describe, locate, read_columns
from corpusal.formats.decoding import line_blocks
from corpusal.formats.detection import ARCHIVE, detect_format
from corpusal.formats.files import InputFile
from corpusal.formats.headers import count_known
from corpusal.formats.inline import without_markup
from corpusal.formats.languages import fold
from corpusal.formats.registry import (
    TEXT,
    Format,
    format_of_extension,
    named_format,
    table_extensions,
)
from corpusal.formats.segments import Layout, Purpose, Request, unit_frames
from corpusal.formats.tables import Table, unguarded
from corpusal.formats.text_meter import TextMeter
from corpusal.runtime.progress import note
from corpusal.text.languages import base_language, closeness

_DETECT_ALL = Layout()


def read_segments(
    path: Path,
    target_path: Path | None = None,
    *,
    source: str,
    target: str,
    purpose: Purpose,
    layout: Layout = _DETECT_ALL,
    targets: tuple[str, ...] = (),
) -> Iterator[pl.DataFrame]:
    """Stream a file, or two aligned files, as frames of SEGMENT_SCHEMA in file order.

    An InputError may come after any frame, the last included: keep nothing until the end.
    """
    request = Request(source, target, purpose, layout, targets=targets)
    if target_path is None:
        frames = _read(InputFile(Path(path), languages=(source, target)), request)
    else:
        frames = _read_two(archives.single_file(path), archives.single_file(target_path), request)
    for frame in frames:
        if frame.height:
            yield frame


def read_terms(
    path: Path, source: str, target: str, layout: Layout, targets: tuple[str, ...] = ()
) -> list[pl.DataFrame]:
    """A glossary's pairs, as `read_segments` gives them; a term that it forbids has a `skip`."""
    request = Request(source, target, "pairs", layout, is_glossary=True, targets=targets)
    frames = filter(len, _read(InputFile(Path(path), languages=(source, target)), request))
    plain_text = partial(without_markup, markup="html")
    terms = pl.col("source", "target").map_elements(plain_text, pl.String)
    return [frame.with_columns(terms) for frame in frames]


def read_lines(path: Path, *, encoding: str | None = None) -> list[str]:
    """Every line of a plain text file, blank ones too; or every segment of a WMT SGML file."""
    file = archives.single_file(path)
    kind = format_of_extension(file.extension)
    if kind and kind.read_side and kind is not TEXT:
        return [text for frame in _side(file, Layout(encoding=encoding)) for text in frame["text"]]
    return list(chain.from_iterable(line_blocks(file, encoding)))


def read_table(
    path: Path,
    columns: Sequence[str],
    *,
    optional: Sequence[str] = (),
    layout: Layout = _DETECT_ALL,
) -> pl.DataFrame:
    """`line` and the named columns as text, null where empty or where an optional one is absent."""
    file = archives.single_file(path)
    wanted = {fold(name): name for name in (*columns, *optional)}
    if layout.id_column and "id" in wanted:
        wanted[fold(layout.id_column)] = wanted.pop("id")

    def recognise(cells: Sequence[str]) -> int:
        return len(wanted.keys() & {fold(cell) for cell in cells if len(cell) < 100})

    kind = detect_format(file, layout.format)
    read = delimited.read_csv if kind is TEXT else kind.read_tables
    if read is None:
        raise file.error(f"this is not a table. Use one of {table_extensions()}.")
    cause = "the file is empty."
    for table in read(file, layout, recognise):
        found = {wanted.get(fold(name), ""): at for at, name in enumerate(table.header or [])}
        if table.header is None and table.width == len(columns):
            found = {name: at for at, name in enumerate(columns)}
        if layout.id_column and layout.id_column.isdecimal():
            found["id"] = locate(file, table, layout.id_column, "id")
        if missing := [name for name in columns if name not in found]:
            cause = f"no column is named {missing[0]}; {describe(table)}." if table.width else cause
            continue
        frame = pl.concat(table.frames())
        if (odd := frame.filter(pl.col("skip").is_not_null())).height:
            raise file.error(f"this row has {odd['skip'][0]}.", odd["line"][0])
        frame = frame.select(
            "line",
            *(
                (pl.col(str(found[name])) if name in found else pl.lit(None, pl.String)).alias(name)
                for name in wanted.values()
            ),
        )
        cells = pl.col(pl.String).replace("", None)
        return frame.select("line", *columns, *optional).with_columns(
            unguarded(cells) if table.guarded else cells
        )
    raise file.error(cause)


def format_to_read(file: InputFile, request: Request) -> Format:
    kind = detect_format(file, request.layout.format)
    if kind is not TEXT or request.layout.format:
        return kind
    recognise = partial(count_known, request=request)
    return named_format(delimited.format_of_text(file, request.layout, recognise))


def _read(file: InputFile, request: Request) -> Iterator[pl.DataFrame]:
    layout, kind = request.layout, format_to_read(file, request)
    recognise = partial(count_known, request=request)
    if kind is ARCHIVE:
        return chain.from_iterable(
            _read_two(first, second, request) if second else _read(first, request)
            for first, second in archives.members_to_read(file, request)
        )
    if kind.read_tables:
        return _read_tables(file, kind.read_tables(file, layout, recognise), request)
    if kind.read_units:
        units = TextMeter(file).units(kind.read_units(file, request))
        return map(partial(_for_purpose, purpose=request.purpose), unit_frames(units))
    language = request.codes[request.purpose == "returns"]
    return plain.read_alone(file, _side(file, layout, language), request)


def _for_purpose(frame: pl.DataFrame, purpose: Purpose) -> pl.DataFrame:
    """For a pool, keep the source of a unit whose translation is skipped."""
    if purpose != "pool":
        return frame
    has_source = pl.col("source").is_not_null()
    return frame.with_columns(
        target=pl.when(pl.col("skip").is_null()).then("target"),
        skip=pl.when(~has_source).then("skip"),
    )


def _read_two(first: InputFile, second: InputFile, request: Request) -> Iterator[pl.DataFrame]:
    sides = (
        _side(first, request.layout, request.codes[0]),
        _side(second, request.layout, request.codes[1]),
    )
    return plain.read_aligned((first, second), sides, request)


def _side(file: InputFile, layout: Layout, language: str | None = None) -> plain.Side:
    file = replace(file, languages=(language,) if language else ())
    kind = detect_format(file, layout.format)
    if kind.read_side is None:
        raise file.error(
            f"a {kind.name} file is read on its own; only plain text and WMT SGML come as two "
            "files. If this is plain text, add --format text."
        )
    named = file.extension
    if (
        language
        and base_language(named) == base_language(language)
        and not closeness(named, language)
    ):
        raise file.error(
            f"its name says {named}, which is written in another script than {language}. If the "
            "text is in the project's script, rename the file."
        )
    return kind.read_side(file, layout.encoding, language)


def _is_order(table: Table, request: Request) -> bool:
    header = set(map(fold, table.header or []))
    return {"id", "source"} <= header and (request.purpose == "returns" or "order" in header)


def _read_tables(
    file: InputFile, found: Iterator[Table], request: Request
) -> Iterator[pl.DataFrame]:
    """Read the one table of a file, or every sheet of a workbook that has a fitting header."""
    tables = [table for table in found if table.width]
    usable, errors = [], []
    named = [table for table in tables if table.header is not None]
    # Beside an order's rows, a sheet of instructions or terms may seem to have a header too.
    for table in [table for table in named if _is_order(table, request)] or named or tables:
        try:
            usable.append((table, choose_columns(file, table, request)))
        except InputError as error:
            errors.append(error)
    if errors and not usable:
        raise errors[0]
    if len(usable) > 1 and usable[0][0].header is None:
        sheets = ", ".join(repr(table.sheet) for table, _ in usable)
        raise file.error(f"no sheet has a known header. Choose one of {sheets} with --sheet.")
    if len(tables) > 1:
        sheets = ", ".join(repr(table.sheet) for table, _ in usable)
        note(f"{file}: reading {sheets} of its {len(tables)} sheets (see --sheet).")
    for table, columns in usable:
        yield from read_columns(file, table, columns, request)
