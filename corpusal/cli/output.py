"""Results go to stdout. Nothing passes through Rich's markup, so users' text stays text."""

from __future__ import annotations

import dataclasses
import json
import math
import sys
from collections.abc import Iterable, Mapping, Sequence
from datetime import date, datetime, time
from decimal import Decimal
from typing import Any

from corpusal.text.display import printable, significant

_PIPE_WIDTH = 100_000  # so that a row stays on one line for grep


def say(*lines: str) -> None:
    for line in lines:
        print(printable(line))


def say_text(lines: Sequence[str]) -> None:
    """Lines for a file or a program: exact and in UTF-8, unless a terminal shows them."""
    if sys.stdout.isatty():
        say(*lines)
    else:
        sys.stdout.buffer.writelines(f"{line}\n".encode() for line in lines)


def tell(message: str) -> None:
    """A message that is not a result."""
    print(printable(message), file=sys.stderr, flush=True)


def say_json(value: object) -> None:
    text = json.dumps(_plain(value), ensure_ascii=False, indent=2)
    # JSON has escaped the C0 controls; the others that a terminal obeys go the same way.
    print(text.translate({code: f"\\u{code:04x}" for code in range(0x7F, 0xA0)}))


def say_table(
    headers: Sequence[str], rows: Iterable[Sequence[object]], *, right: Sequence[str] = ()
) -> None:
    """Numbers, and the columns named in `right`, are set flush right."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    rows = list(rows)
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for column, header in enumerate(headers):
        values = [row[column] for row in rows if row[column] is not None]
        is_numeric = header in right or (bool(values) and all(map(_is_number, values)))
        is_short = all(len(str(value)) <= 20 for value in values) and len(headers) <= 10
        table.add_column(
            Text(printable(header)),
            justify="right" if is_numeric else "left",
            no_wrap=is_short,
            overflow="fold",
        )
    for row in rows:
        table.add_row(*(Text(printable(_cell(value))) for value in row))
    console = Console(width=None if sys.stdout.isatty() else _PIPE_WIDTH, highlight=False)
    with console.capture() as captured:
        console.print(table)
    print("\n".join(line.rstrip() for line in captured.get().splitlines()))


def _is_number(value: object) -> bool:
    return isinstance(value, int | float | Decimal) and not isinstance(value, bool)


def _cell(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, float):
        return significant(value)
    if isinstance(value, datetime):
        return value.isoformat(" ", "seconds")
    return str(value)


def _plain(value: Any) -> Any:
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return {f.name: _plain(getattr(value, f.name)) for f in dataclasses.fields(value)}
    if hasattr(value, "to_dicts"):
        return _plain(value.to_dicts())
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple | set | frozenset):
        return [_plain(item) for item in value]
    if isinstance(value, Decimal | float):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, date | time):
        return value.isoformat()
    return value if value is None or isinstance(value, str | int) else str(value)
