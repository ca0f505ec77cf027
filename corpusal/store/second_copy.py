"""The ledger's second copy, in `backups/ledger`: orders, returned rows and their sources.

Each table is cut into chunks. A chunk is a file of JSON lines, named by its SHA-256, and an index
lists them. A transaction writes only the chunks that it changed:

1. before its commit, those chunks and a pending index, whose version it stores in the database;
2. after it, the pending index becomes the index, and the chunks that it does not list are deleted.

After a kill, the version in the database tells which index is true.
"""

import gzip
import hashlib
import json
import os
import re
import zlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from corpusal.errors import DamageError
from corpusal.runtime.files import replacing
from corpusal.store.connection import Connection, read_sql
from corpusal.store.migrations import latest_format

FOLDER = Path("backups", "ledger")

_INDEX, _PENDING = "index.json.gz", "pending.json.gz"
_CHUNKS_A_QUERY = 25  # bounds the memory that copying a whole ledger takes


@dataclass(frozen=True)
class Part:
    """The rows of a table in `private` that are copied."""

    table: str
    key: tuple[str, ...]  # the columns that tell its rows apart
    chunk: str = "0"  # SQL: a row's chunk, such that new rows fall into few
    where: str = "true"
    columns: str = "*"
    # Long text that stays as it was inserted. Reading it would be most of a fingerprint's cost.
    fixed: tuple[str, ...] = ()

    def rows(self) -> str:
        if self.table == "sentence":
            return read_sql("recovery/copied_sentences")
        return f"""
            SELECT {self.columns}, {self.chunk} AS chunk FROM private.{self.table}
            WHERE {self.where}
        """

    def may_change_by(self, statement: str) -> bool:
        changing = rf"\b(INTO|UPDATE|DELETE\s+FROM)\s+private\.{self.table}\b"
        pattern = _SOURCE_CHANGES if self.table == "sentence" else changing
        return re.search(pattern, statement, re.DOTALL) is not None

    def may_edit_fixed_text(self, statement: str) -> bool:
        pattern = rf"\bUPDATE\s+private\.{self.table}\b.*(SET|,)\s+({'|'.join(self.fixed)})\s*="
        return bool(self.fixed and re.search(pattern, statement, re.DOTALL))


# Nearly every action updates sentences, but few change which are copied, or a copied column.
_SOURCE_CHANGES = (
    r"\bINTO\s+private\.(selection|returned_row)\b"
    r"|\bDELETE\s+FROM\s+private\.(sentence|selection|returned_row|origin|pool_line)\b"
    r"|\bUPDATE\s+private\.origin\b"
    r"|\bUPDATE\s+private\.sentence\b.*\b(source|banned|junk|public_kinds|words|\w+_key)\s*="
)
PARTS = (
    Part("project", (), columns="* EXCLUDE (copy_version)"),
    Part("action", ("id",), "id // 2000"),
    Part("origin", ("id",), "id // 2000"),
    Part("removal", ("action_id",)),
    Part("model", ("id",)),  # a folder in models/ with no record would be deleted as given up
    Part("experiment_model", ("model_id",), where="experiment_id = 0"),
    Part("batch", ("number",), "number // 200", "experiment_id = 0"),
    Part("purchase_order", ("id",), "id // 2000"),
    Part("selection", ("batch", "rank"), "batch * 10000 + rank // 2000", "experiment_id = 0"),
    Part("returned_row", ("id",), "id // 2000", fixed=("target",)),
    Part("translation", ("row_id",), "row_id // 2000", "copies = 0", fixed=("target",)),
    Part("sentence", ("id",), fixed=("source",)),
)


@dataclass(frozen=True)
class Index:
    version: int
    format: int  # of the database that was copied
    chunks: dict[str, dict[str, tuple[str, str]]]  # table → chunk → (fingerprint, file)


class SecondCopy:
    """Whoever calls a method holds the project's turn: the writing one, to change anything."""

    def __init__(self, project: Path) -> None:
        self.folder = project / FOLDER

    def index(self, version: int | None) -> Index | None:
        """The index that goes with a database at `version`, or else the last confirmed one."""
        pending = self._read(_PENDING)
        return pending if pending and pending.version == version else self._read(_INDEX)

    def needs_upkeep(self, db: Connection) -> bool:
        """Whether a transaction must run, to clear up after a kill or to make a missing copy."""
        version = stored_version(db)
        index = self._not_newer(version)
        return (index.version if index else 0) != version or (self.folder / _PENDING).exists()

    def prepare(self, db: Connection, *, anew: bool = False) -> bool:
        """The last step before a commit. Returns whether `confirm` must follow it."""
        version = stored_version(db)
        index = self._not_newer(version)
        self._settle_pending(version)
        parts = [part for part in PARTS if any(map(part.may_change_by, db.changes))]
        anew = anew or any("private.migration" in statement for statement in db.changes)
        if not parts and not anew and (index.version if index else 0) == version:
            return False
        if anew or index is None or index.version != version:
            index = Index(version, latest_format(), {})
        self.folder.mkdir(parents=True, exist_ok=True)
        present = {path.name for path in self.folder.iterdir()}
        kept = {
            table: chunks
            for table, chunks in index.chunks.items()
            if all(file in present for _, file in chunks.values())
        }
        parts = [part for part in PARTS if part in parts or part.table not in kept]
        chunks = dict(kept)
        for part, prints in zip(parts, _fingerprints(db, parts), strict=True):
            is_edited = any(map(part.may_edit_fixed_text, db.changes))
            old = {} if is_edited else kept.get(part.table, {})
            same = {key: old[key] for key in prints if key in old and old[key][0] == prints[key]}
            chunks[part.table] = same | {
                key: (prints[key], self._write_chunk(part, lines))
                for key, lines in _as_lines(db, part, sorted(prints.keys() - same.keys()))
            }
        if chunks == index.chunks:
            return False
        pending = Index(version + 1, index.format, chunks)
        self._write(_PENDING, json.dumps(vars(pending)).encode())
        self._sync_folder()
        db.run("UPDATE private.project SET copy_version = $version", version=pending.version)
        return True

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
            if path.name not in listed and path.name != _INDEX and path.is_file():
                path.unlink()

    def read_chunks(self, index: Index, table: str) -> Iterator[str | None]:
        """The lines of each chunk; None for one that is missing or fails its checksum."""
        for _, file in index.chunks.get(table, {}).values():
            lines = self._unzip(file)
            is_sound = lines is not None and _file_name(table, lines) == file
            yield lines.decode() if lines is not None and is_sound else None

    def faults(self, db: Connection | None) -> list[str]:
        """What is wrong with the copy's files, and with a `db`, where it differs from them."""
        version = stored_version(db) if db else None
        index = self.index(version)
        if index is None:
            is_due = version or (self.folder / _INDEX).exists()
            return [f"The index of {FOLDER} is missing or cannot be read."] if is_due else []
        faults = []
        for part in PARTS:
            rows = [*self.read_chunks(index, part.table)]
            if None in rows:
                faults.append(f"The copy of the table {part.table} in {FOLDER} cannot be read.")
            elif db is not None and not _holds(db, part, index):
                faults.append(f"The table {part.table} differs from its copy in {FOLDER}.")
        return faults

    def _not_newer(self, version: int) -> Index | None:
        index = self.index(version)
        if index is not None and index.version > version:
            raise DamageError(
                f"The database is older than the ledger's second copy in {self.folder}, as it is"
                " when a backup has been put back.",
                "Run `corpusal recover` to bring in the later orders and translations, or move"
                f" {FOLDER} out of the project to go on without them.",
            )
        return index

    def _settle_pending(self, version: int) -> None:
        if (pending := self._read(_PENDING)) and pending.version == version:
            self.confirm()
        elif (self.folder / _PENDING).exists():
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
        self._write(name := _file_name(part.table, lines), lines)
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


def _fingerprints(db: Connection, parts: Sequence[Part]) -> list[dict[str, str]]:
    """For each part, a hash of each chunk's rows. Another DuckDB may hash otherwise: no harm."""
    queries = []
    for number, part in enumerate(parts):
        unread = f"EXCLUDE ({', '.join(part.fixed)})" if part.fixed else ""
        queries.append(f"""
            SELECT {number}, chunk::TEXT, sum(hash(t))::TEXT
            FROM (SELECT * {unread} FROM ({part.rows()})) t GROUP BY chunk
            """)
    found: list[dict[str, str]] = [{} for _ in parts]
    for number, chunk, fingerprint in db.rows(" UNION ALL ".join(queries)):
        found[number][chunk] = fingerprint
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
    listed = index.chunks.get(part.table, {})
    (prints,) = _fingerprints(db, [part])
    if prints.keys() != listed.keys():
        return False
    return all(
        _file_name(part.table, lines) == listed[key][1]
        for key, lines in _as_lines(db, part, [*prints])
    )


def _file_name(table: str, lines: bytes) -> str:
    return f"{table}-{hashlib.sha256(lines).hexdigest()}.jsonl.gz"
