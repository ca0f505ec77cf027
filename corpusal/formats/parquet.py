"""Parquet."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import IO, Any

import polars as pl

from corpusal.formats import tables
from corpusal.formats.files import InputFile
from corpusal.formats.segments import FRAME_ROWS, Layout
from corpusal.formats.tables import Recognise, Table


def read(file: InputFile, layout: Layout, recognise: Recognise) -> Iterator[Table]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    with file.parsed_as("Parquet file", "Write it again."):
        data = pq.ParquetFile(pa.BufferReader(file.read_all()) if file.is_packed() else file.path)
        names = _as_text(data.schema_arrow.empty_table()).columns

    def frames() -> Iterator[pl.DataFrame]:
        done = 0
        with file.parsed_as("Parquet file", "Write it again."), data:
            for batch in data.iter_batches(FRAME_ROWS):
                frame = _as_text(pa.Table.from_batches([batch]))
                yield frame.with_row_index(" line", done + 1)
                done += frame.height

    yield tables.from_frames(names, frames())


def write(frames: Iterable[pl.DataFrame], stream: IO[bytes]) -> None:
    import pyarrow.parquet as pq

    parts = (frame.to_arrow() for frame in frames)
    first = next(parts)
    with pq.ParquetWriter(stream, first.schema, compression="zstd") as writer:
        for part in chain([first], parts):
            writer.write_table(part.cast(first.schema))


def _as_text(table: Any) -> pl.DataFrame:
    """Structs become columns such as `translation.en`; lists and bytes are not text."""
    frame = pl.DataFrame(table.flatten())
    return frame.select(
        column.cast(pl.String)
        for column in frame
        if not column.dtype.is_nested() and column.dtype not in (pl.Binary, pl.Duration)
    )
