"""JSON Lines, and a JSON array of objects."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import IO, Any

import polars as pl

from corpusal.formats import limits, structured, tables
from corpusal.formats.decoding import numbered_lines, peek_text, text_blocks
from corpusal.formats.files import InputFile
from corpusal.formats.segments import FRAME_ROWS, Layout
from corpusal.formats.tables import Recognise, Table
from corpusal.formats.term_status import is_status_field
from corpusal.formats.text_meter import TextMeter

Record = tuple[int, dict[str, Any]]

# Numbers stay as written, so that an id or a sentence such as 1.50 is not rounded.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None)
_CELL_BYTES = 16  # in a frame, even if it is empty
_OPEN_OBJECT = re.compile(r"\{(.*[,{])?[ \t\r]*\n(?!\s*\{)")  # which goes on past its first line
_ONE_OBJECT = (
    f"{structured.JSON_STRINGS.advice()} A table in JSON is an array of objects, or has one whole "
    "object on each line."
)
_SURROGATE = re.compile(r"[\ud800-\udfff]")


def read(file: InputFile, layout: Layout, recognise: Recognise) -> Iterator[Table]:
    start = peek_text(file)
    is_array = start.startswith("[")
    if _OPEN_OBJECT.match(start):
        raise file.error(_ONE_OBJECT)
    records = _array(file, layout) if is_array else _lines(file, layout)
    first = list(islice(records, FRAME_ROWS))
    names = list(dict.fromkeys(key for _, record in first for key in record))
    is_lone = len(first) == 1 and not is_array and file.extension == "json" and not layout.format
    if is_lone and not all(recognise([name]) for name in names):
        raise file.error(f"{_ONE_OBJECT} If it is a table of one row, add --format jsonl.")
    if len(names) > limits.MAX_COLUMNS:
        raise file.error(f"it has {len(names):,} keys, over the limit of {limits.MAX_COLUMNS:,}.")
    TextMeter(file).add(_CELL_BYTES * len(names) * len(first))  # as when each row has its own key
    blocks = chain([first], iter(lambda: list(islice(records, FRAME_ROWS)), []))

    def frames() -> Iterator[pl.DataFrame]:
        for block in blocks:
            for key in sorted({key for _, record in block for key in record}.difference(names)):
                if recognise([key]) or is_status_field(key):
                    raise file.error(
                        f"the key {key!r} is in none of the first {FRAME_ROWS:,} records, which "
                        "set the columns. Add it to the first record, as null.",
                        next(line for line, record in block if key in record),
                    )
            yield _frame(file, block, names)

    yield tables.from_frames(file, names, frames())


def write(frames: Iterable[pl.DataFrame], stream: IO[bytes]) -> None:
    for frame in frames:
        stream.write(frame.write_ndjson().encode())


def write_array(frames: Iterable[pl.DataFrame], stream: IO[bytes]) -> None:
    stream.write(b"[")
    for number, frame in enumerate(filter(len, frames)):
        stream.write(b"," * bool(number) + frame.write_json().encode()[1:-1])
    stream.write(b"]\n")


def _lines(file: InputFile, layout: Layout) -> Iterator[Record]:
    for number, line in numbered_lines(file, layout.encoding):
        if line.strip():
            yield number, _flat(file, _parse(file, line, number), number)


def _array(file: InputFile, layout: Layout) -> Iterator[Record]:
    file.read_all()  # refuses what is too large to hold
    values = _parse(file, "".join(text_blocks(file, layout.encoding)), 1)
    for number, value in enumerate(values, 1):
        yield number, _flat(file, value, number)


def _parse(file: InputFile, text: str, line: int) -> Any:
    try:
        return _DECODER.decode(text)
    except json.JSONDecodeError as error:
        raise file.error(
            f"this is not valid JSON at column {error.colno}: {error.msg.removesuffix(' at')}. "
            "Each line should be one object, with no commas between lines and no comments.",
            line + error.lineno - 1,
        ) from None
    except RecursionError:
        raise file.error("the JSON is nested too deeply to read.", line) from None


def _flat(file: InputFile, value: Any, line: int) -> dict[str, Any]:
    """Lift the keys of inner objects, as in Hugging Face's {"translation": {"en": …, "es": …}}."""
    if not isinstance(value, dict):
        raise file.error('this is not an object such as {"source": "…", "target": "…"}.', line)
    for key in [key for key, inner in value.items() if type(inner) is dict]:
        value |= {f"{key}.{name}": inner for name, inner in value.pop(key).items()}
    return value


def _frame(file: InputFile, records: list[Record], names: list[str]) -> pl.DataFrame:
    columns = [pl.Series("line", [line for line, _ in records], pl.Int64)]
    for position, name in enumerate(names):
        values = [record.get(name) for _, record in records]
        if is_status_field(name):  # which may well be `true` or a list
            values = [None if value in (None, []) else str(value) for value in values]
        texts = [value if type(value) is str else None for value in values]
        try:
            columns.append(pl.Series(str(position), texts, pl.String))
        except UnicodeError:
            line = next(n for n, record in records if _SURROGATE.search(str(record.get(name))))
            raise file.error(f"{name} holds half a character (a lone surrogate).", line) from None
    return pl.DataFrame(columns)
