"""The fairseq engine as the calling process sees it. Only `train` and `load` import torch."""

from collections.abc import Collection
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, Self

from corpusal.engines.base import Engine, TrainingData, Translator
from corpusal.engines.fairseq import memory
from corpusal.engines.fairseq.files import (
    CHECKPOINT_FILE,
    CTRANSLATE2_FOLDER,
    BaseFiles,
    base_files,
)
from corpusal.engines.fairseq.recipe import PRESETS, default_preset
from corpusal.engines.fairseq.settings import ARCHITECTURE, FairseqSettings
from corpusal.engines.user_files import digest
from corpusal.errors import EngineError, UsageError
from corpusal.runtime.install import require
from corpusal.runtime.worker import allowance
from corpusal.validation import validated

_BASE_SETTINGS = (
    "checkpoint",
    "source_dictionary",
    "target_dictionary",
    "bpe",
    "reverse_checkpoint",
    "reverse_bpe",
    "moses",
)


class FairseqEngine(Engine):
    name = "fairseq"
    decoding_options = ("beam", "decoder")

    def __post_init__(self) -> None:
        if self.parsed.checkpoint:
            ignored, reason = ARCHITECTURE, "the checkpoint decides it"
        else:
            ignored, reason = _BASE_SETTINGS[1:], "it applies only with a checkpoint"
        for key in self.options.keys() & ignored:
            raise UsageError(f"Remove {key} from [engine]: {reason}.")

    @property
    def parsed(self) -> FairseqSettings:
        """The options, checked, on top of their preset."""
        preset = self.options.get("preset", "fine-tune" if self.pretrained else "tiny")
        name = validated(FairseqSettings, {"preset": preset}, "[engine]").preset
        return validated(PRESETS[name], self.options, "[engine]")

    @property
    def pretrained(self) -> bool:
        return bool(self.options.get("checkpoint"))

    def with_defaults(self, *, pairs: int, gpus: int) -> Self:
        if self.pretrained or "preset" in self.options:
            return self
        return replace(self, options={"preset": default_preset(pairs, gpus), **self.options})

    def training_memory(self) -> int | None:
        return None if self.pretrained else memory.training_memory(self.parsed)

    def decoding_memory(self, folder: Path, gpu_memory: int) -> int | None:
        checkpoint = folder / CHECKPOINT_FILE
        if self.parsed.decoder == "ctranslate2" or not checkpoint.is_file():
            return None
        return memory.decoding_memory(gpu_memory, checkpoint.stat().st_size)

    def check(self, scores: Collection[str] = ()) -> None:
        require("neural", "The fairseq engine")
        if base := self._base():
            base.check()
        if "rttl" in scores:
            self.reversed().check()

    def settings(self) -> dict[str, Any]:
        base = self._base()
        left_out = {*self.decoding_options, *(ARCHITECTURE if base else _BASE_SETTINGS)}
        left_out |= {
            "reverse_checkpoint",
            "reverse_bpe",
        }  # the `base` digest covers them
        settings = {k: v for k, v in asdict(self.parsed).items() if k not in left_out}
        return settings | ({"base": digest(*base.paths())} if base else {})

    def train(self, data: TrainingData, folder: Path, work: Path, seed: int) -> dict[str, float]:
        from corpusal.engines.fairseq.training_loop import Run, train

        return train(
            Run(self.parsed, self.source, self.target, folder, work, seed, self._base()), data
        )

    def load(self, folder: Path) -> Translator:
        require("neural", "The fairseq engine")
        settings = self.parsed
        converted = (folder / CTRANSLATE2_FOLDER).is_dir()
        if settings.decoder == "ctranslate2" and not converted:
            raise EngineError('CTranslate2 cannot run this network. Set decoder = "auto".')
        if settings.decoder == "ctranslate2" or (
            settings.decoder == "auto" and converted and not allowance().gpus
        ):
            from corpusal.engines.fairseq.converted import CTranslate2Translator

            return CTranslate2Translator(folder, self.source, self.target, settings)
        from corpusal.engines.fairseq.native import FairseqTranslator

        return FairseqTranslator(folder, self.source, self.target, settings)

    def _base(self) -> BaseFiles | None:
        if not self.pretrained:
            return None
        if self.reverse and not self.parsed.reverse_checkpoint:
            raise UsageError(
                f"rttl needs a model from {self.source} back to {self.target}. Name one with"
                " reverse_checkpoint under [engine], or choose lc, nse or cs."
            )
        return base_files(self.parsed, self.root, self.source, self.target, self.reverse)
