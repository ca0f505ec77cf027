"""`corpusal sql`."""

import csv
import sys
from collections.abc import Sequence
from enum import StrEnum
from typing import Annotated

import typer

from corpusal.cli.options import Json, open_project
from corpusal.cli.output import say, say_json, say_table, say_text, tell
from corpusal.errors import UsageError

_TABLE_ROWS = 1000


class Format(StrEnum):
    TABLE = "table"
    CSV = "csv"
    JSON = "json"
    TEXT = "text"


def sql(
    query: Annotated[
        str | None, typer.Argument(help="One statement, or - for stdin. None lists the views.")
    ] = None,
    format: Annotated[Format, typer.Option(help="How to print the rows.")] = Format.TABLE,
    json: Json = False,
) -> None:
    """Query the project's views. The query can change nothing, and touch no file.

    Example: corpusal sql "SELECT ngram, pool FROM ngram_counts WHERE labeled = 0 ORDER BY 2 DESC"
    """
    project = open_project()
    format = Format.JSON if json else format
    if query is None:
        views = project.views()
        if format is Format.JSON:
            say_json(views)
        else:
            say(*(f"{view}: {', '.join(columns)}" for view, columns in views.items()))
        return
    limit = _TABLE_ROWS + 1 if format is Format.TABLE else None
    rows = project.sql(sys.stdin.read() if query == "-" else query, limit=limit)
    if format is Format.JSON:
        say_json(rows)
    elif format is Format.CSV:
        writer = csv.writer(sys.stdout, lineterminator="\n")
        writer.writerow(rows.columns)
        writer.writerows(rows.iter_rows())
    elif format is Format.TEXT:
        say_text([_line(row) for row in rows.iter_rows()])
    else:
        say_table(rows.columns, rows.head(_TABLE_ROWS).iter_rows())
        if rows.height > _TABLE_ROWS:
            tell(f"The first {_TABLE_ROWS:,} rows; --format csv or json prints all.")


def _line(row: Sequence[object]) -> str:
    cells = ["" if value is None else str(value) for value in row]
    if any(character in cell for cell in cells for character in "\t\n\r"):
        raise UsageError("A value holds a tab or a line break: use --format csv or json.")
    return "\t".join(cells)
