"""The Hugging Face engine as the calling process sees it. Only `train` and `load` import torch."""

import json
from collections.abc import Collection
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, Self

from corpusal.embeddings.hub import find_folder, model_files, model_folder
from corpusal.engines.base import Engine, TrainingData, Translator
from corpusal.engines.huggingface.direction import Direction, listed_prefix
from corpusal.engines.huggingface.settings import DECODER_ONLY, SEQ2SEQ_ONLY, HuggingFaceSettings
from corpusal.engines.uncertainty import N_BEST
from corpusal.engines.user_files import digest, resolve
from corpusal.errors import EngineError, UsageError
from corpusal.runtime.install import require
from corpusal.text.prompts import Prompt
from corpusal.validation import validated

_PURPOSE = "The Hugging Face engine"
_MODULES = ("torch", "transformers", "sentencepiece")
_BASE_FILE = "base.txt"  # beside an adapter: the version of the model that it adapts
# Their tokenizers name both languages, so one model serves both directions.
_TAGGED = ("m2m_100", "nllb-moe")
_PROMPTED = ("t5", "mt5", "umt5")


class HuggingFaceEngine(Engine):
    name = "huggingface"
    decoding_options = ("beam",)

    def __post_init__(self) -> None:
        if not self.parsed.model:
            raise UsageError('[engine] needs a line such as model = "Helsinki-NLP/opus-mt-en-fr".')
        self._prompt()

    @property
    def parsed(self) -> HuggingFaceSettings:
        """The options, checked, on top of the defaults."""
        return validated(HuggingFaceSettings, self.options, "[engine]")

    @property
    def pretrained(self) -> bool:
        return True

    @property
    def scores(self) -> tuple[str, ...]:
        return ("lc", "nse") if self._is_decoder_only() else ("lc", "nse", "cs")

    @property
    def costly_scores(self) -> tuple[str, ...]:
        return ("nse",) if self._is_decoder_only() and self._beam() < N_BEST else ()

    def check(self, scores: Collection[str] = ()) -> None:
        require("hf", _PURPOSE, _MODULES)
        config = _read_config(self._base())
        is_decoder_only = _is_decoder_only(config)
        unused = SEQ2SEQ_ONLY if is_decoder_only else DECODER_ONLY
        if not self.reverse and (strays := self.options.keys() & set(unused)):
            kind = "decoder-only" if is_decoder_only else "sequence-to-sequence"
            raise UsageError(
                f"{self._name()} is a {kind} model, which has no use for {min(strays)}. Remove it"
                " from [engine]."
            )
        if is_decoder_only:
            self._check_prompt()
        else:
            self._check_direction(config)
        if "rttl" in scores:
            self.reversed().check()

    def with_defaults(self, *, pairs: int, gpus: int) -> Self:
        options = {key: value for key, value in self.options.items() if key != "decoder_only"}
        if _is_decoder_only(_read_config(self._base())):
            options["decoder_only"] = True
        return replace(self, options=options)

    def _check_prompt(self) -> None:
        require("hf", _PURPOSE, ["peft"])
        prompt = self._prompt()
        names_language = "{target_language}" in prompt.template + prompt.system
        if self.reverse and not (self.parsed.reverse_prompt or names_language):
            raise UsageError(
                f"rttl translates from {self.source} back to {self.target}, but the prompt has no"
                " {target_language}. Set reverse_prompt under [engine], or choose lc or nse."
            )

    def _check_direction(self, config: dict[str, Any]) -> None:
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

    def settings(self) -> dict[str, Any]:
        base, prompt = self._base(), self._prompt()
        config = _read_config(base)
        settings = asdict(self.parsed) | {"model": self._name(), "base": _version(base)}
        settings |= {"prefix": self._prefix(config), "prompt": prompt.template}
        unused = SEQ2SEQ_ONLY if _is_decoder_only(config) else DECODER_ONLY
        reverse = ("reverse_model", "reverse_prefix", "reverse_prompt", "decoder_only")
        left_out = {*unused, *reverse, *self.decoding_options}
        return {key: value for key, value in settings.items() if key not in left_out}

    def train(self, data: TrainingData, folder: Path, work: Path, seed: int) -> dict[str, float]:
        from corpusal.engines.huggingface.decoder_only import DecoderOnly
        from corpusal.engines.huggingface.fine_tuning import fine_tune
        from corpusal.engines.huggingface.seq2seq import Seq2Seq

        base, settings = self._base(), self.parsed
        if not self._is_decoder_only():
            seq2seq = Seq2Seq(base, self._direction(base), settings.max_length)
            return fine_tune(seq2seq, settings, data, folder, work, seed)
        network = DecoderOnly(base, self._prompt(), settings)
        if data.pairs.height:
            network.add_adapter(settings.lora_rank, self._name(), seed)
        (folder / _BASE_FILE).write_text(_version(base), encoding="ascii")
        return fine_tune(network, settings, data, folder, work, seed)

    def load(self, folder: Path) -> Translator:
        require("hf", _PURPOSE, _MODULES)
        from corpusal.engines.huggingface.decoder_only import DecoderOnly
        from corpusal.engines.huggingface.seq2seq import Seq2Seq
        from corpusal.engines.huggingface.translator import TransformersTranslator

        settings = self.parsed
        if not settings.decoder_only:
            seq2seq = Seq2Seq(folder, self._direction(folder), settings.max_length)
            # T5 overflows in float16, and bfloat16 is too coarse to rank sentences by.
            if seq2seq.device.type == "cuda" and settings.half_precision and not seq2seq.is_t5:
                seq2seq.model.half()
            return TransformersTranslator(seq2seq, self._beam())
        base = self._base()
        if (folder / _BASE_FILE).read_text(encoding="ascii") != _version(base):
            raise EngineError(
                f"{self._name()} has changed since the model in {folder} was made from it. Put the"
                " earlier version back, or run `corpusal train`."
            )
        network = DecoderOnly(base, self._prompt(), settings)
        network.load_adapter(folder)
        return TransformersTranslator(network, self._beam())

    def _is_decoder_only(self) -> bool:
        """Nothing is downloaded to find out: a fine-tuned seq2seq model needs its base no more."""
        if self.parsed.decoder_only:
            return True
        folder = find_folder(self._location())
        return folder is not None and _is_decoder_only(_read_config(folder))

    def _beam(self) -> int:
        return 1 if "beam" not in self.options and self._is_decoder_only() else self.parsed.beam

    def _prompt(self) -> Prompt:
        settings = self.parsed
        template = (self.reverse and settings.reverse_prompt) or settings.prompt
        return Prompt(self.source, self.target, template, settings.system)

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

    def _location(self) -> str:
        local = resolve(self.root, self._name())
        return str(local) if local.exists() else self._name()

    def _base(self) -> Path:
        return model_folder(self._location(), self._check_architecture)

    def _check_architecture(self, folder: Path) -> None:
        """Before a download, when `folder` has only the configuration."""
        from transformers.models.auto import modeling_auto as classes

        config = _read_config(folder, self._name())
        known = classes.MODEL_FOR_SEQ_TO_SEQ_CAUSAL_LM_MAPPING_NAMES
        if _is_decoder_only(config):
            known = classes.MODEL_FOR_CAUSAL_LM_MAPPING_NAMES
        if (kind := config.get("model_type")) not in known:
            raise EngineError(
                f"{self._name()} is a {kind} model, which transformers cannot load for text alone,"
                " so it is not downloaded. Name another, or run it through the server engine."
            )


def _version(base: Path) -> str:
    """The hub's cache names a model's folder after its commit."""
    return base.name if base.parent.name == "snapshots" else digest(*model_files(base))


def _is_decoder_only(config: dict[str, Any]) -> bool:
    classes = map(str, config.get("architectures") or ())
    is_causal = (name.endswith(("ForCausalLM", "LMHeadModel")) for name in classes)
    wraps_one = "text_config" in config  # beside a model for pictures, as in Gemma 3
    return not config.get("is_encoder_decoder") and (any(is_causal) or wraps_one)


def _read_config(folder: Path, name: str = "") -> dict[str, Any]:
    try:
        config = dict(json.loads((folder / "config.json").read_text(encoding="utf-8")))
    except (OSError, ValueError, TypeError) as error:
        raise EngineError(f"{folder / 'config.json'} cannot be read: {error}") from None
    has_both_halves = config.get("is_encoder_decoder", any("decoder_" in key for key in config))
    if not (has_both_halves or _is_decoder_only(config)):
        raise EngineError(
            f"{name or folder} holds a {config.get('model_type')} model, which writes no text. Name"
            " a translation model, such as Marian, NLLB or T5, or a language model, such as Qwen."
        )
    return config
