"""Parquet."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import IO, Any

import polars as pl

from corpusal.formats import limits, tables
from corpusal.formats.files import InputFile
from corpusal.formats.segments import FRAME_ROWS, Layout
from corpusal.formats.tables import Recognise, Table

_FRAME_BYTES = 32 << 20


def read(file: InputFile, layout: Layout, recognise: Recognise) -> Iterator[Table]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    with file.parsed_as("Parquet file", "Write it again."):
        data = pq.ParquetFile(pa.BufferReader(file.read_all()) if file.is_packed() else file.path)
        names = _as_text(data.schema_arrow.empty_table()).columns
        leaves = map(data.schema.column, range(len(data.schema)))
        unlisted = [leaf.path for leaf in leaves if not leaf.max_repetition_level]
        groups = map(data.metadata.row_group, range(data.num_row_groups))
        sizes = [group.total_byte_size for group in groups]
    most = limits.max_unpacked_size(file.path.stat().st_size)
    if sum(sizes) > most:
        raise file.error(limits.REPEATS_TOO_MUCH)
    # At worst, each row refers to one text that fills its whole row group.
    rows_at_once = min(FRAME_ROWS, most // max([1, *sizes]))

    def frames() -> Iterator[pl.DataFrame]:
        done = 0
        with file.parsed_as("Parquet file", "Write it again."), data:
            batches = data.iter_batches(rows_at_once, columns=unlisted)
            while gathered := _gather(batches):
                frame = _as_text(pa.Table.from_batches(gathered))
                yield frame.with_row_index(" line", done + 1)
                done += frame.height

    yield tables.from_frames(file, names, frames())


def write(frames: Iterable[pl.DataFrame], stream: IO[bytes]) -> None:
    import pyarrow.parquet as pq

    parts = (frame.to_arrow() for frame in frames)
    first = next(parts)
    with pq.ParquetWriter(stream, first.schema, compression="zstd") as writer:
        for part in chain([first], parts):
            writer.write_table(part.cast(first.schema))


def _gather(batches: Iterator[Any]) -> list[Any]:
    """The next of Arrow's batches, until they fill a frame."""
    gathered, rows, size = [], 0, 0
    for batch in batches:
        gathered.append(batch)
        rows, size = rows + batch.num_rows, size + batch.get_total_buffer_size()
        if rows >= FRAME_ROWS or size >= _FRAME_BYTES:
            break
    return gathered


def _as_text(table: Any) -> pl.DataFrame:
    """Structs become columns such as `translation.en`; lists and bytes are not text."""
    frame = pl.DataFrame(table.flatten())
    return frame.select(
        column.cast(pl.String)
        for column in frame
        if not column.dtype.is_nested() and column.dtype not in (pl.Binary, pl.Duration)
    )
