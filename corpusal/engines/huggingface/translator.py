"""Beam search by transformers. Scores come from forced decoding, whatever the search settings."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import torch

from corpusal.engines.base import Floats, Hypothesis, Translator
from corpusal.engines.batching import Batcher, output_limit
from corpusal.engines.huggingface.network import Network, Source
from corpusal.engines.huggingface.settings import HuggingFaceSettings

# Tokens a batch: for the search, over all its beams; for scoring, which holds all their logits.
_ON_CPU, _ON_GPU = (2000, 512), (20_000, 2048)


@dataclass(frozen=True)
class _EndAt:
    """Forces the end token at each row's own limit, whatever else is in the batch."""

    lengths: torch.Tensor  # (batch × beam,)
    end: int

    def __call__(self, input_ids: torch.Tensor, scores: torch.Tensor) -> torch.Tensor:
        due = self.lengths <= input_ids.shape[1]
        scores[due] = -math.inf
        scores[due, self.end] = 0
        return scores


class TransformersTranslator(Translator):
    def __init__(self, network: Network, settings: HuggingFaceSettings) -> None:
        self._network, self._beam = network, settings.beam
        network.model.eval()
        on_gpu = network.device.type == "cuda"
        # T5 overflows in float16, and bfloat16 is too coarse to rank sentences by.
        if on_gpu and settings.half_precision and "t5" not in network.model.config.model_type:
            network.model.half()
        self._searching, self._scoring = map(Batcher, _ON_GPU if on_gpu else _ON_CPU)

    def texts(self, sources: Sequence[str]) -> list[str]:
        return [self._text(beam[0]) for beam in self._search(self._network.sources(sources), 1)]

    def translate(
        self,
        sources: Sequence[str],
        *,
        n_best: int = 1,
        token_scores: bool = False,
        attention: bool = False,
    ) -> list[list[Hypothesis]]:
        encoded = self._network.sources(sources)
        beams = self._search(encoded, n_best)
        best = self._force(encoded, [beam[0] for beam in beams], attention)
        results = [[each if token_scores else replace(each, token_scores=None)] for each in best]
        others = [(row, ids) for row, beam in enumerate(beams) for ids in beam[1:]]
        forced = self._force([encoded[row] for row, _ in others], [ids for _, ids in others])
        for (row, _), each in zip(others, forced, strict=True):
            results[row].append(replace(each, token_scores=None))
        return results

    def force_score(self, sources: Sequence[str], targets: Sequence[str]) -> list[Floats]:
        network = self._network
        cut = [[*row[:-1][: network.max_length], network.end] for row in network.targets(targets)]
        forced = self._force(network.sources(sources), cut)
        return [each.token_scores for each in forced if each.token_scores is not None]

    def too_long(self, sources: Sequence[str]) -> list[bool]:
        return [source.too_long for source in self._network.sources(sources)]

    def _text(self, ids: list[int]) -> str:
        return " ".join(self._network.tokenizer.decode(ids, skip_special_tokens=True).split(None))

    def _search(self, sources: list[Source], n_best: int) -> list[list[list[int]]]:
        """The n best of each source, as ids that end in the end token."""
        network = self._network
        lengths = [source.own.stop - source.own.start + 1 for source in sources]
        beam = max(self._beam, n_best)

        @torch.no_grad()
        def step(rows: list[int]) -> list[list[list[int]]]:
            limits = [min(output_limit(lengths[row]), network.longest_output) for row in rows]
            ends = torch.tensor(limits, device=network.device).repeat_interleave(beam)
            prompts = torch.tensor([network.prompt] * len(rows), device=network.device)
            found = network.model.generate(
                **network.encoder_input([sources[row] for row in rows]),
                decoder_input_ids=prompts,
                decoder_start_token_id=network.prompt[0],
                forced_bos_token_id=None,  # the prompt holds it
                forced_eos_token_id=None,
                num_beams=beam,
                num_return_sequences=n_best,
                max_new_tokens=max(limits) + 1,
                logits_processor=[_EndAt(ends + len(network.prompt), network.end)],
                do_sample=False,
                early_stopping=True,
                return_dict_in_generate=False,
            )
            whole = [[*ids, network.end] for ids in found[:, len(network.prompt) :].tolist()]
            ended = [ids[: ids.index(network.end) + 1] for ids in whole]
            return [ended[start : start + n_best] for start in range(0, len(ended), n_best)]

        return self._searching.run(step, [length * beam for length in lengths])

    def _force(
        self, sources: list[Source], targets: list[list[int]], attention: bool = False
    ) -> list[Hypothesis]:
        @torch.no_grad()
        def step(rows: list[int]) -> list[Hypothesis]:
            logits, labels, weights = self._network.force(
                [sources[row] for row in rows], [targets[row] for row in rows], attention
            )
            losses = torch.nn.functional.cross_entropy(
                logits.flatten(0, 1), labels.flatten(), reduction="none"
            )
            scores = -losses.view(labels.shape).cpu().numpy()
            found = []
            for place, row in enumerate(rows):
                length = len(targets[row])
                own = None if weights is None else weights[place, :length, sources[row].own]
                found.append(
                    Hypothesis(
                        self._text(targets[row]),
                        float(scores[place, :length].sum(dtype="float64")),
                        length,
                        scores[place, :length],
                        None if own is None else own.cpu().numpy().copy(),
                    )
                )
            return found

        lengths = [max(len(s.ids), len(t)) for s, t in zip(sources, targets, strict=True)]
        return self._scoring.run(step, lengths)
