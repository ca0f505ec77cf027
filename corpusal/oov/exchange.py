"""A batch goes out as a table with an empty `rank` column, and comes back filled in."""

import re
import unicodedata
from pathlib import Path

import polars as pl

from corpusal.errors import InputError, UsageError
from corpusal.formats import Layout, read_table, write_table
from corpusal.oov import stored_rankings
from corpusal.oov.records import DISCARDED, ImportedRankings
from corpusal.runtime.progress import note
from corpusal.store import Database
from corpusal.store.outputs import OutputGuard
from corpusal.text.ids import parse_ids

_COLUMNS = ("id", "sentence", "source", "word", "translation", "rank", "ranker")
_NUMBER = re.compile(r"([1-5])(?:[.,]0*)?")
_DISCARD = ("x", "discard", "discarded")


def export_batch(
    database: Database, path: Path, number: int | None, ranker: str | None, force: bool
) -> Path:
    """With a `ranker`, the table has that name and the ranks that they have given."""
    with database.reading() as db:
        tasks = stored_rankings.read_tasks(db, number, ranker)
    rows = [
        (
            translation.id,
            task.sentence_id,
            f"{task.source[: task.start]}«{word}»{task.source[task.end :]}",
            word,
            translation.text,
            "x" if translation.rank == DISCARDED else translation.rank and str(translation.rank),
            ranker,
        )
        for task in tasks
        for word in [task.source[task.start : task.end]]
        for translation in task.translations
    ]
    schema = dict.fromkeys(_COLUMNS, pl.String()) | dict.fromkeys(_COLUMNS[:2], pl.Int64())
    guard = OutputGuard(database, force, [task.sentence_id for task in tasks])
    return write_table(pl.DataFrame(rows, schema=schema, orient="row"), path, guard)


def import_rankings(
    database: Database, path: Path, ranker: str | None, layout: Layout
) -> ImportedRankings:
    """All of the file's ranks, or none. A blank rank leaves an earlier one standing."""
    table = read_table(path, ("id", "rank"), optional=("translation", "ranker"), layout=layout)
    cells = pl.col(pl.String).str.strip_chars().replace("", None)
    table = table.with_columns(cells, number=parse_ids(pl.col("id")))
    filled = table.filter(pl.col("rank").is_not_null())
    if filled.is_empty():
        raise InputError("it has no ranks. Put 1 to 4, or x to discard, in the column rank.", path)
    is_unnamed = ranker is None and table["ranker"].is_null().all()
    given = pl.DataFrame(
        {
            "id": filled["number"],
            "ranker": _rankers(table, path, path.stem if is_unnamed else ranker),
            "rank": [_rank(cell, path, line) for cell, line in filled["rank", "line"].iter_rows()],
        }
    ).with_row_index("position")
    rankers = tuple(given["ranker"].unique().sort())

    with database.writing() as db:
        stored = stored_rankings.match_ranks(db, given)
        _check(filled, given, [text for text, _ in stored], path)
        given = given.with_columns(earlier=pl.Series([rank for _, rank in stored], dtype=pl.Int64))
        given = given.unique(["id", "ranker"]).filter(pl.col("rank").ne_missing(pl.col("earlier")))
        changed = given["earlier"].count()
        if changed and is_unnamed:
            raise InputError(
                "other ranks came from a file of this name. Say whose these are with --ranker"
                f" NAME; to replace the earlier ones, the name is {path.stem!r}.",
                path,
            )
        stored_rankings.add_ranks(db, given)
    if is_unnamed:
        note(f"The file names no ranker, so the ranks go under {path.stem!r}. See --ranker.")
    return ImportedRankings(
        read=table.height,
        new=given.height - changed,
        changed=changed,
        unchanged=filled.height - given.height,
        blank=table.height - filled.height,
        rankers=rankers,
    )


def _rankers(table: pl.DataFrame, path: Path, ranker: str | None) -> list[str]:
    """The ranker of each row that has a rank. A name written once applies to every row."""
    written = table["ranker"].drop_nulls().unique()
    if ranker is None and len(written) == 1:
        ranker = written[0]
    names = []
    for line, cell in table.filter(pl.col("rank").is_not_null())["line", "ranker"].iter_rows():
        try:
            names.append(
                stored_rankings.ranker_name((cell if len(written) > 1 else None) or ranker or "")
            )
        except UsageError as error:
            raise InputError(
                f"{error} Say in the column ranker whose rank this is.", path, line
            ) from None
    return names


def _rank(cell: str, path: Path, line: int) -> int:
    if found := _NUMBER.fullmatch(cell):
        return int(found[1])
    if cell.lower() in _DISCARD:
        return DISCARDED
    raise InputError(f"{cell[:40]!r} is no rank. Put 1 (best) to 4, or x to discard.", path, line)


def _check(filled: pl.DataFrame, given: pl.DataFrame, texts: list[str | None], path: Path) -> None:
    seen: dict[tuple[int, str], tuple[int, int]] = {}
    for (line, written, translation), (number, ranker, rank), text in zip(
        filled["line", "id", "translation"].iter_rows(),
        given["id", "ranker", "rank"].iter_rows(),
        texts,
        strict=True,
    ):
        if text is None:
            cause = f"this project has no translation with the id {written or ''!r}."
            raise InputError(f"{cause} Mend the id, or delete the row.", path, line)
        if translation is not None and _alphanumerics(translation) != _alphanumerics(text):
            raise InputError(
                f"translation {number} is {text!r}. Was the text edited, one column sorted alone,"
                " or the file made by another project? Restore the text, or delete the row.",
                path,
                line,
            )
        first_line, first_rank = seen.setdefault((number, ranker), (line, rank))
        if first_rank != rank:
            cause = f"line {first_line} gives translation {number} another rank. Keep one of them."
            raise InputError(cause, path, line)


def _alphanumerics(text: str) -> str:
    """For comparing texts, since spreadsheets change quotes and spaces."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text).casefold()))
