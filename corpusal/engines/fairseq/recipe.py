"""The presets of the fairseq engine: a network's size with a training schedule that suits it."""

from dataclasses import replace

from corpusal.engines.fairseq.settings import FairseqSettings

_TINY = FairseqSettings()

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
