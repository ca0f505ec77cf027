"""The ledger's second copy, in `backups/ledger`: orders, returned rows and their sources,
what is held out or excluded, and the settings.

Each table is cut into chunks. A chunk is a file of JSON lines, named by its SHA-256, and an index
lists them. A transaction writes only the chunks that it changed:

1. before its commit, those chunks and a pending index, whose version it stores in the database;
2. after it, the pending index becomes the index, and the chunks that it does not list are deleted.

After a kill, the version in the database tells which index is true. What changed is found by
comparing fingerprints of the rows. The copy follows only a database whose history includes its own.
"""

import gzip
import hashlib
import json
import os
import zlib
from collections.abc import Container, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from corpusal.errors import DamageError
from corpusal.runtime.files import replacing
from corpusal.settings import SETTINGS_FILE
from corpusal.store.connection import Connection, read_sql
from corpusal.store.migrations import LANGUAGES_SINCE, latest_format
from corpusal.store.schemas import LAYERED, SHARED, qualified, suffixed

FOLDER = Path("backups", "ledger")
GUARDS_SINCE = 12  # the first format whose copy has the held-out and the excluded sentences

_INDEX, _PENDING = "index.json.gz", "pending.json.gz"
_FIRST_FORMAT = 11  # to have a copy
_FORMAT = "(SELECT max(version) FROM private.migration)"
_ERASING = ["remove", "recover"]
_CHUNKS_A_QUERY = 25  # bounds the memory that copying a whole ledger takes


@dataclass(frozen=True)
class Part:
    """The rows of a table in `private` that are copied."""

    table: str
    key: tuple[str, ...]  # the columns that tell its rows apart
    chunk: str = "0"  # SQL: a row's chunk, such that new rows fall into few
    where: str = "true"
    columns: str = "*"
    since: int = _FIRST_FORMAT  # copies of earlier formats lack the table
    further: str = ""  # its language, unless that is the first

    @property
    def name(self) -> str:
        return suffixed(self.table, self.further)

    def rows(self) -> str:
        if self.table == "sentence":
            return read_sql("recovery/copied_sentences")
        return f"""
            SELECT {self.columns}, {self.chunk} AS chunk FROM {qualified(self.name)}
            WHERE {self.where}
        """


PARTS = (
    Part("project", (), columns=f"* EXCLUDE (copy_version), {_FORMAT} AS format"),
    Part("action", ("id",), "id // 2000"),
    Part("origin", ("id",), "id // 2000"),
    Part("removal", ("action_id",)),
    Part("model", ("id",)),  # a folder in models/ with no record would be deleted as given up
    Part("experiment_model", ("model_id",), where="experiment_id = 0"),
    Part("batch", ("number",), "number // 200", "experiment_id = 0"),
    Part("purchase_order", ("id",), "id // 2000"),
    Part("selection", ("batch", "rank"), "batch * 10000 + rank // 2000", "experiment_id = 0"),
    Part("returned_row", ("id",), "id // 2000"),
    Part("translation", ("row_id",), "row_id // 2000", "copies = 0"),
    Part(
        "held_out_line",
        ("origin_id", "position"),
        "origin_id * 10000 + position // 2000",
        since=GUARDS_SINCE,
    ),
    Part("sentence", ("id",)),
)


def all_parts(further: Iterable[str]) -> list[Part]:
    """Of a project with these languages after its first."""
    own = [part for part in PARTS if part.table not in SHARED | LAYERED]
    more = (replace(p, further=code, since=LANGUAGES_SINCE) for code in further for p in own)
    return [*PARTS, *more]


@dataclass(frozen=True)
class Index:
    version: int
    format: int  # of the database that was copied
    chunks: dict[str, dict[str, tuple[str, str]]]  # table → chunk → (fingerprint, file)

    @property
    def further(self) -> list[str]:
        return sorted({table.partition("@")[2] for table in self.chunks} - {""})


class SecondCopy:
    """Whoever calls a method holds the project's turn: the writing one, to change anything."""

    def __init__(self, project: Path) -> None:
        self.folder = project / FOLDER

    def index(self, version: int | None) -> Index | None:
        """The index that goes with a database at `version`, or else the last confirmed one. If
        that is lost, one is made from the chunks."""
        if index := self._stored_index(version):
            return index
        is_first = version == 0 and not (self.folder / _INDEX).exists()  # chunks are of a kill
        return None if is_first else self._index_of_chunks(version or 0)

    def needs_upkeep(self, db: Connection) -> bool:
        """Whether a transaction must run, to clear up after a kill or to make a missing copy."""
        version = stored_version(db)
        self._followed_index(db, version)
        index = self._stored_index(version)
        return (index.version if index else 0) != version or (self.folder / _PENDING).exists()

    def prepare(self, db: Connection, *, anew: bool = False) -> bool:
        """The last step before a commit. Returns whether `confirm` must follow it."""
        version, format = stored_version(db), latest_format()
        index = self._followed_index(db, version)
        is_kept = index and not anew and (index.version, index.format) == (version, format)
        old = index.chunks if index and is_kept else {}
        self.folder.mkdir(parents=True, exist_ok=True)
        present = {path.name for path in self.folder.iterdir()}
        parts = all_parts(db.session.further)
        prints = _fingerprints(db, parts)
        chunks = {
            table: {
                key: (fingerprint, file)
                for key, (fingerprint, file) in old.get(table, {}).items()
                if prints[table].get(key) == fingerprint and file in present
            }
            for table in prints
        }
        for part in parts:
            if index is not None and part.table == "returned_row":
                self._check_paid_rows(db, index, part.name, unchanged=chunks[part.name])
        self._settle_pending(version)
        self._copy_settings()
        for part in parts:
            new = sorted(prints[part.name].keys() - chunks[part.name].keys())
            for key, lines in _as_lines(db, part, new):
                chunks[part.name][key] = prints[part.name][key], self._write_chunk(part, lines)
        if chunks == old:
            return False
        pending = Index(version + 1, format, chunks)
        self._write(_PENDING, json.dumps(vars(pending)).encode())
        self._sync_folder()
        db.run("UPDATE private.project SET copy_version = $version", version=pending.version)
        return True

    def has_history_of(self, db: Connection, index: Index) -> bool:
        """Whether the database has the copy's latest action, made at the same microsecond."""
        last = sorted(index.chunks.get("action", {}), key=lambda key: (len(key), key))[-1:]
        if not (actions := [*self._rows(index, "action", last)]):
            return True
        latest = max(actions, key=lambda action: int(action["id"]))
        query = "SELECT count(*) FROM private.action WHERE id = $id AND created_at = $at::TIMESTAMP"
        return bool(db.value(query, id=latest["id"], at=latest["created_at"]))

    def confirm(self) -> None:
        (self.folder / _PENDING).replace(self.folder / _INDEX)
        self._sync_folder()
        self._sweep()

    def _sweep(self) -> None:
        """Delete whatever the index does not list."""
        index = self._read(_INDEX)
        chunks = index.chunks.values() if index else ()
        listed = {file for table in chunks for _, file in table.values()}
        for path in self.folder.glob("*"):
            if (
                path.name not in listed
                and path.name not in (_INDEX, SETTINGS_FILE)
                and path.is_file()
            ):
                path.unlink()

    def read_chunks(self, index: Index, table: str) -> Iterator[str | None]:
        """The lines of each chunk; None for one that is missing or fails its checksum."""
        return (self._read_chunk(table, file) for _, file in index.chunks.get(table, {}).values())

    def faults(self, db: Connection | None) -> list[str]:
        """What is wrong with the copy's files, and with a `db`, where it differs from them."""
        version = stored_version(db) if db else None
        index = self._stored_index(version)
        if index is None:
            is_due = version or (self.folder / _INDEX).exists()
            return [f"The index of {FOLDER} is missing or cannot be read."] if is_due else []
        faults = []
        for part in all_parts(db.session.further if db else index.further):
            rows = [*self.read_chunks(index, part.name)]
            if None in rows:
                faults.append(f"The copy of the table {part.name} in {FOLDER} cannot be read.")
            elif db is not None and not _holds(db, part, index):
                faults.append(f"The table {part.name} differs from its copy in {FOLDER}.")
        return faults

    def _followed_index(self, db: Connection, version: int) -> Index | None:
        index = self.index(version)
        if index is not None and (index.version > version or not self.has_history_of(db, index)):
            raise DamageError(
                f"The database lacks actions that the ledger's second copy in {self.folder} has."
                " That happens when a backup is put back, or the database of another copy of the"
                " project.",
                "Run `corpusal recover` to bring in those orders and translations, or move"
                f" {FOLDER} out of the project to go on without them.",
            )
        return index

    def _check_paid_rows(
        self, db: Connection, index: Index, table: str, unchanged: Container[str]
    ) -> None:
        """An accepted row leaves the copy only with an undo, a removal or a recovery."""
        changed = [key for key in index.chunks.get(table, {}) if key not in unchanged]
        rows = self._rows(index, table, changed)
        if not (paid := {(r["id"], r["target"]) for r in rows if r["status"] == "accepted"}):
            return
        query = f"SELECT id, target FROM {qualified(table)} WHERE id >= $first"
        if not (lost := paid - set(db.rows(query, first=min(paid)[0]))):
            return
        actions = self._rows(index, "action", index.chunks.get("action", {}))
        known = sum(bool(a["undone_at"]) or a["kind"] in _ERASING for a in actions)
        query = """
            SELECT count(*) FROM private.action
            WHERE undone_at IS NOT NULL OR list_contains($erasing, kind)
        """
        if db.value(query, erasing=_ERASING) <= known:
            raise DamageError(
                f"The database lacks {len(lost):,} of the paid translations in {self.folder}."
            )

    def _copy_settings(self) -> None:
        ours, copied = self.folder.parents[1] / SETTINGS_FILE, self.folder / SETTINGS_FILE
        with suppress(FileNotFoundError):
            if not copied.exists() or copied.read_bytes() != ours.read_bytes():
                with replacing(copied) as draft:
                    draft.write_bytes(ours.read_bytes())

    def _stored_index(self, version: int | None) -> Index | None:
        pending = self._read(_PENDING)
        return pending if pending and pending.version == version else self._read(_INDEX)

    def _index_of_chunks(self, version: int) -> Index | None:
        """Each row names its chunk. Where a kill left two files of one, the later stands."""
        index, format = Index(version, 0, {}), _FIRST_FORMAT
        for path in sorted(self.folder.glob("*-*.jsonl.gz"), key=os.path.getmtime):
            table = path.name.rpartition("-")[0]
            lines = self._read_chunk(table, path.name)
            first = json.loads(lines.partition("\n")[0]) if lines else {"chunk": path.name}
            index.chunks.setdefault(table, {})[str(first["chunk"])] = "", path.name
            format = int(first.get("format", format)) if table == "project" else format
        return Index(version, format, index.chunks) if index.chunks else None

    def _read_chunk(self, table: str, file: str) -> str | None:
        lines = self._unzip(file)
        return lines.decode() if lines and _file_name(table, lines) == file else None

    def _rows(self, index: Index, table: str, keys: Iterable[str]) -> Iterator[dict[str, Any]]:
        """Those that can be read."""
        for key in keys:
            lines = self._read_chunk(table, index.chunks[table][key][1]) or ""
            yield from map(json.loads, filter(None, lines.split("\n")))

    def _settle_pending(self, version: int) -> None:
        if (pending := self._read(_PENDING)) and pending.version == version:
            self.confirm()
        elif (self.folder / _PENDING).exists() and self._read(_INDEX):
            self._sweep()

    def _read(self, name: str) -> Index | None:
        if (text := self._unzip(name)) is None:
            return None
        index = Index(**json.loads(text))
        for chunks in index.chunks.values():
            chunks.update({key: (fingerprint, file) for key, (fingerprint, file) in chunks.items()})
        return index

    def _unzip(self, name: str) -> bytes | None:
        with suppress(FileNotFoundError, gzip.BadGzipFile, EOFError, zlib.error):
            return gzip.decompress((self.folder / name).read_bytes()) or None
        return None

    def _write_chunk(self, part: Part, lines: bytes) -> str:
        self._write(name := _file_name(part.name, lines), lines)
        return name

    def _write(self, name: str, content: bytes) -> None:
        with replacing(self.folder / name) as draft:
            draft.write_bytes(gzip.compress(content, compresslevel=1, mtime=0))

    def _sync_folder(self) -> None:
        """So that a power cut cannot keep the commit and lose the files' names."""
        with suppress(OSError):  # not every file system can
            handle = os.open(self.folder, os.O_RDONLY)
            try:
                os.fsync(handle)
            finally:
                os.close(handle)


def stored_version(db: Connection) -> int:
    return int(db.value("SELECT copy_version FROM private.project") or 0)


def _fingerprints(db: Connection, parts: Sequence[Part]) -> dict[str, dict[str, str]]:
    """For each table, a hash of each chunk's rows. Another DuckDB may hash otherwise: no harm.

    A sentence's id stands for its text, reading which would be most of the cost.
    """
    queries = [
        f"""
        SELECT '{part.name}', chunk::TEXT, sum(hash(t))::TEXT
        FROM (SELECT * {"EXCLUDE (source)" * (part.table == "sentence")} FROM ({part.rows()})) t
        GROUP BY chunk
        """
        for part in parts
    ]
    found: dict[str, dict[str, str]] = {part.name: {} for part in parts}
    for table, chunk, fingerprint in db.rows(" UNION ALL ".join(queries)):
        found[table][chunk] = fingerprint
    return found


def _as_lines(db: Connection, part: Part, chunks: list[str]) -> Iterator[tuple[str, bytes]]:
    query = f"""
        SELECT chunk::TEXT, to_json(t)::TEXT FROM ({part.rows()}) t
        WHERE list_contains($chunks::BIGINT[], chunk)
    """
    for start in range(0, len(chunks), _CHUNKS_A_QUERY):
        lines: dict[str, list[str]] = {}
        for chunk, line in db.rows(query, chunks=[*map(int, chunks[start:][:_CHUNKS_A_QUERY])]):
            lines.setdefault(chunk, []).append(line)
        for chunk, found in lines.items():
            yield chunk, "".join(f"{line}\n" for line in sorted(found)).encode()


def _holds(db: Connection, part: Part, index: Index) -> bool:
    """Whether the database has the rows that the index lists."""
    listed = index.chunks.get(part.name, {})
    prints = _fingerprints(db, [part])[part.name]
    if prints.keys() != listed.keys():
        return False
    return all(
        _file_name(part.name, lines) == listed[key][1]
        for key, lines in _as_lines(db, part, [*prints])
    )


def _file_name(table: str, lines: bytes) -> str:
    return f"{table}-{hashlib.sha256(lines).hexdigest()}.jsonl.gz"
