"""Settings for training an encoder: the paper's (section 4.2), and small ones for a CPU."""

import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, fields, replace
from typing import Any, TypeVar

from corpusal.errors import UsageError
from corpusal.validation import check_keys


@dataclass(frozen=True, kw_only=True)
class Training:
    epochs: int
    learning_rate: float
    warmup: int  # updates; a short run warms up over its first tenth instead
    accumulate: int = 1  # batches summed into one update: stands in for the paper's many GPUs
    seed: int = 1

    def __post_init__(self) -> None:
        for field in fields(self):
            value = getattr(self, field.name)
            whole = field.type is int
            may_be_zero = field.name in ("seed", "warmup")
            if (
                isinstance(value, bool)
                or not isinstance(value, int if whole else int | float)
                or not (0 < value < math.inf or (value == 0 and may_be_zero))
            ):
                raise UsageError(
                    f"{field.name} must be a {'whole ' * whole}number "
                    f"{'from' if may_be_zero else 'above'} 0, not {value!r}."
                )


@dataclass(frozen=True, kw_only=True)
class MaskedTraining(Training):
    layers: int
    width: int  # the feed-forward layers are four times as wide
    heads: int
    vocabulary: int  # BPE pieces
    batch_streams: int
    stream_tokens: int = 256

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.width % self.heads:
            raise UsageError(f"width ({self.width}) must be a multiple of heads ({self.heads}).")
        if self.stream_tokens < 8:
            raise UsageError(f"stream_tokens must be at least 8, not {self.stream_tokens}.")


@dataclass(frozen=True, kw_only=True)
class ParaphraseTraining(Training):
    batch_tokens: int  # of both sides of the pairs
    megabatch: int = 32  # batches that are searched together for the hardest negatives
    margin: float = 0.4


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

AnyTraining = TypeVar("AnyTraining", bound=Training)


def from_preset(
    presets: Mapping[str, AnyTraining], name: str, changes: Mapping[str, Any]
) -> AnyTraining:
    if name not in presets:
        raise UsageError(f"There is no preset {name!r}. Use {' or '.join(presets)}.")
    check_keys(changes, tuple(field.name for field in fields(presets[name])), "This training")
    return replace(presets[name], **{key: _number(value) for key, value in changes.items()})


def _number(value: Any) -> Any:
    """The command line gives text."""
    if isinstance(value, str):
        for kind in (int, float):
            with suppress(ValueError):
                return kind(value)
    return value
