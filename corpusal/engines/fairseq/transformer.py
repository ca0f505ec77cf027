"""A fairseq Transformer's own parameters, run by plain torch calls that never wait for a GPU.

fairseq's `forward` reads values back from the device, and takes one sentence a row. This covers
every shape that `network.read_checkpoint` accepts. Shapes: R rows, S source and T target tokens,
K beams, H heads, C the width.
"""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from corpusal.engines.fairseq.network import EOS, PAD
from corpusal.engines.fairseq.rows import Rows

_FIRST_POSITION = PAD + 1  # in fairseq's tables
_CACHE_STEPS = 8  # by which the cache of a search grows

Attend = Callable[[Tensor], Tensor]


class Transformer:
    def __init__(self, model: Any, products: torch.dtype) -> None:
        """`model` is on its device. `products` is its type, or the one that autocast is given."""
        self.encoder, self.decoder, self.products = model.encoder, model.decoder, products
        self._positions = {half: _position_table(half) for half in (self.encoder, self.decoder)}

    @property
    def vocabulary(self) -> Tensor:
        """The output embeddings, which turn features into logits."""
        weight: Tensor = self.decoder.output_projection.weight
        return weight

    def encode(self, source: Rows) -> Tensor:
        """R × S × C."""
        x = self.embed(self.encoder, source.ids, source.positions)
        bias = self.bias(_sees(source.sentences, source.sentences))
        for layer in self.encoder.layers:
            own = partial(_attend_to_self, layer.self_attn, bias)
            x = _feed_forward(layer, _residual(layer, layer.self_attn_layer_norm, x, own))
        return _optional(self.encoder.layer_norm, x)

    def decode(
        self, source: Rows, memory: Tensor, target: Rows, attention: list[Tensor] | None = None
    ) -> Tensor:
        """The features that predict each target token: R × T × C.

        The last layer's attention to the source, R × H × T × S, is appended to `attention`.
        """
        previous = target.ids.roll(1, 1).masked_fill(target.positions == 0, EOS)
        own_bias = self.bias(_sees(target.sentences, target.sentences).tril())
        source_bias = self.bias(_sees(target.sentences, source.sentences))
        x = self.embed(self.decoder, previous, target.positions)
        for layer in self.decoder.layers:
            kept = attention if layer is self.decoder.layers[-1] else None
            keys_values = _source_keys_values(layer.encoder_attn, memory)
            own = partial(_attend_to_self, layer.self_attn, own_bias)
            cross = partial(_attend_to_source, layer.encoder_attn, keys_values, source_bias, kept)
            x = _decoder_layer(layer, x, own, cross)
        return self.features(x)

    def embed(self, half: Any, ids: Tensor, positions: Tensor) -> Tensor:
        x = half.embed_tokens(ids) * half.embed_scale
        x = _optional(getattr(half, "project_in_dim", None), x)
        if (table := self._positions[half]) is not None:
            x = x + functional.embedding(positions + _FIRST_POSITION, table)
        dropped: Tensor = half.dropout_module(_optional(half.layernorm_embedding, x))
        return dropped

    def features(self, x: Tensor) -> Tensor:
        return _optional(self.decoder.project_out_dim, _optional(self.decoder.layer_norm, x))

    def log_probs(self, features: Tensor) -> Tensor:
        return functional.linear(features, self.vocabulary).log_softmax(-1, dtype=torch.float32)

    def bias(self, sees: Tensor) -> Tensor:
        """What attention adds to its logits: 0 where a query sees a key, else −∞."""
        return torch.full_like(sees, -math.inf, dtype=self.products).masked_fill_(sees, 0)[:, None]


class BeamDecoder:
    """The decoder, one step at a time. A sentence's K beams are K queries of one row.

    So they share one copy of the source's keys. Their own keys are never reordered either: those
    of all steps stay in the row, and each beam's bias hides all but its ancestors.
    """

    def __init__(self, network: Transformer, source: Rows, memory: Tensor, beam: int) -> None:
        self._network, self._layers, self._step = network, list(network.decoder.layers), 0
        self._source = [_source_keys_values(layer.encoder_attn, memory) for layer in self._layers]
        self._source_bias = network.bias(source.sentences[:, None] != 0)
        self._projections = [_self_projection(layer.self_attn) for layer in self._layers]
        heads = self._layers[0].self_attn
        empty = memory.new_empty(2, len(memory), heads.num_heads, 0, heads.head_dim)
        self._cache = [empty] * len(self._layers)  # keys and values: 2 × R × H × (steps · K) × C/H
        self._itself = network.bias(torch.eye(beam, dtype=torch.bool, device=memory.device)[None])
        self._bias = self._itself.new_empty(len(memory), 1, beam, 0)  # R × 1 × K × (steps · K)

    def log_probs(self, tokens: Tensor) -> Tensor:
        """From each beam's last token, R × K, those of its next: R × K × the vocabulary."""
        self._bias = torch.cat([self._bias, self._itself.expand(len(tokens), -1, -1, -1)], -1)
        x = self._network.embed(self._network.decoder, tokens, tokens.new_full((1,), self._step))
        for number, (layer, source) in enumerate(zip(self._layers, self._source, strict=True)):
            cross = partial(_attend_to_source, layer.encoder_attn, source, self._source_bias, None)
            x = _decoder_layer(layer, x, partial(self._attend_to_ancestors, number), cross)
        self._step += 1
        return self._network.log_probs(self._network.features(x))

    def follow(self, parents: Tensor) -> None:
        """Beam k of row r now goes on from beam `parents[r, k]`."""
        self._bias = self._bias.gather(2, parents[:, None, :, None].expand_as(self._bias))

    def keep(self, rows: Tensor) -> None:
        self._bias, self._source_bias = self._bias[rows], self._source_bias[rows]
        for number in range(len(self._layers)):
            self._source[number] = self._source[number][:, rows]
            self._cache[number] = self._cache[number][:, rows]

    def _attend_to_ancestors(self, number: int, x: Tensor) -> Tensor:
        module, beam, end = self._layers[number].self_attn, x.shape[1], self._bias.shape[-1]
        projected = _heads(module, self._projections[number](x))
        if self._cache[number].shape[3] < end:
            room = (0, 0, 0, _CACHE_STEPS * beam)
            self._cache[number] = functional.pad(self._cache[number], room)
        cache = self._cache[number][..., :end, :]
        cache[..., end - beam :, :] = projected[1:]
        return _attend(module, projected[0], cache[0], cache[1], self._bias)


def _position_table(half: Any) -> Tensor | None:
    module = half.embed_positions
    if module is None:
        return None
    is_learned = isinstance(module, torch.nn.Embedding)
    table: Tensor = module.weight if is_learned else module.weights.to(half.embed_tokens.weight)
    return table


def _optional(module: Attend | None, x: Tensor) -> Tensor:
    return x if module is None else module(x)


def _sees(queries: Tensor, keys: Tensor) -> Tensor:
    """A token sees its own sentence. Padding sees all, as a softmax over nothing is NaN."""
    return (queries[:, :, None] == keys[:, None]) | (queries == 0)[:, :, None]


def _decoder_layer(layer: Any, x: Tensor, own: Attend, cross: Attend) -> Tensor:
    x = _residual(layer, layer.self_attn_layer_norm, x, own)
    return _feed_forward(layer, _residual(layer, layer.encoder_attn_layer_norm, x, cross))


def _residual(layer: Any, norm: Attend, x: Tensor, block: Attend) -> Tensor:
    dropout: Attend = layer.dropout_module
    if layer.normalize_before:
        return x + dropout(block(norm(x)))
    return norm(x + dropout(block(x)))


def _feed_forward(layer: Any, x: Tensor) -> Tensor:
    def block(y: Tensor) -> Any:
        return layer.fc2(layer.activation_dropout_module(layer.activation_fn(layer.fc1(y))))

    return _residual(layer, layer.final_layer_norm, x, block)


def _joined(linears: Sequence[Any]) -> Attend:
    """Several linear layers on one input, as one matrix product."""
    weight = torch.cat([each.weight for each in linears])
    return partial(functional.linear, weight=weight, bias=torch.cat([e.bias for e in linears]))


def _self_projection(module: Any) -> Attend:
    return _joined([module.q_proj, module.k_proj, module.v_proj])


def _heads(module: Any, x: Tensor) -> Tensor:
    """R × T × (N · C) to N × R × H × T × C/H."""
    return x.view(*x.shape[:2], -1, module.num_heads, module.head_dim).permute(2, 0, 3, 1, 4)


def _source_keys_values(module: Any, memory: Tensor) -> Tensor:
    return _heads(module, _joined([module.k_proj, module.v_proj])(memory))


def _attend_to_self(module: Any, bias: Tensor, x: Tensor) -> Tensor:
    queries, keys, values = _heads(module, _self_projection(module)(x))
    return _attend(module, queries, keys, values, bias)


def _attend_to_source(
    module: Any, keys_values: Tensor, bias: Tensor, kept: list[Tensor] | None, x: Tensor
) -> Tensor:
    keys, values = keys_values
    return _attend(module, _heads(module, module.q_proj(x)).squeeze(0), keys, values, bias, kept)


def _attend(
    module: Any,
    queries: Tensor,
    keys: Tensor,
    values: Tensor,
    bias: Tensor,
    kept: list[Tensor] | None = None,
) -> Tensor:
    # torch's fused attention gives no weights, and on a CPU it is slow in half precision.
    if kept is None and not (queries.is_cpu and queries.dtype != torch.float32):
        dropout = module.dropout_module.p if module.training else 0.0
        mixed = functional.scaled_dot_product_attention(queries, keys, values, bias, dropout)
    else:
        logits = (queries * module.scaling) @ keys.mT + bias
        weights = logits.softmax(-1, dtype=torch.float32)
        if kept is not None:
            kept.append(weights)
        mixed = module.dropout_module(weights.to(values.dtype)) @ values
    projected: Tensor = module.out_proj(mixed.transpose(1, 2).flatten(2))
    return projected
