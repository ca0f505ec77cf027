"""One embedder's vectors, and the nearest neighbours found with them. Connections stay short."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from corpusal.errors import ProjectError, UsageError
from corpusal.store.connection import Connection, read_sql
from corpusal.store.database import Database
from corpusal.store.revisions import Experiment, StaleError

Ids = NDArray[np.int64]

_FIND_EMBEDDER = "SELECT id, width FROM private.embedder WHERE key = $key"
_READ_BLOCK = 32_768  # vectors; each block is held two or three times on its way to numpy


@dataclass(frozen=True)
class Embeddings:
    """The vectors that one model has given."""

    embedder: str  # the kind and the model's hash, as in the `embeddings` view
    model: str
    width: int
    sentences: int


def list_embeddings(database: Database) -> list[Embeddings]:
    query = """
        SELECT
            key AS embedder, model, width,
            (SELECT count(*) FROM private.embedding WHERE embedder_id = m.id) AS sentences
        FROM private.embedder m
        ORDER BY id
    """
    with database.reading() as db:
        return db.records(Embeddings, query)


@dataclass(frozen=True)
class VectorStore:
    database: Database
    key: str

    def lacking(self, ids: Ids) -> Ids:
        """Those of `ids` that have no vector yet, ascending."""
        with self.database.reading() as db:
            return self._lacking(db, ids)

    def add(self, model: str, ids: Ids, vectors: NDArray[np.float32]) -> None:
        with self.database.writing() as db:
            width = vectors.shape[1]
            rows = db.rows(_FIND_EMBEDDER, key=self.key)
            query = """
                INSERT INTO private.embedder
                SELECT coalesce(max(id), 0) + 1, $key, $model, $width FROM private.embedder
                RETURNING id, width
            """
            rows = rows or db.rows(query, key=self.key, model=model, width=width)
            embedder, stored_width = rows[0]
            if width != stored_width:
                raise ProjectError(
                    f"{model} now gives vectors {width} wide, but those stored as {self.key} are"
                    f" {stored_width} wide. Run `corpusal embed delete {self.key}` and try again."
                )
            # Another process may have embedded or removed some of the sentences meanwhile.
            keep = np.isin(ids, self._lacking(db, ids))
            column = pa.FixedSizeListArray.from_arrays(vectors[keep].ravel(), width)
            fresh = pa.table({"sentence_id": ids[keep], "vector": column})
            db.run(
                "INSERT INTO private.embedding SELECT $embedder, sentence_id, vector FROM fresh",
                embedder=embedder,
                fresh=fresh,
            )

    def read(self, ids: Ids) -> NDArray[np.float32]:
        """The vectors of ascending `ids`. `StaleError` if one was deleted meanwhile."""
        vectors = np.empty((0, 0), np.float32)
        for start in range(0, len(ids), _READ_BLOCK):
            wanted = ids[start : start + _READ_BLOCK]
            among = {"wanted": _table(wanted), "first": int(wanted[0]), "last": int(wanted[-1])}
            with self.database.reading() as db:
                embedder, width = self._embedder(db)
                query = """
                    -- Vectors are stored roughly in order of id, so the range spares reading most
                    -- of the table.
                    SELECT sentence_id, vector
                    FROM private.embedding
                    WHERE embedder_id = $embedder AND sentence_id BETWEEN $first AND $last
                        AND sentence_id IN (FROM wanted)
                """
                found = db.arrow(query, embedder=embedder, **among)
            if not start:
                vectors = np.empty((len(ids), width), np.float32)
            if len(found) != len(wanted):
                raise StaleError
            for block in found.to_batches():
                rows = start + wanted.searchsorted(block["sentence_id"].to_numpy())
                vectors[rows] = block["vector"].flatten().to_numpy().reshape(-1, width)
        return vectors

    def latest_search(self, experiment: Experiment) -> tuple[pa.Table, Ids] | None:
        """The neighbours last stored, by this experiment if it has any, and the L they were in."""
        with self.database.reading() as db:
            place = {"embedder": self._embedder(db)[0], "experiment": experiment.id}
            query = """
                -- Any experiment's search is a sound start for another's, as the vectors are
                -- shared.
                SELECT experiment_id
                FROM private.searched
                WHERE embedder_id = $embedder
                ORDER BY experiment_id <> $experiment, experiment_id
                LIMIT 1
            """
            place["experiment"] = db.value(query, **place)
            if place["experiment"] is None:
                return None
            query = """
                SELECT sentence_id, nearest_id, cosine, exact
                FROM private.neighbour
                WHERE experiment_id = $experiment AND embedder_id = $embedder AND latest
                ORDER BY sentence_id
            """
            found = db.arrow(query, **place)
            query = """
                SELECT sentence_id
                FROM private.searched
                WHERE experiment_id = $experiment AND embedder_id = $embedder
                ORDER BY sentence_id
            """
            return found, _ids(db.arrow(query, **place))

    def store_search(self, experiment: Experiment, found: pa.Table, owned: Ids) -> None:
        """Kept even if L or U have moved: it says which L it is true of, and spares the redo."""
        with self.database.writing() as db:
            place = {"embedder": self._embedder(db)[0], "experiment": experiment.id}
            db.run(
                read_sql("embeddings/store_neighbours"), found=found, owned=_table(owned), **place
            )

    def delete(self) -> None:
        with self.database.writing() as db:
            if not self._embedder(db)[0]:
                raise UsageError(f"There is no embedder {self.key!r}; see `corpusal embed list`.")
            query = """
                DELETE FROM private.embedding WHERE embedder_id = $embedder;
                DELETE FROM private.neighbour WHERE embedder_id = $embedder;
                DELETE FROM private.searched WHERE embedder_id = $embedder;
                DELETE FROM private.embedder WHERE id = $embedder
            """
            embedder = self._embedder(db)[0]
            for own in db.languages():
                own.run(query, embedder=embedder)

    def _embedder(self, db: Connection) -> tuple[int, int]:
        """Its id and width; (0, 0) while it has no vector."""
        embedder, width = next(iter(db.rows(_FIND_EMBEDDER, key=self.key)), (0, 0))
        return embedder, width

    def _lacking(self, db: Connection, ids: Ids) -> Ids:
        query = """
            -- Which of the sentences in `wanted` exist and have no vector yet.
            SELECT id AS sentence_id
            FROM private.sentence
            WHERE id IN (FROM wanted)
                AND id NOT IN (
                    SELECT sentence_id FROM private.embedding WHERE embedder_id = $embedder
                )
            ORDER BY id
        """
        return _ids(db.arrow(query, embedder=self._embedder(db)[0], wanted=_table(ids)))


def usable_ids(database: Database) -> Ids:
    """The sentences of the live L and U."""
    with database.reading() as db:
        query = """
            -- U and L. Dev, test and excluded text is neither embedded nor trained on.
            SELECT id FROM private.sentence WHERE in_pool > 0 OR in_owned > 0 ORDER BY id
        """
        return _ids(db.arrow(query))


def read_sources(database: Database, ids: Ids) -> tuple[Ids, list[str]]:
    """Those of `ids` that still exist, ascending, and their text."""
    with database.reading() as db:
        query = """
            SELECT id AS sentence_id, source FROM private.sentence WHERE id IN (FROM wanted)
            ORDER BY id
        """
        found = db.arrow(query, wanted=_table(ids))
    return _ids(found), found["source"].to_pylist()


def _table(ids: Ids) -> pa.Table:
    return pa.table({"sentence_id": ids.astype(np.int32)})


def _ids(table: pa.Table) -> Ids:
    return np.asarray(table.column(0).to_numpy(), np.int64)
