"""The S-score: buy what lies farthest from its nearest neighbour in L.

    score(x) = 1 − max cos(e(x), e(y)) over y in L

The paper's equation 11 prints the least cosine, but its text describes this.
"""

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from corpusal.embeddings import neighbours
from corpusal.embeddings.embedder import Embedder, Kind, require_libraries, vectors_file
from corpusal.embeddings.neighbours import Neighbours, find_neighbours, make_exact, measure_recall
from corpusal.runtime import progress
from corpusal.runtime.install import require
from corpusal.selection.basket import Basket
from corpusal.selection.candidates import Candidates, Context
from corpusal.selection.stored_vectors import choose_embedder, embed_lacking, locate, named_model
from corpusal.selection.strategy import MadeBy, Need, Scores, Strategy
from corpusal.store.embeddings import VectorStore
from corpusal.text.display import counted

_COLUMNS = ("sentence_id", "nearest_id", "cosine", "exact")


@dataclass(frozen=True)
class SimilarityScore(Strategy):
    needs = frozenset({Need.EMBEDDINGS})

    approximate: bool = False

    @abstractmethod
    def wanted_embedder(self) -> tuple[Kind, str | None]:
        """The kind of embedding, and the model if the user names one."""

    def embedder(self, context: Context) -> Embedder:
        return choose_embedder(context.database, *self.wanted_embedder())

    def check(self, context: Context) -> None:
        kind, model = self.wanted_embedder()
        model = named_model(context.database, kind, model)
        require("embed", self.name, ("faiss",))
        require_libraries(kind, model)
        if kind == "bow" and model is not None:
            vectors_file(locate(context.database, model))

    def basis(self, context: Context) -> Mapping[str, object]:
        # The key replaces the settings that led to it: a model signs alike wherever it lies.
        replaced = dict.fromkeys(("embedding", "model", "vectors"))
        return {"embedder": self.embedder(context).key, **replaced}

    def made_by(self, context: Context) -> MadeBy:
        return MadeBy(embedder=self.embedder(context).key)

    @property
    def is_greedy(self) -> bool:
        return self.approximate

    def score(self, candidates: Candidates) -> Scores:
        store, found = self.search(candidates)
        measure_recall(found, store.read)
        keep_search(store, candidates, found)
        if not len(found.owned) and self.name.startswith("ss-"):
            progress.note("Nothing is labeled yet, so all sentences tie. coreset can start cold.")
        if blank := int(found.blank.sum()):
            progress.note(
                f"No vector, and so a score of 0, for {counted(blank, 'sentence')}: the embedder"
                " knows none of the words."
            )
        return found.distances

    def fill(self, basket: Basket, candidates: Candidates, scores: Scores) -> None:
        if not self.approximate:
            super().fill(basket, candidates, scores)
            return
        # An approximate score is never too low. So searching exactly for the top of the list until
        # no guess is left above the picks gives the very batch that an exact search would.
        store, found = self.search(candidates)
        while len(wanted := np.flatnonzero(basket.wanted())):
            distances = found.distances
            ranked = wanted[np.argsort(-distances[wanted], kind="stable")]
            settled = np.logical_and.accumulate(found.exact[ranked])
            for position in ranked[settled].tolist():
                basket.offer(position, distances[position])
            guessed = ranked[~found.exact[ranked] & basket.wanted()[ranked]]
            make_exact(found, guessed[: 4 * neighbours.SEARCH_BLOCK], store.read)
        keep_search(store, candidates, found)

    def search(self, candidates: Candidates) -> tuple[VectorStore, Neighbours]:
        """Embed what is new, and bring the stored neighbours up to date with L."""
        context = candidates.context
        embedder = self.embedder(context)
        store = VectorStore(context.database, embedder.key)
        with context.reading():
            ids, owned = candidates.ids.astype(np.int64), candidates.owned_ids().astype(np.int64)
            lacking = store.lacking(np.concatenate([ids, owned]))
            latest = store.latest_search(context.experiment)
        if len(lacking):
            embed_lacking(context.database, embedder, lacking, context.cluster)
        known = None
        if latest:
            known_ids, nearest, cosines, exact = (latest[0][name].to_numpy() for name in _COLUMNS)
            known = Neighbours(known_ids, nearest, cosines, exact, latest[1])
        found = find_neighbours(ids, owned, store.read, known=known, approximate=self.approximate)
        return store, found


def keep_search(store: VectorStore, candidates: Candidates, found: Neighbours) -> None:
    table = pa.table([found.ids, found.nearest, found.cosines, found.exact], names=_COLUMNS)
    store.store_search(candidates.context.experiment, table, found.owned)


@dataclass(frozen=True)
class BagOfWordsScore(SimilarityScore):
    name = "ss-bow"
    summary = "S-score: farthest from labeled text, by the mean of fastText word vectors."

    vectors: str | None = None

    def wanted_embedder(self) -> tuple[Kind, str | None]:
        return "bow", self.vectors


@dataclass(frozen=True)
class ContextualScore(SimilarityScore):
    name = "ss-ce"
    summary = "S-score: farthest from labeled text, by a mean-pooled masked language model."

    model: str | None = None

    def wanted_embedder(self) -> tuple[Kind, str | None]:
        return "ce", self.model


@dataclass(frozen=True)
class ParaphrasticScore(SimilarityScore):
    name = "ss-pe"
    summary = "S-score: farthest from labeled text, by an encoder tuned on paraphrases."

    model: str | None = None

    def wanted_embedder(self) -> tuple[Kind, str | None]:
        return "pe", self.model
