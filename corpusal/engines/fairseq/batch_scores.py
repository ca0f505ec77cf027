"""The equations of `engines/uncertainty.py` for a whole batch, on the device."""

import torch
from torch import Tensor

from corpusal.engines.fairseq.network import EOS, PAD
from corpusal.engines.fairseq.search import Beams
from corpusal.engines.uncertainty import LEAST_COVERAGE, N_BEST


def least_confidence(beams: Beams) -> Tensor:
    return -beams.log_probs[:, 0].double() / beams.lengths[:, 0]


def n_best_sequence_entropy(beams: Beams) -> Tensor:
    entropy: Tensor = torch.special.entr(beams.log_probs[:, :N_BEST].double().softmax(1)).sum(1)
    return entropy


def coverage_sampling(attention: Tensor, source: Tensor, target: Tensor) -> Tensor:
    """`attention` is sentences × target × source; the other two are padded ids."""
    coverage = (attention * (target != PAD)[:, :, None]).sum(1).double()
    is_word = (source != PAD) & (source != EOS)
    return -(coverage.clamp(LEAST_COVERAGE, 1).log() * is_word).sum(1) / is_word.sum(1)


def round_trip_likelihood(token_scores: Tensor, target: Tensor) -> Tensor:
    """`token_scores` is 0 where `target`, the original source, is padding."""
    return -token_scores.double().sum(1) / (target != PAD).sum(1)
