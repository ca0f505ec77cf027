"""Sentences as rows of a tensor. Several may share a row, so that little of it is padding."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
import torch

from corpusal.engines.fairseq.corpus import Batch, Bitext, Side
from corpusal.engines.fairseq.device import Device
from corpusal.engines.fairseq.network import PAD


@dataclass(frozen=True)
class Rows:
    """Three tensors of rows × tokens, padded on the right."""

    ids: torch.Tensor
    positions: torch.Tensor  # within the token's sentence, from 0
    sentences: torch.Tensor  # which of its row's sentences the token is in, from 1; 0 is padding

    @classmethod
    def one_each(cls, ids: torch.Tensor) -> "Rows":
        """From padded ids that hold one sentence a row."""
        positions = torch.arange(ids.shape[1], device=ids.device).expand_as(ids)
        return cls(ids, positions, (ids != PAD).long())


def lay_out(side: Side, rows: Sequence[Batch], device: Device) -> tuple[Rows, torch.Tensor]:
    """Each row's sentences end to end, and the flat positions of all that is not padding."""
    counts = np.fromiter(map(len, rows), np.int64)
    chosen = np.fromiter(chain.from_iterable(rows), np.int64)
    lengths = side.starts[chosen + 1] - side.starts[chosen]
    first_sentences, first_tokens = counts.cumsum() - counts, lengths.cumsum() - lengths
    # From here on, one value for each token.
    token = np.arange(lengths.sum())
    sentence = np.arange(len(chosen)).repeat(lengths)
    row = np.arange(len(rows)).repeat(counts)[sentence]
    position = token - first_tokens[sentence]
    column = token - first_tokens[first_sentences][row]
    table = np.zeros((3, len(rows), column.max() + 1), np.int64)
    table[0] = PAD
    ids = side.ids[side.starts[chosen][sentence] + position]
    table[:, row, column] = ids, position, sentence - first_sentences[row] + 1
    return Rows(*device.upload(table)), device.upload(row * table.shape[2] + column)


def pack(pairs: Bitext, batch: Batch, width: int) -> list[Batch]:
    """Rows of `width` tokens, or of the longest pair's. Each takes the longest pairs that fit."""
    source, target = pairs.source.lengths[batch], pairs.target.lengths[batch]
    longer = np.maximum(source, target)
    order = np.argsort(longer, kind="stable")
    sizes = longer[order].tolist()
    left = np.column_stack([batch, source, target])[order].tolist()
    width, rows = max(width, sizes[-1]), []
    while left:
        row, source_used, target_used = [], 0, 0
        while fitting := bisect_right(sizes, width - max(source_used, target_used)):
            del sizes[fitting - 1]
            pair, source_length, target_length = left.pop(fitting - 1)
            row.append(pair)
            source_used += source_length
            target_used += target_length
        rows.append(row)
    return rows
