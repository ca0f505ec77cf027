"""The settings of the fairseq engine, and its presets."""

from dataclasses import dataclass, replace

from corpusal.engines.options import option
from corpusal.errors import UsageError

# Settings that a user's checkpoint decides for itself.
ARCHITECTURE = ("bpe_size", "layers", "width", "ffn_width", "heads", "pre_norm")


@dataclass(frozen=True)
class Recipe:
    """The defaults are the preset `tiny`. A limit of 0 is no limit."""

    preset: str = option("tiny", choices=("tiny", "small", "paper", "fine-tune"))

    bpe_size: int = option(4000, least=300)
    layers: int = option(2, least=1)  # of the encoder, and of the decoder
    width: int = option(128, least=4)
    ffn_width: int = option(256, least=1)
    heads: int = option(4, least=1)
    pre_norm: bool = True

    dropout: float = option(0.1, below=1)
    label_smoothing: float = option(0.1, below=1)
    learning_rate: float = option(0.005, least=1e-9)  # the peak, before inverse square root decay
    warmup_updates: int = option(200, least=1)
    batch_tokens: int = option(1500, least=16)
    batches_per_update: int = option(1, least=1)  # shared out over the GPUs
    max_updates: int = 2000
    max_epochs: int = 150
    validate_every: int = 100  # updates; 0 is once an epoch
    patience: int = 5  # validations without a better dev loss
    average: int = option(5, least=1)  # best checkpoints
    max_length: int = option(250, least=4, below=1001)  # tokens; the network has 1,024 positions
    half_precision: bool = True  # on a GPU, and in training on a CPU that has bfloat16

    checkpoint: str = ""
    source_dictionary: str = ""
    target_dictionary: str = ""
    bpe: str = ""
    reverse_checkpoint: str = ""
    reverse_bpe: str = ""
    moses: bool = True  # whether text is tokenised before a user's BPE codes apply

    beam: int = option(5, least=1, below=101)
    decoder: str = option("auto", choices=("auto", "fairseq", "ctranslate2"))

    def __post_init__(self) -> None:
        if self.width % self.heads or self.width % 2:
            raise UsageError(
                f"[engine] width must be even and a multiple of heads ({self.heads}), not"
                f" {self.width}."
            )
        if not self.max_updates and not self.max_epochs:
            raise UsageError("[engine] max_updates and max_epochs cannot both be 0.")


_TINY = Recipe()

PRESETS = {
    "tiny": _TINY,
    "small": replace(
        _TINY,
        preset="small",
        bpe_size=8000,
        layers=4,
        width=256,
        ffn_width=1024,
        dropout=0.2,
        learning_rate=0.002,
        warmup_updates=1000,
        batch_tokens=2000,
        batches_per_update=4,
        max_updates=30_000,
        max_epochs=100,
        validate_every=250,
        patience=8,
    ),
    # Zeng et al. (2019), section 4.2. Its 8 GPUs are 8 batches an update on any hardware.
    "paper": replace(
        _TINY,
        preset="paper",
        bpe_size=32_000,
        layers=6,
        width=512,
        ffn_width=2048,
        heads=8,
        pre_norm=False,
        dropout=0.1,
        learning_rate=0.001,
        warmup_updates=4000,
        batch_tokens=2000,
        batches_per_update=8,
        max_updates=0,
        max_epochs=30,
        validate_every=0,
        patience=0,
    ),
    "fine-tune": replace(
        _TINY,
        preset="fine-tune",
        learning_rate=0.0001,
        warmup_updates=50,
        batch_tokens=2000,
        max_updates=0,
        max_epochs=10,
        validate_every=0,
        patience=2,
        average=3,
    ),
}


def default_preset(pairs: int, gpus: int) -> str:
    """A large network needs much data to beat a small one, and days without a GPU."""
    if not gpus or pairs < 20_000:
        return "tiny"
    return "small" if pairs < 200_000 else "paper"
