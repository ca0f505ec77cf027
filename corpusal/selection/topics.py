"""What the pool holds, as topics. They are numbered by size, and change only with the text."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

from corpusal.runtime import progress
from corpusal.selection.bags import bags_of, matrix
from corpusal.selection.corpus_words import Arrays
from corpusal.selection.focus import Focus
from corpusal.selection.mixture import Mixture, fit_mixture, fitted_rows
from corpusal.text.idlists import IdLists

_MOST_TOPICS = 20
_SENTENCES_A_TOPIC = 100  # at the least, on average
_FITS, _ROUNDS = 2, 25
_TELLING_WORDS, _CENTRAL_WORDS, _EXAMPLES = 8, 40, 20
_TOO_COMMON = 0.05  # a word in this share of the other topics' sentences names no topic
_WORD = r"^\pL.{2}|^[\pL--\p{Latin}]"  # which leaves out the pieces of "don't" and "l'on"
_AT_A_TIME = 1_000_000  # sentences


@dataclass(frozen=True, eq=False)
class Topics:
    focus: Focus

    @property
    def of_sentences(self) -> NDArray[np.int16]:
        """By sentence id: its topic, from 1; 0 for a sentence that is neither pool nor labeled."""
        return self.focus.corpus.by_id(self._fitted["topics"], 0)

    def of_texts(self, texts: tuple[str, ...]) -> NDArray[np.int16]:
        tokens, spelling = self.focus.corpus.encode(texts)
        is_word = np.ones(len(spelling), np.bool_)
        log_words = np.zeros((len(is_word), len(self._fitted["log_sizes"])), np.float32)
        log_words[self._fitted["seen"]] = self._fitted["log_words"]
        return _assign(Mixture(log_words, self._fitted["log_sizes"]), bags_of(tokens, is_word))

    def words(self) -> dict[int, list[str]]:
        """By topic, its most telling words."""
        spelling = self.focus.corpus.vocabulary["text"]
        return {
            topic: spelling.gather(row[row >= 0]).to_list()
            for topic, row in enumerate(self._fitted["telling"], 1)
        }

    def typical(self) -> pl.DataFrame:
        """The `topic` and `id` of each topic's most typical sentences, best first."""
        return pl.DataFrame(self._fitted["typical"], ["topic", "id"], orient="row")

    @cached_property
    def _fitted(self) -> Arrays:
        return self.focus.corpus.cached("topics", self._fit)

    def _fit(self) -> Arrays:
        corpus = self.focus.corpus
        templates = self.focus.templates[corpus.ids]
        stands_alone = templates < 0
        stands_alone[np.unique(templates, return_index=True)[1]] = True
        rows = np.flatnonzero(corpus.is_pooled & stands_alone)
        rows = rows[fitted_rows(len(rows))] if len(rows) else np.arange(len(corpus.ids))
        count, words = (
            max(1, min(_MOST_TOPICS, len(rows) // _SENTENCES_A_TOPIC)),
            len(corpus.has_letter),
        )
        with progress.task("Finding topics"):
            fitted = corpus.tokens(rows)
            bags = bags_of(fitted, corpus.has_letter, least=3 if count > 1 else 1)
            fits = [
                fit_mixture(bags, words, count, rounds=_ROUNDS, seed=n, leave_out=True)
                for n in range(_FITS)
            ]
            mixture = max(
                fits, key=lambda fit: fit.log_likelihoods(bags).max(axis=1).sum(dtype=float)
            )
            sizes = np.bincount(_assign(mixture, bags) - 1, bags.lengths() + 1, count)
            order = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]
            mixture = Mixture(
                np.ascontiguousarray(mixture.log_words[:, order]), mixture.log_sizes[order]
            )
            parts = np.array_split(np.arange(len(corpus.ids)), 1 + len(corpus.ids) // _AT_A_TIME)
            every = (bags_of(corpus.tokens(part), corpus.has_letter) for part in parts)
            topics = np.concatenate([_assign(mixture, each) for each in every])

        own, lengths = _assign(mixture, bags), fitted.lengths()
        has = matrix(bags, words)
        is_in = own[:, None] == np.arange(1, len(order) + 1)
        is_word = corpus.vocabulary["text"].str.contains(_WORD).to_numpy()
        scores = _telling(has.T @ is_in.astype(np.float32), is_in.sum(axis=0)) * is_word[:, None]
        best = np.argsort(-scores, axis=0, kind="stable")[:_CENTRAL_WORDS]  # (words, topics)
        best_scores, central = np.take_along_axis(scores, best, axis=0), np.zeros_like(scores)
        np.put_along_axis(central, best, np.sqrt(best_scores), axis=0)
        nearness = (has @ central)[is_in] / np.sqrt(lengths + 10)
        typical = (
            pl.DataFrame({"topic": own, "id": corpus.ids[rows], "fit": nearness})
            .sort(pl.Series((lengths < 6) | (lengths > 30)), -pl.col("fit"), "id")
            .filter(pl.int_range(pl.len()).over("topic") < _EXAMPLES)
        )
        seen = np.unique(bags.ids)
        return {
            "topics": topics,
            "telling": np.where(best_scores > 0, best, -1)[:_TELLING_WORDS].T,
            "typical": typical.select("topic", "id").to_numpy(),
            "seen": seen,
            "log_words": mixture.log_words[seen],
            "log_sizes": mixture.log_sizes,
        }


def _assign(mixture: Mixture, bags: IdLists) -> NDArray[np.int16]:
    """Each sentence's likeliest topic, from 1."""
    return np.asarray(mixture.log_likelihoods(bags).argmax(axis=1) + 1, np.int16)


def _telling(counts: NDArray[np.float32], sentences: NDArray[np.int64]) -> NDArray[np.float32]:
    """(words, topics), as `counts`: high for a word that is frequent in a topic and typical."""
    overall, sizes = counts.sum(axis=1, keepdims=True), counts.sum(axis=0)
    share = (sizes + 1) / (sizes.sum() + 1)
    lift = (counts + 5 * share) / (overall + 5) / share
    is_common = overall - counts > _TOO_COMMON * (sentences.sum() - sentences) + 1
    scores = counts * np.log(np.maximum(lift, 1.001)) ** 2
    return np.asarray(np.where(is_common, scores / 100, scores), np.float32)
