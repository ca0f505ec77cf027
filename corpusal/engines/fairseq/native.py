"""Decoding by fairseq itself: on a GPU, and for networks that CTranslate2 cannot convert."""

from pathlib import Path
from typing import Any

import torch

from corpusal.engines.base import Floats, Hypothesis
from corpusal.engines.fairseq.compat import fairseq
from corpusal.engines.fairseq.network import collate, load_network, to_ids
from corpusal.engines.fairseq.settings import FairseqSettings
from corpusal.engines.fairseq.translator import Pieces, PieceTranslator, Search
from corpusal.runtime.worker import allowance

_CPU_BATCH_TOKENS, _GPU_BATCH_TOKENS = 2000, 16_000


class FairseqTranslator(PieceTranslator):
    def __init__(self, folder: Path, source: str, target: str, settings: FairseqSettings) -> None:
        self._on_gpu = torch.cuda.is_available()
        batch_tokens = _GPU_BATCH_TOKENS if self._on_gpu else _CPU_BATCH_TOKENS
        super().__init__(folder, source, target, settings, batch_tokens)
        torch.set_num_threads(allowance().threads)
        network = load_network(folder, source, target)
        self._task, self._model = network.task, network.model.eval()
        if self._on_gpu:
            self._model = (self._model.half() if settings.half_precision else self._model).cuda()

    @torch.no_grad()
    def search(self, sources: list[Pieces], search: Search) -> list[list[Hypothesis]]:
        generator = fairseq.sequence_generator.SequenceGenerator(
            [self._model],
            self._task.target_dictionary,
            beam_size=search.beam,
            max_len_b=search.limit,
            min_len=0,
        )
        found = generator.generate([self._model], self._sample(sources))
        return [
            [
                self._hypothesis(each, len(source), search if place == 0 else None)
                for place, each in enumerate(beam[: search.n_best])
            ]
            for source, beam in zip(sources, found, strict=True)
        ]

    @torch.no_grad()
    def score(self, sources: list[Pieces], targets: list[Pieces]) -> list[Floats]:
        sample = self._sample(sources, targets)
        output = self._model(**sample["net_input"])
        log_probs = self._model.get_normalized_probs(output, log_probs=True)  # B × T × V
        scores = log_probs.gather(2, sample["target"][..., None])[..., 0].cpu().numpy()
        return [row[: len(target) + 1] for row, target in zip(scores, targets, strict=True)]

    def _hypothesis(self, found: Any, source_length: int, details: Search | None) -> Hypothesis:
        length = len(found["tokens"])
        # fairseq's score is the mean over the tokens.
        log_prob = float(found["score"]) * length
        symbols = self._task.target_dictionary.symbols
        text = self.text([symbols[n] for n in found["tokens"][:-1].tolist()])
        token_scores = attention = None
        if details and details.token_scores:
            token_scores = found["positional_scores"].float().cpu().numpy()
        if details and details.attention:
            # The last layer's mean over heads, as (padding + source + end token) × target.
            attention = found["attention"][-source_length - 1 : -1].T.float().cpu().numpy().copy()
        return Hypothesis(text, log_prob, length, token_scores, attention)

    def _sample(self, sources: list[Pieces], targets: list[Pieces] | None = None) -> Any:
        def rows(dictionary: Any, side: list[Pieces]) -> list[torch.Tensor]:
            return [torch.tensor(to_ids(dictionary, pieces)) for pieces in side]

        forced = None if targets is None else rows(self._task.target_dictionary, targets)
        sample = collate(rows(self._task.source_dictionary, sources), forced)
        return fairseq.utils.move_to_cuda(sample) if self._on_gpu else sample
