"""Writing segments and tables in the format that a file's name asks for."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import polars as pl

from corpusal.errors import InputError
from corpusal.formats import excel_export
from corpusal.formats.brief import Brief
from corpusal.formats.files import split_compression
from corpusal.formats.output import Guard, Outputs, on_one_line, writing
from corpusal.formats.registry import (
    TEXT,
    Format,
    format_of_extension,
    named_format,
    table_extensions,
    written_extensions,
)
from corpusal.runtime.progress import note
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
    briefs: Sequence[Brief] = (),
) -> list[Path]:
    """Write one or more frames of `id`, `source`, `target` and any further columns.

    `before` and `after` are context and `draft` is a machine translation; a draft is never written
    as a target. `briefs`, one for each value of the column `order`, say that the file is for a
    translator. Returns the files written, all of them or none.
    """
    with writing(Path(path), guard) as outputs:
        return put_segments(outputs, frames, Path(path), source, target, format, exact, briefs)


def put_segments(
    outputs: Outputs,
    frames: Iterable[pl.DataFrame],
    path: Path,
    source: str,
    target: str,
    format: str | None,
    exact: bool,
    briefs: Sequence[Brief] = (),
) -> list[Path]:
    """`write_segments`, for a caller that has more to write all at once."""
    kind = format_to_write(path, source, target, format)
    is_package = bool(briefs) and kind.write_table is excel_export.write
    if any(brief.text for brief in briefs):
        if kind.write_units:
            by_order = {brief.order: brief.text for brief in briefs}
            column = pl.col("order").replace_strict(by_order, default=None, return_dtype=pl.String)
            frames = (frame.with_columns(brief=column) for frame in frames)
        elif not is_package:
            note(f"{path.name} has no room for the due date or instructions. Send them with it.")
    texts = pl.col("source", "target").cast(pl.String)
    ready = (
        on_one_line(frame.select("id", texts, pl.exclude("id", "source", "target")))
        for frame in frames
    )
    if kind.write_sides:
        return kind.write_sides(ready, outputs, path, source, target)
    if kind.write_units:
        kind.write_units(ready, outputs.open(path), source, target)
    elif is_package:
        excel_export.write_package(ready, outputs.open(path), source, target, briefs)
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


def format_to_write(path: Path, source: str, target: str, format: str | None) -> Format:
    """A name with no extension, or with the code of one of the languages, is aligned text."""
    extension = _extension(path)
    is_text = not extension or closeness(extension, source) or closeness(extension, target)
    by_name = format_of_extension(extension) or (TEXT if is_text else None)
    kind = named_format(format) if format else by_name
    if kind is None or not kind.is_writable:
        raise InputError(
            f"corpusal does not write {format or '.' + extension} files. Use one of "
            f"{written_extensions()}, or .{source} for aligned text.",
            path,
        )
    return kind


def _extension(path: Path) -> str:
    return split_compression(path)[0].suffix[1:].lower()


def _flat(frame: pl.DataFrame) -> pl.DataFrame:
    """Lists, structs and the like as text, since a cell holds nothing else."""
    return frame.with_columns(
        pl.Series(column.name, [None if v is None else str(v) for v in column.to_list()], pl.String)
        for column in frame
        if not (column.dtype.is_numeric() or column.dtype in (pl.String, pl.Boolean))
    )
