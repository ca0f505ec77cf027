"""Writing segments and tables in the format that a file's name asks for."""

from collections.abc import Callable, Collection, Iterable
from pathlib import Path
from typing import IO

import polars as pl

from corpusal.errors import InputError
from corpusal.formats import delimited, excel, jsonl, parquet, plain, tmx, xliff_export
from corpusal.formats.detection import EXTENSIONS, named_format
from corpusal.formats.files import split_compression
from corpusal.formats.languages import side_of
from corpusal.formats.output import on_one_line, writing

_TABLE_WRITERS: dict[str, Callable[[Iterable[pl.DataFrame], IO[bytes]], None]] = {
    "csv": delimited.write_csv,
    "tsv": delimited.write_tsv,
    "xlsx": excel.write,
    "jsonl": jsonl.write,
    "parquet": parquet.write,
}
_UNIT_WRITERS = {
    "tmx": tmx.write,
    "xliff": xliff_export.write_version_1,
    "xliff2": xliff_export.write_version_2,
}


def write_segments(
    frames: Iterable[pl.DataFrame],
    path: Path,
    *,
    source: str,
    target: str,
    format: str | None = None,
    protected: Collection[Path] = (),
) -> list[Path]:
    """Write one or more frames of `id`, `source`, `target` and any further columns.

    `before` and `after` are context and `draft` is a machine translation; a draft is never written
    as a target. Returns the files written, all of them or none: none if one is among `protected`.
    """
    path = Path(path)
    kind = _kind(path, source, target, format)
    if kind not in ("text", *_TABLE_WRITERS, *_UNIT_WRITERS):
        raise InputError(
            f"corpusal does not write {format or '.' + _extension(path)} files. Use .xlsx, .csv, "
            f".tsv, .xlf, .tmx, .jsonl, .parquet, or .txt or .{source} for aligned text.",
            path,
        )
    texts = pl.col("source", "target").cast(pl.String)
    ready = (
        on_one_line(frame.select("id", texts, pl.exclude("id", "source", "target")))
        for frame in frames
    )
    with writing(path, protected) as outputs:
        if kind == "text":
            return plain.write(ready, outputs, path, source, target)
        if kind in _UNIT_WRITERS:
            _UNIT_WRITERS[kind](ready, outputs.open(path), source, target)
        else:
            _TABLE_WRITERS[kind](ready, outputs.open(path))
    return [path]


def aligned_target(path: Path, *, source: str, target: str, format: str | None) -> Path | None:
    """The file that `write_segments` would put the targets in, if it is to write aligned text."""
    is_text = _kind(path, source, target, format) == "text"
    return plain.side_files(path, source, target)["target"] if is_text else None


def write_table(frame: pl.DataFrame, path: Path, protected: Collection[Path] = ()) -> Path:
    """Write any frame as TSV, CSV, XLSX, JSONL or Parquet. No text becomes a formula."""
    path = Path(path)
    kind = EXTENSIONS.get(_extension(path), "")
    if kind not in _TABLE_WRITERS:
        raise InputError("a table is written as .tsv, .csv, .xlsx, .jsonl or .parquet.", path)
    if kind not in ("jsonl", "parquet"):
        frame = on_one_line(_flat(frame))
    with writing(path, protected) as outputs:
        if kind == "tsv":
            delimited.write_tsv([frame], outputs.open(path), guard=True)
        else:
            _TABLE_WRITERS[kind]([frame], outputs.open(path))
    return path


def write_lines(lines: Iterable[str], path: Path) -> None:
    with writing(path) as outputs:
        outputs.open(path).write("".join(f"{line}\n" for line in lines).encode())


def _kind(path: Path, source: str, target: str, format: str | None) -> str:
    extension = _extension(path)
    is_text = not extension or side_of(extension, source, target) or extension == source.lower()
    return named_format(format) if format else EXTENSIONS.get(extension, "text" if is_text else "")


def _extension(path: Path) -> str:
    return split_compression(path)[0].suffix[1:].lower()


def _flat(frame: pl.DataFrame) -> pl.DataFrame:
    """Lists, structs and the like as text, since a cell holds nothing else."""
    return frame.with_columns(
        pl.Series(column.name, [None if v is None else str(v) for v in column.to_list()], pl.String)
        for column in frame
        if not (column.dtype.is_numeric() or column.dtype in (pl.String, pl.Boolean))
    )
