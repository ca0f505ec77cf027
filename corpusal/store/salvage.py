"""Fills a new database from what can be read of a damaged one, and from the second copy."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import duckdb

from corpusal.runtime import progress
from corpusal.store.checking import table_names
from corpusal.store.connection import Connection, further_languages, read_sql
from corpusal.store.database import is_damage
from corpusal.store.migrations import LANGUAGES_SINCE, latest_format, make_languages, make_tables
from corpusal.store.schemas import qualified
from corpusal.store.second_copy import Index, Part, SecondCopy, all_parts

_REBUILT = (
    "migration", "token", "ngram", "sentence_ngrams", "ngram_count", "guarded", "quotation",
    "sentence_state",
)  # fmt: skip
_FACTS_OF_A_SENTENCE = """
    COLUMNS(lambda c: c NOT IN ('state', 'flag', 'flag_kind', 'copies', 'in_pool', 'in_owned'))
"""
_OUTLIVING = ("batch", "selection", "oov_batch", "oov_weights")  # their sentence or model
_ROWS_A_TRY = 20_480  # a sixth of one of DuckDB's row groups
_FORMAT_WITHOUT_COPY = 4  # the one that was released


@dataclass
class Salvage:
    """What has been saved so far."""

    source: Path | None  # None if no database opened
    format: int
    version: int | None  # that of the second copy, as the source had it
    incomplete: set[str] = field(default_factory=set)  # tables that lack rows, or may
    further: Sequence[str] = ()  # the source's languages after its first
    is_behind: bool = False  # whether it lacks actions that the second copy has
    # What the source had from a history of its own, for which the copy's ledger has no place:
    own_actions: list[str] = field(default_factory=list)
    own_orders: list[str] = field(default_factory=list)
    own_rows: list[dict[str, Any]] = field(default_factory=list)


def salvage(
    db: Connection, sources: Sequence[Path], copy_format: int | None, further: Sequence[str]
) -> Salvage:
    """Make the tables in the empty `db`, in the format of the first source that opens, and fill
    them. `db` may touch files, and is in no transaction."""
    source = next((path for path in sources if _attach(db, path)), None)
    if source is None:
        format = copy_format or latest_format()
        return Salvage(None, format, None, {*_tables_to_fill(db, format, further)})
    has_copy = db.value("""
        SELECT count(*) FROM duckdb_columns()
        WHERE database_name = 'damaged' AND table_name = 'project' AND column_name = 'copy_version'
        """)
    format = _try(db, "SELECT max(version) FROM damaged.private.migration") or (
        (copy_format or latest_format()) if has_copy else _FORMAT_WITHOUT_COPY
    )
    version = _try(db, "SELECT copy_version FROM damaged.private.project") if has_copy else 0
    saved = Salvage(source, format, version)
    saved.further = further_languages(db.duck, "damaged")
    tables = _tables_to_fill(db, format, further)
    with progress.task("Saving what can be read", len(tables), "tables") as task:
        for table in tables:
            if not _save_table(db, table):
                saved.incomplete.add(table)
            task.advance()
    query = """
        SELECT sequence_name, greatest(start_value, last_value + 1) FROM duckdb_sequences()
        WHERE database_name = 'damaged'
    """
    for name, start in db.rows(query):
        db.run(f'CREATE OR REPLACE SEQUENCE private."{name}" START {int(start)}')
    db.run("DETACH damaged")
    return saved


def _tables_to_fill(db: Connection, format: int, further: Sequence[str]) -> list[str]:
    make_tables(db, format)
    if format >= LANGUAGES_SINCE:
        make_languages(db, further)
    return [table for table in table_names(db) if table.partition("@")[0] not in _REBUILT]


def restore_from_copy(db: Connection, copy: SecondCopy, index: Index, saved: Salvage) -> set[str]:
    """Replace the copied rows of each table. Returns the tables of which the copy lacks rows."""
    if saved.version is not None:
        is_older = saved.version < index.version
        has_actions = "action" not in saved.incomplete
        saved.is_behind = is_older or (has_actions and not copy.has_history_of(db, index))
    is_stale = not saved.is_behind and (saved.version or 0) > index.version
    parts = [part for part in all_parts(db.session.further) if part.since <= index.format]
    doubtful = set()
    for part in parts:
        chunks = [*copy.read_chunks(index, part.name)]
        _load(db, part, [chunk for chunk in chunks if chunk is not None])
        doubtful |= {part.name} if is_stale or None in chunks else set()
    if not doubtful & {"action", "origin"}:
        has_models = not any(part.table == "model" and part.name in doubtful for part in parts)
        _drop_own_history(db, saved, parts, has_models=has_models)
    lacking = {table for table in doubtful if saved.is_behind or table in saved.incomplete}
    for part in parts:
        if part.name in lacking or part.name not in doubtful:
            _replace_rows(db, part, keep_others=part.name in lacking)
    if saved.own_actions:
        db.run(read_sql("recovery/own_files"))
    saved.incomplete -= {part.name for part in parts if part.table == "held_out_line"} - doubtful
    return lacking


def advance_sequences(db: Connection) -> None:
    """Past the ids in use. The sequence `model_id` numbers the table `model` of all languages."""
    query = """
        SELECT sequence_name, start_value FROM duckdb_sequences()
        WHERE database_name = current_database()
    """
    for name, start in db.rows(query):
        last = db.value(f"SELECT coalesce(max(id), 0) FROM every.{name.removesuffix('_id')}")
        db.run(f'CREATE OR REPLACE SEQUENCE private."{name}" START {max(start, last + 1)}')


def _attach(db: Connection, path: Path) -> bool:
    literal = duckdb.ConstantExpression(str(path))  # ATTACH takes no parameters
    attach = f"ATTACH {literal} AS damaged (TYPE duckdb, READ_ONLY); SELECT true"
    if not path.is_file() or _try(db, attach):
        return path.is_file()
    logs = [*path.parent.glob(f"{path.name}.wal*")]
    for log in logs:  # the file may be sound, and its log not
        log.rename(log.with_name(f"unread-{log.name}"))
    return bool(logs and _try(db, attach))


def _try(db: Connection, query: str, **arguments: Any) -> Any:
    """The first cell, or None if the damaged database cannot answer."""
    try:
        return db.value(query, **arguments)
    except (duckdb.CatalogException, duckdb.BinderException, duckdb.SerializationException):
        return None
    except duckdb.Error as error:
        if not is_damage(error):  # such as a full disk, which must not pass for lost rows
            raise
        return None


def _save_table(db: Connection, table: str) -> bool:
    """Returns whether all of it could be read."""
    ours, theirs = qualified(table), f"damaged.{qualified(table)}"
    db.run(f"CREATE OR REPLACE TEMP TABLE first_rows AS FROM {ours}; DELETE FROM {ours}")
    if _try(db, f"INSERT INTO {ours} BY NAME FROM {theirs}") is not None:
        return True
    columns = _FACTS_OF_A_SENTENCE if table == "sentence" else "*"
    query = f"""
        INSERT INTO {ours} BY NAME SELECT {columns} FROM {theirs}
        WHERE rowid BETWEEN $start AND $start + {_ROWS_A_TRY - 1}
    """
    last = _try(db, f"SELECT max(rowid) FROM {theirs}")
    starts = range(0, 0 if last is None else last + 1, _ROWS_A_TRY)
    counts = [_try(db, query, start=start) for start in starts]
    db.run(f"INSERT INTO {ours} FROM first_rows WHERE NOT EXISTS (FROM {ours})")  # such as `live`
    return last is not None and None not in counts


def _load(db: Connection, part: Part, chunks: list[str]) -> None:
    """Into the temporary table `copied_TABLE`, with the columns that the copy's format had."""
    kinds = {name: kind for name, kind, *_ in db.rows(f"DESCRIBE {qualified(part.name)}")}
    if chunks:
        first = json.loads(chunks[0].partition("\n")[0])
        kinds = {name: kind for name, kind in kinds.items() if name in first}
    columns = ", ".join(f'"{name}" {kind}' for name, kind in kinds.items())
    db.run(f'CREATE OR REPLACE TEMP TABLE "copied_{part.name}" ({columns})')
    shape = duckdb.ConstantExpression(json.dumps(kinds))  # from_json takes no parameter
    query = f"""
        INSERT INTO "copied_{part.name}" SELECT unnest(from_json(line, {shape}))
        FROM (SELECT unnest(split($lines, chr(10))) AS line) WHERE line <> ''
    """
    for lines in chunks:
        db.run(query, lines=lines)


def _replace_rows(db: Connection, part: Part, *, keep_others: bool) -> None:
    """With `keep_others`, a saved row stays unless the copy has one with its key."""
    table, copied = qualified(part.name), f'"copied_{part.name}"'
    if part.table == "sentence":
        names = [name for name, *_ in db.rows(f"DESCRIBE {copied}") if name != "id"]
        changes = ", ".join(f"{name} = c.{name}" for name in names)
        db.run(f"""
            UPDATE {table} s SET {changes} FROM {copied} c WHERE c.id = s.id;
            INSERT INTO {table} BY NAME FROM {copied} ANTI JOIN {table} USING (id)
            """)
        return
    same = " AND ".join(f"c.{name} = t.{name}" for name in part.key) or "true"
    replaced = f"EXISTS (FROM {copied} c WHERE {same})" if keep_others else "true"
    db.run(f"""
        DELETE FROM {table} t WHERE {part.where} AND {replaced};
        INSERT INTO {table} BY NAME FROM {copied} ORDER BY {", ".join(part.key) or "ALL"}
        """)


def _drop_own_history(
    db: Connection, saved: Salvage, parts: Sequence[Part], *, has_models: bool
) -> None:
    """Drop what refers to the saved database's own files, sentences and models, whose ids may stand
    for others in the copy. It may have been undone since, or be of a history that went its way."""
    for table in ("model", "purchase_order"):
        copied = " UNION ALL ".join(f'FROM "copied_{p.name}"' for p in parts if p.table == table)
        db.run(f"CREATE OR REPLACE TEMP TABLE every_copied_{table} AS {copied}")
    db.run(read_sql("recovery/own_history"), has_models=has_models)
    if saved.is_behind:
        query = "SELECT kind || ' ' || summary FROM own_action ORDER BY id"
        saved.own_actions = [action for (action,) in db.rows(query)]
        saved.own_orders = [reference for (reference,) in db.rows("FROM own_order")]
        saved.own_rows = db.arrow("FROM own_row").to_pylist()
    for name in ("origin", "sentence", "model"):
        for table in table_names(db, with_column=f"{name}_id"):
            own = f"WHERE {name}_id IN (FROM own_{name})"
            if table == "sentence":
                db.run(f"UPDATE private.sentence SET origin_id = NULL {own}")
            elif table.partition("@")[0] not in _OUTLIVING:
                db.run(f"DELETE FROM {qualified(table)} {own}")
    db.run("DELETE FROM private.sentence WHERE id IN (FROM own_sentence)")
