"""Writing segments and tables in the format that a file's name asks for."""

from collections.abc import Iterable
from pathlib import Path

import polars as pl

from corpusal.errors import InputError
from corpusal.formats.files import split_compression
from corpusal.formats.output import Guard, on_one_line, writing
from corpusal.formats.registry import (
    TEXT,
    Format,
    format_of_extension,
    named_format,
    table_extensions,
    written_extensions,
)
from corpusal.text.languages import closeness


def write_segments(
    frames: Iterable[pl.DataFrame],
    path: Path,
    *,
    source: str,
    target: str,
    format: str | None = None,
    exact: bool = False,
    guard: Guard | None = None,
) -> list[Path]:
    """Write one or more frames of `id`, `source`, `target` and any further columns.

    `before` and `after` are context and `draft` is a machine translation; a draft is never written
    as a target. Returns the files written, all of them or none.
    """
    path = Path(path)
    kind = _format_for(path, source, target, format)
    if kind is None or not kind.is_writable:
        raise InputError(
            f"corpusal does not write {format or '.' + _extension(path)} files. Use one of "
            f"{written_extensions()}, or .{source} for aligned text.",
            path,
        )
    texts = pl.col("source", "target").cast(pl.String)
    ready = (
        on_one_line(frame.select("id", texts, pl.exclude("id", "source", "target")))
        for frame in frames
    )
    with writing(path, guard) as outputs:
        if kind.write_sides:
            return kind.write_sides(ready, outputs, path, source, target)
        if kind.write_units:
            kind.write_units(ready, outputs.open(path), source, target)
        elif kind.write_table:
            # Pairs to train on stay exact; what goes to a vendor will be opened in a spreadsheet.
            ((exact and kind.write_exact) or kind.write_table)(ready, outputs.open(path))
    return [path]


def write_table(frame: pl.DataFrame, path: Path, guard: Guard | None = None) -> Path:
    """Write any frame in a table format. No text becomes a formula."""
    path = Path(path)
    kind = format_of_extension(_extension(path))
    if kind is None or kind.write_table is None:
        raise InputError(f"a table is written as one of {table_extensions()}.", path)
    if not kind.holds_lists:
        frame = on_one_line(_flat(frame))
    with writing(path, guard) as outputs:
        kind.write_table([frame], outputs.open(path))
    return path


def write_lines(lines: Iterable[str], path: Path, guard: Guard | None = None) -> None:
    with writing(path, guard) as outputs:
        outputs.open(path).write("".join(f"{line}\n" for line in lines).encode())


def _format_for(path: Path, source: str, target: str, format: str | None) -> Format | None:
    """A name with no extension, or with the code of one of the languages, is aligned text."""
    if format:
        return named_format(format)
    extension = _extension(path)
    is_text = not extension or closeness(extension, source) or closeness(extension, target)
    return format_of_extension(extension) or (TEXT if is_text else None)


def _extension(path: Path) -> str:
    return split_compression(path)[0].suffix[1:].lower()


def _flat(frame: pl.DataFrame) -> pl.DataFrame:
    """Lists, structs and the like as text, since a cell holds nothing else."""
    return frame.with_columns(
        pl.Series(column.name, [None if v is None else str(v) for v in column.to_list()], pl.String)
        for column in frame
        if not (column.dtype.is_numeric() or column.dtype in (pl.String, pl.Boolean))
    )
