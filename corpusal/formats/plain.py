"""Plain text: one segment a line, and a second file with the same lines for the other language."""

from collections.abc import Iterable, Iterator
from itertools import zip_longest
from pathlib import Path

import polars as pl

from corpusal.formats.decoding import line_blocks
from corpusal.formats.files import InputFile, split_compression
from corpusal.formats.languages import side_of
from corpusal.formats.output import Outputs
from corpusal.formats.segments import FRAME_ROWS, Request, as_segments

# One language of a corpus: frames of SIDE_SCHEMA, all but the last FRAME_ROWS long.
Side = Iterator[pl.DataFrame]
SIDE_SCHEMA = pl.Schema({"line": pl.Int64, "text": pl.String, "document": pl.String})


def read_side(file: InputFile, encoding: str | None, language: str | None) -> Side:
    """Plain text does not state its language, so `language` is not checked."""

    def frame(lines: list[str]) -> pl.DataFrame:
        texts = pl.DataFrame({"text": pl.Series(lines, dtype=pl.String)})
        numbers = pl.int_range(pl.len(), dtype=pl.Int64) + done + 1
        return texts.select(line=numbers, text="text", document=pl.lit(None, pl.String))

    waiting: list[str] = []
    done = 0
    for lines in line_blocks(file, encoding):
        waiting += lines
        while len(waiting) >= FRAME_ROWS:
            yield frame(waiting[:FRAME_ROWS])
            del waiting[:FRAME_ROWS]
            done += FRAME_ROWS
    if waiting:
        yield frame(waiting)


def read_alone(file: InputFile, side: Side, request: Request) -> Iterator[pl.DataFrame]:
    if request.purpose == "pairs":
        raise file.error(
            "this file holds one language. Give a second file with its translations, line by "
            "line; or, if it is a table, say so with --format csv or --format tsv."
        )
    column = "source" if request.purpose == "pool" else "target"
    for frame in side:
        yield as_segments(frame.rename({"text": column}))


def read_aligned(
    files: tuple[InputFile, InputFile], sides: tuple[Side, Side], request: Request
) -> Iterator[pl.DataFrame]:
    named = [side_of(file.extension, request.source, request.target) for file in files]
    if [side and side[0] for side in named] == ["target", "source"]:
        raise files[0].error(
            f"the project translates from {request.source} to {request.target}, so {files[1]} "
            "should come first. Swap the two files."
        )
    counts, aligned = [0, 0], True
    for left, right in zip_longest(*sides, fillvalue=SIDE_SCHEMA.to_frame()):
        counts = [counts[0] + left.height, counts[1] + right.height]
        shared = min(left.height, right.height)
        # Blank lines at the end of one file shift nothing.
        surplus = pl.concat([left["text"][shared:], right["text"][shared:]])
        aligned = aligned and (surplus.str.strip_chars() == "").all()
        if aligned and shared:
            left, right = left[:shared], right[:shared]
            _check_documents(files, left, right)
            targets = right.drop("line", "document").rename({"text": "target"})
            yield as_segments(left.rename({"text": "source"}).with_columns(targets))
    if not aligned:
        raise files[0].error(
            f"it has {counts[0]:,} lines of text, but {files[1]} has {counts[1]:,}. Aligned files "
            "need one line each for every sentence."
        )


def _check_documents(
    files: tuple[InputFile, InputFile], left: pl.DataFrame, right: pl.DataFrame
) -> None:
    if len(differing := (left["document"] != right["document"]).arg_true()):
        at = differing[0]
        raise files[0].error(
            f"this segment is in document {left['document'][at]}, but its counterpart in "
            f"{files[1]} is in {right['document'][at]}. Put the documents in the same order.",
            left["line"][at],
        )


def side_files(path: Path, source: str, target: str) -> dict[str, Path]:
    """Where the `source` and the `target` go, for the name that the user gave."""
    name, compression = split_compression(path)
    side = side_of(name.suffix[1:], source, target)
    prefix = name.with_suffix("")
    paths = {
        "source": Path(f"{prefix}.{source}{compression}"),
        "target": Path(f"{prefix}.{target}{'.target' * (source == target)}{compression}"),
    }
    if side:
        paths[side[0]] = path
    return paths


def order_file(path: Path) -> Path:
    return Path(split_compression(path)[0].with_suffix(".order"))


def write(
    frames: Iterable[pl.DataFrame], outputs: Outputs, path: Path, source: str, target: str
) -> list[Path]:
    """Write PREFIX.source and, if anything is translated, PREFIX.target.

    A name with any other extension, such as batch.txt, is written too and holds the source. Plain
    text has no room for an order's reference, so each line's goes in PREFIX.order.
    """
    paths = side_files(path, source, target)
    columns = {path: "source"} if split_compression(path)[0].suffix else {}
    columns |= {written: column for column, written in paths.items()}
    on_demand = None if paths["target"] == path else paths["target"]
    streams = {written: outputs.open(written) for written in columns if written != on_demand}
    done, orders = 0, None
    for frame in frames:
        if on_demand and on_demand not in streams and frame["target"].is_not_null().any():
            streams[on_demand] = outputs.open(on_demand)
            streams[on_demand].write(b"\n" * done)  # the untranslated lines so far
        if "order" in frame.columns and frame.height:
            orders = orders or outputs.open(order_file(path))
            orders.write(f"{frame['order'].fill_null('').str.join(chr(10)).item()}\n".encode())
        for written, stream in streams.items():
            if frame.height:
                lines = frame[columns[written]].fill_null("").str.join("\n")
                stream.write(f"{lines.item()}\n".encode())
        done += frame.height
    return list(streams)
