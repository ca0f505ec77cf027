"""Estimates, in bytes, of the GPU memory that training and decoding take. It needs no torch.

They are counted from the tensors' shapes. Where one is too low, the batch is halved.
"""

from corpusal.engines.batching import Batcher, output_limit
from corpusal.engines.fairseq.settings import FairseqSettings

GPU_LOGITS = 2**27  # that the loss holds at once

_PROCESS = 2**30  # CUDA's context, and its libraries' workspaces
_DECODING_SHARE = 4  # a batch takes a quarter of the GPU, so that two workers fit easily
_MOST_LOGITS = 2**30  # in one tensor, which kernels can then index with 32 bits
_LOGIT = 10  # in half precision, in float32, and once more as a log-probability


def search_batcher(
    memory: int, layers: int, width: int, vocabulary: int, beam: int, number_size: int
) -> Batcher:
    """For a GPU of `memory` bytes, if every translation runs to its limit."""
    keys_values = 2 * layers * width * number_size  # of one token
    a_token = keys_values * (1 + 2 * beam)  # of the source, and two of each beam
    a_row = beam * (keys_values * output_limit(1) + vocabulary * _LOGIT)
    row_tokens = -(-a_row // a_token)
    most = _MOST_LOGITS // (beam * vocabulary) * row_tokens
    return Batcher(min(memory // _DECODING_SHARE // a_token, most), row_tokens)


def forcing_batcher(memory: int, width: int, vocabulary: int) -> Batcher:
    """For scoring given translations, which holds one layer's activations and all the logits."""
    a_token = 64 * width + vocabulary * _LOGIT
    return Batcher(min(memory // _DECODING_SHARE // a_token, _MOST_LOGITS // vocabulary))


def decoding_memory(memory: int, checkpoint: int) -> int:
    """For a worker with a model and its reverse, whose files have `checkpoint` bytes each."""
    return _PROCESS + 2 * checkpoint + memory // _DECODING_SHARE


def training_memory(settings: FairseqSettings) -> int:
    """For a new network, with an update's batches run as one."""
    width, ffn_width, layers = settings.width, settings.ffn_width, settings.layers
    weights = width * (settings.bpe_size + layers * (12 * width + 4 * ffn_width))
    # What an encoder and a decoder layer keep of one token for the backward pass, in float32.
    activations = 4 * layers * (32 * width + 4 * ffn_width)
    tokens = settings.batch_tokens * settings.batches_per_update
    logits = min(tokens * settings.bpe_size, GPU_LOGITS)
    # Each weight has a gradient, Adam's two moments, a copy in half precision, and fairseq's copy.
    return _PROCESS + 24 * weights + tokens * activations + logits * _LOGIT
