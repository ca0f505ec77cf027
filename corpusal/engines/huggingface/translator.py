"""Translating with a transformers model. Scores are the model's own log-probabilities."""

from collections.abc import Sequence
from dataclasses import replace

import torch

from corpusal.engines.base import Floats, Hypothesis, Translator
from corpusal.engines.batching import Batcher
from corpusal.engines.huggingface.beam_search import beam_search
from corpusal.engines.huggingface.network import IGNORED, Network, Source
from corpusal.runtime.progress import note
from corpusal.text.display import counted

# Tokens a batch: for the search, over all its beams; for scoring, which holds all their logits.
_ON_CPU, _ON_GPU = (4000, 1000), (20_000, 2048)


def _multiply_by_onednn(model: torch.nn.Module) -> None:
    """torch's default for float32 is MKL, which runs at half this speed on AMD processors."""
    for layer in model.modules():
        if type(layer) is torch.nn.Linear:
            layer.register_forward_pre_hook(lambda _, given: given[0].to_mkldnn())
            layer.register_forward_hook(lambda _, given, output: output.to_dense())


class TransformersTranslator(Translator):
    def __init__(self, network: Network, beam: int) -> None:
        self._network, self._beam = network, beam
        network.model.eval()
        on_gpu = network.device.type == "cuda"
        if not on_gpu and torch.backends.mkldnn.is_available():  # type: ignore[no-untyped-call]
            _multiply_by_onednn(network.model)
        self._searching, self._scoring = map(Batcher, _ON_GPU if on_gpu else _ON_CPU)

    def texts(self, sources: Sequence[str]) -> list[str]:
        encoded = self._network.sources(sources)
        if self._beam == 1:
            found = self._greedy(encoded)
            if cut := sum(best.length > x.limit for best, x in zip(found, encoded, strict=True)):
                note(f"Cut off, for running on too long: {counted(cut, 'translation')}.")
            return [best.text for best in found]
        return [self._text(beam[0]) for beam in self._search(encoded, 1)]

    def translate(
        self,
        sources: Sequence[str],
        *,
        n_best: int = 1,
        token_scores: bool = False,
        attention: bool = False,
    ) -> list[list[Hypothesis]]:
        encoded = self._network.sources(sources)
        if self._beam == n_best == 1 and not attention:
            beams, best = [], self._greedy(encoded)
        else:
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

    def _hypothesis(self, ids: list[int], scores: Floats) -> Hypothesis:
        return Hypothesis(self._text(ids), float(scores.sum(dtype="float64")), len(ids), scores)

    def _greedy(self, sources: list[Source]) -> list[Hypothesis]:
        """A finished row leaves its batch, where `generate` would carry it until all have ended."""
        network = self._network
        stops = torch.tensor(network.stops, device=network.device)

        @torch.no_grad()
        def step(rows: list[int]) -> list[Hypothesis]:
            batch = [sources[row] for row in rows]
            limits = torch.tensor([source.limit for source in batch], device=network.device)
            going = torch.arange(len(batch), device=network.device)
            ids = going.new_full((len(batch), int(limits.max()) + 1), IGNORED)
            scores = torch.zeros(ids.shape, device=network.device)
            steps = network.steps(batch)
            log_probs = next(steps)
            for position in range(ids.shape[1]):
                chosen = log_probs.argmax(-1).where(limits[going] > position, network.end)
                ids[going, position] = chosen
                scores[going, position] = log_probs.gather(1, chosen[:, None])[:, 0]
                left = torch.isin(chosen, stops, invert=True).nonzero()[:, 0]
                if not len(left):
                    break
                log_probs = steps.send((chosen[left], left if len(left) < len(going) else None))
                going = going[left]
            return [
                self._hypothesis(own[own != IGNORED].tolist(), each[own != IGNORED].numpy())
                for own, each in zip(ids.cpu(), scores.cpu(), strict=True)
            ]

        return self._searching.run(step, [len(source.ids) for source in sources])

    def _search(self, sources: list[Source], n_best: int) -> list[list[list[int]]]:
        """The n best of each source, as ids that end in the end token."""
        network, beam = self._network, max(self._beam, n_best)

        def step(rows: list[int]) -> list[list[list[int]]]:
            found = beam_search(network, [sources[row] for row in rows], beam)
            return [each[:n_best] for each in found]

        return self._searching.run(step, [len(source.ids) * beam for source in sources])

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
            scores, is_own = -losses.view(labels.shape).cpu().numpy(), labels.cpu() != IGNORED
            found = []
            for place, row in enumerate(rows):
                each = self._hypothesis(targets[row], scores[place][is_own[place].numpy()])
                if weights is not None:
                    own = weights[place, : each.length, sources[row].own]
                    each = replace(each, attention=own.cpu().numpy().copy())
                found.append(each)
            return found

        return self._scoring.run(step, list(map(self._network.length, sources, targets)))
