"""Tunes an encoder on paraphrases, as Wieting and Gimpel (2018) do.

For a pair (s, s'), let t be the megabatch's nearest sentence to s that is no paraphrase of it:

    loss = max(0, margin − cos(s, s') + cos(s, t))
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer.losses import TripletDistanceMetric, TripletLoss
from sentence_transformers.util import batch_to_device
from transformers import set_seed

from corpusal.embeddings.encoders import encode, load_encoder
from corpusal.embeddings.presets import ParaphraseTraining
from corpusal.embeddings.trainer import fit, workspace
from corpusal.errors import UsageError
from corpusal.runtime.files import replacing

Rows = NDArray[np.intp]


@dataclass(frozen=True)
class Paraphrases:
    texts: list[str]  # distinct
    pairs: Rows  # (pairs, 2), rows of `texts`
    meanings: Rows  # (texts,): equal for texts that a chain of pairs joins

    @classmethod
    def of(cls, first: Sequence[str], second: Sequence[str]) -> "Paraphrases":
        rows: dict[str, int] = {}
        flat = [
            rows.setdefault(text, len(rows))
            for pair in zip(first, second, strict=True)
            for text in pair
        ]
        pairs = np.array(flat, np.intp).reshape(-1, 2)
        links = coo_array((np.ones(len(pairs)), tuple(pairs.T)), shape=(len(rows), len(rows)))
        count, meanings = connected_components(links, directed=False)
        if count < 2:
            raise UsageError("Training needs at least two pairs that share no sentence.")
        return cls(list(rows), pairs, meanings)


def train_paraphrase(
    first: Sequence[str],
    second: Sequence[str],
    start: Path,
    output: Path,
    settings: ParaphraseTraining,
) -> None:
    """Tune the model in `start` on aligned paraphrases; save a sentence-transformers folder."""
    paraphrases = Paraphrases.of(first, second)
    with workspace(output, chain([settings, start], first, second)) as folder:
        set_seed(settings.seed)
        encoder = load_encoder(start, mean_pooled=False)
        objective = MarginObjective(encoder, paraphrases, settings)
        fit(
            objective,
            range(len(objective.batches)),
            lambda numbers: {"batch": numbers[0]},
            settings,
            folder,
            title="Training on paraphrases",
            batch_size=1,
        )
        with replacing(output) as draft:
            encoder.save(str(draft), create_model_card=False)


class MarginObjective(torch.nn.Module):
    """Gives the loss of a numbered batch, mining negatives whenever a new megabatch begins."""

    def __init__(
        self, encoder: SentenceTransformer, paraphrases: Paraphrases, settings: ParaphraseTraining
    ) -> None:
        super().__init__()
        self.loss = TripletLoss(encoder, TripletDistanceMetric.COSINE, settings.margin)
        self.paraphrases = paraphrases
        self.megabatch = settings.megabatch
        lengths = _token_counts(encoder, paraphrases.texts)
        self.batches = list(plan_batches(paraphrases.pairs, lengths, settings))
        self.negatives: dict[int, Rows] = {}

    def forward(self, batch: int) -> dict[str, torch.Tensor]:
        if batch not in self.negatives:
            self._mine(batch - batch % self.megabatch)
        encoder, texts = self.loss.model, self.paraphrases.texts
        columns = [
            batch_to_device(encoder.preprocess([texts[row] for row in rows]), encoder.device)
            for rows in (*self.batches[batch].T, self.negatives[batch])
        ]
        return {"loss": self.loss(columns, None)}

    def _mine(self, first: int) -> None:
        batches = self.batches[first : first + self.megabatch]
        encoder = self.loss.model
        # Autocast would cache copies of the weights that have no gradient, and then train on them.
        with torch.autocast(encoder.device.type, enabled=False):
            negatives = hardest_negatives(encoder, self.paraphrases, np.concatenate(batches))
        ends = np.cumsum([len(batch) for batch in batches])
        self.negatives = dict(enumerate(np.split(negatives, ends[:-1]), first))
        self.train()  # encoding turned dropout off


def plan_batches(pairs: Rows, lengths: Rows, settings: ParaphraseTraining) -> Iterator[Rows]:
    """Every epoch's batches, each (pairs, 2), of about `batch_tokens` tokens."""
    random = np.random.default_rng(settings.seed)
    for _ in range(settings.epochs):
        shuffled = random.permuted(random.permutation(pairs), axis=1)  # either side may be s
        for megabatch in _cut(shuffled, lengths, settings.batch_tokens * settings.megabatch):
            # Pairs of like length share a batch, so that little of it is padding.
            by_length = megabatch[np.argsort(lengths[megabatch].sum(axis=1), kind="stable")]
            batches = _cut(by_length, lengths, settings.batch_tokens)
            yield from (batches[number] for number in random.permutation(len(batches)))


def hardest_negatives(encoder: SentenceTransformer, paraphrases: Paraphrases, pairs: Rows) -> Rows:
    """For each pair, the sentence of `pairs` nearest to its first that means something else."""
    meanings = paraphrases.meanings
    rows = np.unique(pairs)
    if (meanings[rows] == meanings[rows[0]]).all():
        rows = np.union1d(rows, np.flatnonzero(meanings != meanings[rows[0]])[:1])
    vectors = encode(encoder, [paraphrases.texts[row] for row in rows])
    cosines = vectors[np.searchsorted(rows, pairs[:, 0])] @ vectors.T  # (pairs, rows)
    cosines[meanings[pairs[:, :1]] == meanings[rows]] = -np.inf
    nearest: Rows = rows[cosines.argmax(axis=1)]
    return nearest


def _cut(pairs: Rows, lengths: Rows, tokens: int) -> list[Rows]:
    sizes = lengths[pairs].sum(axis=1)
    part = (np.cumsum(sizes) - sizes) // tokens
    return np.split(pairs, np.flatnonzero(np.diff(part)) + 1)


def _token_counts(encoder: SentenceTransformer, texts: list[str]) -> Rows:
    counts = [
        encoder.preprocess(texts[start : start + 1024])["attention_mask"].sum(dim=1).numpy()
        for start in range(0, len(texts), 1024)
    ]
    return np.concatenate(counts)
