"""The Hugging Face engine as the calling process sees it. Only `train` and `load` import torch."""

import json
from collections.abc import Collection
from dataclasses import asdict
from pathlib import Path
from typing import Any

from corpusal.embeddings.hub import model_files, model_folder
from corpusal.engines.base import Engine, TrainingData, Translator
from corpusal.engines.huggingface.direction import Direction, listed_prefix
from corpusal.engines.huggingface.settings import HuggingFaceSettings
from corpusal.engines.user_files import digest, resolve
from corpusal.errors import EngineError, UsageError
from corpusal.runtime.install import require
from corpusal.validation import validated

_PURPOSE = "The Hugging Face engine"
_MODULES = ("torch", "transformers", "sentencepiece")
# Their tokenizers name both languages, so one model serves both directions.
_TAGGED = ("m2m_100", "nllb-moe")
_PROMPTED = ("t5", "mt5", "umt5")


class HuggingFaceEngine(Engine):
    name = "huggingface"
    decoding_options = ("beam",)

    def __post_init__(self) -> None:
        if not self.parsed.model:
            raise UsageError('[engine] needs a line such as model = "Helsinki-NLP/opus-mt-en-fr".')

    @property
    def parsed(self) -> HuggingFaceSettings:
        """The options, checked, on top of the defaults."""
        return validated(HuggingFaceSettings, self.options, "[engine]")

    @property
    def pretrained(self) -> bool:
        return True

    def check(self, scores: Collection[str] = ()) -> None:
        require("hf", _PURPOSE, _MODULES)
        config = _read_config(self._base())
        prefix, family = self._prefix(config), config.get("model_type")
        # Every mBART has all the language tags, whichever directions it was trained on.
        two_way = family in _TAGGED or (family == "mbart" and "many-to-many" in self._name())
        if self.reverse and not (self.parsed.reverse_model or prefix or two_way):
            raise UsageError(
                f"rttl needs a model from {self.source} back to {self.target}, and"
                f" {self.parsed.model} is not known to be one. Name one with reverse_model under"
                " [engine] (or set reverse_prefix), or choose lc, nse or cs."
            )
        if prefix is None and family in _PROMPTED:
            key = "reverse_prefix" if self.reverse else "prefix"
            raise UsageError(
                f"{self._name()} is told its task by a prefix, and lists none for {self.source} to"
                f' {self.target}. Set {key} under [engine], such as "<2fr> ", or "" for none.'
            )
        if "rttl" in scores:
            self.reversed().check()

    def settings(self) -> dict[str, Any]:
        settings = asdict(self.parsed) | {"model": self._name()}
        base = self._base()
        # The hub's cache names a model's folder after its commit.
        version = base.name if base.parent.name == "snapshots" else digest(*model_files(base))
        settings |= {"prefix": self._prefix(_read_config(base)), "base": version}
        for key in ("reverse_model", "reverse_prefix", *self.decoding_options):
            del settings[key]
        return settings

    def train(self, data: TrainingData, folder: Path, work: Path, seed: int) -> dict[str, float]:
        from corpusal.engines.huggingface.fine_tuning import fine_tune
        from corpusal.engines.huggingface.network import Network

        base = self._base()
        network = Network(base, self._direction(base), self.parsed.max_length)
        return fine_tune(network, self.parsed, data, folder, work, seed)

    def load(self, folder: Path) -> Translator:
        require("hf", _PURPOSE, _MODULES)
        from corpusal.engines.huggingface.network import Network
        from corpusal.engines.huggingface.translator import TransformersTranslator

        network = Network(folder, self._direction(folder), self.parsed.max_length)
        return TransformersTranslator(network, self.parsed)

    def _direction(self, folder: Path) -> Direction:
        codes = self.parsed.source_code, self.parsed.target_code
        source_code, target_code = codes[::-1] if self.reverse else codes
        prefix = self._prefix(_read_config(folder))
        return Direction(self.source, self.target, source_code, target_code, prefix)

    def _prefix(self, config: dict[str, Any]) -> str | None:
        """What goes before each source: the user's setting, or the model's own for the task."""
        key = "reverse_prefix" if self.reverse else "prefix"
        if key in self.options:
            return str(self.options[key])
        return listed_prefix(config, self.source, self.target)

    def _name(self) -> str:
        return (self.reverse and self.parsed.reverse_model) or self.parsed.model

    def _base(self) -> Path:
        local = resolve(self.root, self._name())
        return model_folder(str(local) if local.exists() else self._name())


def _read_config(folder: Path) -> dict[str, Any]:
    try:
        config = dict(json.loads((folder / "config.json").read_text(encoding="utf-8")))
    except (OSError, ValueError, TypeError) as error:
        raise EngineError(f"{folder / 'config.json'} cannot be read: {error}") from None
    if config.get("is_encoder_decoder") is False or not any(
        "decoder_" in key or key == "is_encoder_decoder" for key in config
    ):
        raise EngineError(
            f"{folder} holds a {config.get('model_type')} model, which is not sequence-to-sequence."
            " Name a translation model, such as Marian, NLLB, M2M100 or T5."
        )
    return config
