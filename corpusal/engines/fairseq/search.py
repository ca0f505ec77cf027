"""fairseq's beam search, for a whole batch at once and with few waits for the device.

Of a step's K best continuations, those that are the end token finish. The K best that are not go
on. A sentence is done when K have finished. Shapes: R sentences, K beams, T steps.
"""

import math
from dataclasses import dataclass

import torch
from torch import Tensor

from corpusal.engines.fairseq.network import EOS, PAD
from corpusal.engines.fairseq.rows import Rows
from corpusal.engines.fairseq.transformer import BeamDecoder, Transformer

# Looking for sentences that are done waits for the device. So it happens only after this many
# steps, or after this share of the steps so far.
_FEWEST_STEPS, _SHARE_OF_STEPS = 3, 1 / 6


@dataclass(frozen=True)
class Beams:
    """Each sentence's finished hypotheses, by falling log-probability a token."""

    ids: Tensor  # R × K × T, with the end token, and then padding
    log_probs: Tensor  # R × K; −∞ where fewer than K finished
    lengths: Tensor  # R × K, with the end token


def beam_search(
    network: Transformer, source: Rows, memory: Tensor, limits: Tensor, beam: int
) -> Beams:
    """`limits` has the most tokens of each sentence's translation, its end token aside."""
    decoder = BeamDecoder(network, source, memory, beam)
    steps, size = int(limits.max()) + 1, len(limits)
    finished = _Finished(limits, beam, steps)
    rows = torch.arange(size, device=limits.device)  # those that are not done
    counts = torch.zeros_like(rows)  # of their finished hypotheses
    ids = rows.new_full((size, beam, steps), PAD)
    last = rows.new_full((size, beam), EOS)
    scores = torch.zeros_like(last, dtype=torch.float32)
    scores[:, 1:].fill_(-math.inf)  # at first, the beams are all the same
    next_look = _FEWEST_STEPS
    for step in range(steps):
        endings, scores, parents, last = _continue(decoder.log_probs(last), scores, limits == step)
        ids[:, :, step].fill_(EOS)
        counts = finished.add(rows, counts, ids, endings, scores)
        ids = ids.gather(1, parents[:, :, None].expand_as(ids))
        ids[:, :, step] = last
        decoder.follow(parents)
        if step == next_look:
            next_look += max(_FEWEST_STEPS, int(step * _SHARE_OF_STEPS))
            left = ((counts < beam) & (limits > step)).nonzero()[:, 0]
            if not len(left):
                break
            if len(left) < len(rows):
                decoder.keep(left)
                state = rows, counts, limits, ids, last, scores
                rows, counts, limits, ids, last, scores = (each[left] for each in state)
    return finished.ranked()


def _continue(
    log_probs: Tensor, scores: Tensor, must_end: Tensor
) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """Each beam's score if it ends here; and the K best that go on: score, parent and token."""
    beam = scores.shape[1]
    endings = scores + log_probs[:, :, EOS]
    log_probs[:, :, PAD : EOS + 1].fill_(-math.inf)
    gains, tokens = log_probs.topk(min(beam, log_probs.shape[2]), sorted=False)
    totals = (scores[:, :, None] + gains).flatten(1).masked_fill_(must_end[:, None], -math.inf)
    scores, chosen = totals.topk(beam)
    return endings, scores, chosen // gains.shape[2], tokens.flatten(1).gather(1, chosen)


class _Finished:
    """K places for each sentence's hypotheses, and one more that takes whatever is not kept."""

    def __init__(self, like: Tensor, beam: int, steps: int) -> None:
        self._beam = beam
        self._ids = like.new_full((len(like) * (beam + 1), steps), PAD)
        self._scores = like.new_full((len(self._ids),), -math.inf, dtype=torch.float32)

    def add(
        self, rows: Tensor, counts: Tensor, ids: Tensor, endings: Tensor, going_on: Tensor
    ) -> Tensor:
        """Keep the endings that are among the step's K best, best first. Gives the new counts."""
        beam = self._beam
        scores, chosen = torch.cat([endings, going_on], 1).topk(beam)
        ends = (chosen < beam) & (scores > -math.inf)
        totals = counts[:, None] + ends.cumsum(1)
        places = (totals - 1).masked_fill_(~ends, beam).clamp_(max=beam)
        places = places.add_(rows[:, None], alpha=beam + 1).flatten()
        ended = ids.gather(1, chosen.clamp(max=beam - 1)[:, :, None].expand_as(ids))
        self._ids.index_copy_(0, places, ended.flatten(0, 1))
        self._scores.index_copy_(0, places, scores.flatten())
        return totals[:, -1]

    def ranked(self) -> Beams:
        ids = self._ids.view(-1, self._beam + 1, self._ids.shape[1])[:, :-1]
        scores = self._scores.view(ids.shape[0], -1)[:, :-1]
        lengths = (ids != PAD).sum(2).clamp_(min=1)
        order = (scores / lengths).argsort(dim=1, descending=True, stable=True)
        ids = ids.gather(1, order[:, :, None].expand_as(ids))
        return Beams(ids, scores.gather(1, order), lengths.gather(1, order))
