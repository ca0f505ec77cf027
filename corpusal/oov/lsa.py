"""Latent semantic analysis of the domain's text, with sentences as documents."""

import hashlib
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from corpusal.runtime.files import replacing
from corpusal.runtime.progress import task

DIMENSIONS = 100

Vector = NDArray[np.floating[Any]]


class Lsa:
    """`words` is `find_words` of the text. The vectors are kept in the folder `cache`."""

    def __init__(self, words: pl.DataFrame, cache: Path | None = None) -> None:
        terms = words["word"].unique().sort()
        self._rows = {term: row for row, term in enumerate(terms)}
        cells = words.select(term=pl.col("word").rank("dense") - 1, row="row").to_numpy()
        self._vectors = _decompose(cells) if cache is None else _cached(cells, cache)

    def vector(self, words: Iterable[str]) -> Vector:
        """The direction of the words' mean vector; zero if the text has none of them."""
        rows = [self._rows[word] for word in words if word in self._rows]
        return _unit(self._vectors[rows].sum(axis=0, dtype=np.float64))


def _decompose(cells: NDArray[np.integer[Any]]) -> Vector:
    """(terms, DIMENSIONS): the rows of UΣ for the tf-idf matrix, each of length 1."""
    from scipy.sparse import csr_array, diags_array
    from scipy.sparse.linalg import svds

    if not len(cells):
        return np.zeros((0, 1), np.float32)
    counts = csr_array((np.ones(len(cells), np.float32), (cells[:, 0], cells[:, 1])))
    idf = np.log((counts.shape[1] + 1) / np.diff(counts.indptr)).astype(np.float32)
    matrix = diags_array(idf) @ counts.log1p()
    with task("Building the LSA space"):
        if min(matrix.shape) > 2 * DIMENSIONS:
            start = np.random.default_rng(0).standard_normal(min(matrix.shape))
            axes = svds(matrix, DIMENSIONS, v0=start.astype(np.float32), tol=1e-4)[2]
        else:
            axes = np.linalg.svd(matrix.toarray(), full_matrices=False)[2][:DIMENSIONS]
    return _unit(matrix @ axes.T)


def _unit(vectors: Vector) -> Vector:
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    # What lies outside the kept dimensions is left with rounding noise, which has no direction.
    return np.where(lengths > 1e-4, vectors / np.maximum(lengths, 1e-4), 0)


def _cached(cells: NDArray[np.integer[Any]], folder: Path) -> Vector:
    path = folder / f"lsa-{hashlib.sha256(cells.tobytes()).hexdigest()[:32]}.npy"
    with suppress(OSError, ValueError, EOFError):
        return np.asarray(np.load(path))
    vectors = _decompose(cells)
    with suppress(OSError):  # a cache that cannot be written costs time, not results
        folder.mkdir(parents=True, exist_ok=True)
        for outdated in folder.glob("lsa-*.npy"):
            outdated.unlink()
        with replacing(path) as draft:
            np.save(draft, vectors)
    return vectors
