"""The `[engine]` table of the fairseq engine."""

from dataclasses import dataclass
from typing import Annotated, Literal

from annotated_types import Ge, Interval

from corpusal.errors import UsageError
from corpusal.validation import Count, Natural, Positive

# Settings that a user's checkpoint decides for itself.
ARCHITECTURE = ("bpe_size", "layers", "width", "ffn_width", "heads", "pre_norm")


@dataclass(frozen=True)
class FairseqSettings:
    """The defaults are the preset `tiny`. A limit of 0 is no limit."""

    preset: Literal["tiny", "small", "paper", "fine-tune"] = "tiny"

    bpe_size: Annotated[int, Ge(300)] = 4000
    layers: Count = 2  # of the encoder, and of the decoder
    width: Annotated[int, Ge(4)] = 128
    ffn_width: Count = 256
    heads: Count = 4
    pre_norm: bool = True

    dropout: Annotated[float, Interval(ge=0, lt=1)] = 0.1
    label_smoothing: Annotated[float, Interval(ge=0, lt=1)] = 0.1
    learning_rate: Positive = 0.005  # the peak, before inverse square root decay
    warmup_updates: Count = 200
    batch_tokens: Annotated[int, Ge(16)] = 1500
    batches_per_update: Count = 1  # shared out over the GPUs
    max_updates: Natural = 2000
    max_epochs: Natural = 150
    validate_every: Natural = 100  # updates; 0 is once an epoch
    patience: Natural = 5  # validations without a better dev loss
    average: Count = 5  # best checkpoints
    max_length: Annotated[int, Interval(ge=4, le=1000)] = 250  # tokens, of 1,024 positions
    half_precision: bool = True  # on a GPU, and in training on a CPU that has bfloat16

    checkpoint: str = ""
    source_dictionary: str = ""
    target_dictionary: str = ""
    bpe: str = ""
    reverse_checkpoint: str = ""
    reverse_bpe: str = ""
    moses: bool = True  # whether text is tokenised before a user's BPE codes apply

    beam: Annotated[int, Interval(ge=1, le=100)] = 5
    decoder: Literal["auto", "fairseq", "ctranslate2"] = "auto"

    def __post_init__(self) -> None:
        if self.width % self.heads or self.width % 2:
            raise UsageError(
                f"[engine] width must be even and a multiple of heads ({self.heads}), not"
                f" {self.width}."
            )
        if not self.max_updates and not self.max_epochs:
            raise UsageError("[engine] max_updates and max_epochs cannot both be 0.")
