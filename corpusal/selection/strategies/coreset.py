"""The S-score made greedy, so that one batch does not buy a cluster of look-alikes."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from corpusal.embeddings.embedder import Kind, parse_kind
from corpusal.embeddings.kcentre import k_centre_greedy
from corpusal.embeddings.neighbours import make_exact
from corpusal.errors import UsageError
from corpusal.selection.basket import Basket
from corpusal.selection.candidates import Candidates
from corpusal.selection.strategies.similarity import SimilarityScore, keep_search
from corpusal.selection.strategy import Scores
from corpusal.validation import Count

_RIVALS_A_PICK = 4


@dataclass(frozen=True)
class Coreset(SimilarityScore):
    name = "coreset"
    summary = "Greedy: farthest from labeled text and from the batch so far (k-centre)."

    embedding: str | None = None  # bow, ce or pe; by default pe if a model is named, else bow
    vectors: str | None = None
    model: str | None = None
    farthest: Count = 100_000  # how many sentences compete, at least; their vectors are in memory

    def __post_init__(self) -> None:
        if self.model if self.kind == "bow" else self.vectors:
            raise UsageError("vectors goes with embedding=bow, and model with embedding=ce or pe.")

    @property
    def kind(self) -> Kind:
        return parse_kind(self.embedding or ("pe" if self.model else "bow"))

    @property
    def is_greedy(self) -> bool:
        return True

    def wanted_embedder(self) -> tuple[Kind, str | None]:
        return self.kind, self.vectors or self.model

    def fill(self, basket: Basket, candidates: Candidates, scores: Scores) -> None:
        store, found = self.search(candidates)
        rivals = self._shortlist(basket, found.distances, candidates.context.seed)
        if not found.exact[rivals].all():
            make_exact(found, rivals, store.read)
            keep_search(store, candidates, found)
        picks, distances = k_centre_greedy(
            store.read(found.ids[rivals]),
            found.distances[rivals],
            basket.costs[rivals],
            basket.remaining,
            basket.groups[rivals],
        )
        for position, distance in zip(rivals[picks], distances, strict=True):
            basket.offer(position, distance)

    def _shortlist(self, basket: Basket, scores: Scores, seed: int) -> NDArray[np.intp]:
        """The farthest candidates, in order of id. With L empty, all tie and it is a sample."""
        shuffled = np.random.default_rng(seed).permutation(np.flatnonzero(basket.wanted()))
        ranked = shuffled[np.argsort(-scores[shuffled], kind="stable")]
        firsts = np.zeros(len(ranked), np.bool_)  # only one of a group can be bought
        firsts[np.unique(basket.groups[ranked], return_index=True)[1]] = True
        spent = np.cumsum(basket.costs[ranked] * firsts, dtype=np.int64)
        bought = 1 + int(spent.searchsorted(basket.remaining))
        return np.sort(ranked[: max(self.farthest, _RIVALS_A_PICK * bought)])
