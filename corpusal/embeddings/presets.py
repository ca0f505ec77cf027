"""Settings for training an encoder: the paper's (section 4.2), and small ones for a CPU."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any, TypeVar

from annotated_types import Ge

from corpusal.errors import UsageError
from corpusal.validation import Count, Natural, Positive, validated


@dataclass(frozen=True, kw_only=True)
class EncoderTraining:
    epochs: Count
    learning_rate: Positive
    warmup: Natural  # updates; a short run warms up over its first tenth instead
    accumulate: Count = 1  # batches summed into one update: stands in for the paper's many GPUs
    seed: Natural = 1


@dataclass(frozen=True, kw_only=True)
class MaskedTraining(EncoderTraining):
    layers: Count
    width: Count  # the feed-forward layers are four times as wide
    heads: Count
    vocabulary: Count  # BPE pieces
    batch_streams: Count
    stream_tokens: Annotated[int, Ge(8)] = 256

    def __post_init__(self) -> None:
        if self.width % self.heads:
            raise UsageError(f"width ({self.width}) must be a multiple of heads ({self.heads}).")


@dataclass(frozen=True, kw_only=True)
class ParaphraseTraining(EncoderTraining):
    batch_tokens: Count  # of both sides of the pairs
    megabatch: Count = 32  # batches that are searched together for the hardest negatives
    margin: Positive = 0.4


MASKED_PRESETS = {
    "small": MaskedTraining(
        layers=2,
        width=128,
        heads=4,
        vocabulary=4000,
        batch_streams=4,
        epochs=5,
        learning_rate=0.001,
        warmup=200,
    ),
    "paper": MaskedTraining(
        layers=6,
        width=1024,
        heads=16,
        vocabulary=32000,
        batch_streams=32,
        accumulate=256,  # 64 GPUs of 128 streams
        epochs=30,
        learning_rate=0.0003,
        warmup=4000,
    ),
}

PARAPHRASE_PRESETS = {
    "small": ParaphraseTraining(batch_tokens=400, epochs=1, learning_rate=0.00005, warmup=100),
    "paper": ParaphraseTraining(
        batch_tokens=3500, accumulate=8, epochs=5, learning_rate=0.0005, warmup=4000
    ),
}

AnyTraining = TypeVar("AnyTraining", bound=EncoderTraining)


def from_preset(
    presets: Mapping[str, AnyTraining], name: str, changes: Mapping[str, Any]
) -> AnyTraining:
    if name not in presets:
        raise UsageError(f"There is no preset {name!r}. Use {' or '.join(presets)}.")
    return validated(presets[name], changes, "This training")
