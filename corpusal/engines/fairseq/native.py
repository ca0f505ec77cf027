"""Decoding fairseq's network in torch: on a GPU, and where CTranslate2 cannot convert it."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from corpusal.engines.base import BatchScorer, Floats, Hypothesis
from corpusal.engines.batching import Batcher
from corpusal.engines.fairseq import batch_scores
from corpusal.engines.fairseq.corpus import Batch, Side
from corpusal.engines.fairseq.device import Device, open_device
from corpusal.engines.fairseq.memory import forcing_batcher, search_batcher
from corpusal.engines.fairseq.network import PAD, load_network
from corpusal.engines.fairseq.rows import Rows, lay_out
from corpusal.engines.fairseq.search import Beams, beam_search
from corpusal.engines.fairseq.settings import FairseqSettings
from corpusal.engines.fairseq.transformer import Transformer
from corpusal.engines.fairseq.translator import PieceTranslator
from corpusal.engines.uncertainty import N_BEST
from corpusal.errors import EngineError

Result = TypeVar("Result")
Ints = NDArray[np.int64]

_CPU_BATCH_TOKENS = 2000


@dataclass(frozen=True)
class _Searched:
    """One batch, on the device."""

    source: Rows
    memory: Tensor
    beams: Beams
    best: Rows


class FairseqTranslator(PieceTranslator, BatchScorer):
    def __init__(
        self,
        folder: Path,
        source: str,
        target: str,
        settings: FairseqSettings,
        device: Device | None = None,
    ) -> None:
        super().__init__(folder, source, target, settings)
        self._folder, self._device = folder, device or open_device(settings.half_precision)
        network = load_network(folder, source, target)
        self._dictionaries = network.task.source_dictionary, network.task.target_dictionary
        self._symbols = np.array(network.task.target_dictionary.symbols, object)
        model = network.model.eval().to(self._device.name, self._device.decoding)
        self._network = Transformer(model, self._device.decoding)
        if memory := self._device.memory:
            layers, width = network.args.decoder_layers, network.args.decoder_embed_dim
            words, beam = len(self._symbols), max(self._beam, N_BEST)
            number_size = self._device.decoding.itemsize
            self._searching = search_batcher(memory, layers, width, words, beam, number_size)
            self._scoring = forcing_batcher(memory, width, words)
        else:
            self._searching, self._scoring = Batcher(_CPU_BATCH_TOKENS), Batcher(_CPU_BATCH_TOKENS)

    def translate(
        self,
        sources: Sequence[str],
        *,
        n_best: int = 1,
        token_scores: bool = False,
        attention: bool = False,
    ) -> list[list[Hypothesis]]:
        def read(found: _Searched) -> list[list[Hypothesis]]:
            beams = found.beams
            columns = (each[:, :n_best].cpu().numpy() for each in vars(beams).values())
            results = [self._hypotheses(*row) for row in zip(*columns, strict=True)]
            if token_scores:
                scores = self._token_scores(found.source, found.memory, found.best).cpu().numpy()
                for result, row in zip(results, scores, strict=True):
                    result[0] = replace(result[0], token_scores=row[: result[0].length])
            if attention:
                weights = self._attention(found).cpu().numpy()
                words = (found.source.sentences.sum(1) - 1).tolist()
                for result, matrix, width in zip(results, weights, words, strict=True):
                    own = matrix[: result[0].length, :width].copy()
                    result[0] = replace(result[0], attention=own)
            return results

        return self._search(sources, max(self._beam, n_best), read)

    def uncertainties(
        self, sources: Sequence[str], names: Collection[str]
    ) -> tuple[list[str], dict[str, Floats]]:
        def read(found: _Searched) -> list[tuple[str, Floats]]:
            beams, source, best = found.beams, found.source.ids, found.best.ids
            scores = [batch_scores.least_confidence(beams)]
            scores.append(batch_scores.n_best_sequence_entropy(beams))
            if "cs" in names:
                scores.append(batch_scores.coverage_sampling(self._attention(found), source, best))
            texts = self._texts(best.cpu().numpy())
            return list(zip(texts, torch.stack(scores, 1).cpu().numpy(), strict=True))

        beam = max(self._beam, N_BEST) if "nse" in names else self._beam
        rows = self._search(sources, beam, read)
        columns = zip(("lc", "nse", "cs"), np.array([row[1] for row in rows]).T, strict=False)
        return [row[0] for row in rows], {name: each for name, each in columns if name in names}

    def force_score(self, sources: Sequence[str], targets: Sequence[str]) -> list[Floats]:
        def read(scores: Tensor, target: Tensor) -> list[Floats]:
            rows = zip(scores.cpu().numpy(), (target != PAD).sum(1).tolist(), strict=True)
            return [row[:length] for row, length in rows]

        return self._force(sources, targets, read)

    def round_trip_likelihoods(self, hypotheses: Sequence[str], sources: Sequence[str]) -> Floats:
        def read(scores: Tensor, target: Tensor) -> list[float]:
            return batch_scores.round_trip_likelihood(scores, target).tolist()

        return np.array(self._force(hypotheses, sources, read))

    @torch.no_grad()
    def _search(
        self, texts: Sequence[str], beam: int, read: Callable[[_Searched], Sequence[Result]]
    ) -> list[Result]:
        side = Side.of(self._sources(texts), self._dictionaries[0])
        limits = np.array([self._limit(length) for length in side.lengths.tolist()])

        def step(batch: Batch) -> Sequence[Result]:
            source = self._rows(side, batch)
            memory = self._network.encode(source)
            own_limits = self._device.upload(limits[batch])
            beams = beam_search(self._network, source, memory, own_limits, beam)
            longest = beams.lengths[:, 0].max().where(beams.log_probs[:, 0].isfinite().all(), 0)
            if not (width := int(longest)):
                raise EngineError(
                    f"The model {self._folder} gives scores that are not finite. Train it again,"
                    " with a lower learning_rate or with half_precision = false under [engine]."
                )
            return read(_Searched(source, memory, beams, Rows.one_each(beams.ids[:, 0, :width])))

        return self._searching.run(step, side.lengths.tolist())

    @torch.no_grad()
    def _force(
        self,
        sources: Sequence[str],
        targets: Sequence[str],
        read: Callable[[Tensor, Tensor], Sequence[Result]],
    ) -> list[Result]:
        given = Side.of(self._encode(sources, self._source), self._dictionaries[0])
        forced = Side.of(self._encode(targets, self._target), self._dictionaries[1])

        def step(batch: Batch) -> Sequence[Result]:
            source, target = self._rows(given, batch), self._rows(forced, batch)
            return read(
                self._token_scores(source, self._network.encode(source), target), target.ids
            )

        return self._scoring.run(step, np.maximum(given.lengths, forced.lengths).tolist())

    def _rows(self, side: Side, batch: Batch) -> Rows:
        return lay_out(side, [[sentence] for sentence in batch], self._device)[0]

    def _token_scores(self, source: Rows, memory: Tensor, target: Rows) -> Tensor:
        log_probs = self._network.log_probs(self._network.decode(source, memory, target))
        return log_probs.gather(2, target.ids[:, :, None])[:, :, 0].masked_fill(
            target.ids == PAD, 0
        )

    def _attention(self, found: _Searched) -> Tensor:
        """Of the best hypotheses: the last layer's mean over heads, by target and source token."""
        kept: list[Tensor] = []
        self._network.decode(found.source, found.memory, found.best, kept)
        return kept[0].mean(1)

    def _hypotheses(self, ids: Ints, log_probs: Floats, lengths: Ints) -> list[Hypothesis]:
        found = zip(self._texts(ids), log_probs.tolist(), lengths.tolist(), strict=True)
        return [Hypothesis(*each) for each in found if np.isfinite(each[1])]

    def _texts(self, ids: Ints) -> list[str]:
        rows = zip(self._symbols[ids].tolist(), (ids != PAD).sum(1).tolist(), strict=True)
        return [self.text(pieces[: length - 1]) for pieces, length in rows]
