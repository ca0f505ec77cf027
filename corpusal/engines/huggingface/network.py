"""A transformers model with its tokenizer, told which way to translate."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
import transformers
from torch.nn.utils.rnn import pad_sequence

from corpusal.engines.batching import explaining_memory, is_out_of_memory
from corpusal.engines.huggingface.direction import Direction, language_code
from corpusal.errors import EngineError
from corpusal.runtime.worker import allowance

IGNORED = -100  # the label that torch's losses skip

_TAG = re.compile(r"[a-z]{3}_[A-Z][a-z]{3}|[a-z]{2}_[A-Z]{2}")  # NLLB's and mBART's
_SPARE_POSITIONS = 4


@dataclass(frozen=True)
class Source:
    ids: list[int]
    own: slice  # the sentence's tokens, without prefix, language tag or end token
    too_long: bool


def _load(folder: Path) -> tuple[Any, Any]:
    local = {"local_files_only": True, "trust_remote_code": False}
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(folder, **local)
        model = transformers.AutoModelForSeq2SeqLM.from_pretrained(
            folder, dtype=torch.float32, attn_implementation="eager", **local
        )  # only eager attention shows its weights
    except Exception as error:
        if is_out_of_memory(error):
            raise MemoryError from error
        cause = str(error).strip().partition("\n")[0]
        raise EngineError(f"{folder} could not be loaded: {cause}") from None
    return tokenizer, model


class Network:
    def __init__(self, folder: Path, direction: Direction, max_length: int) -> None:
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        torch.set_num_threads(allowance().threads)
        self.device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
        with explaining_memory(f"on loading {folder}"):
            self.tokenizer, self.model = _load(folder)
            self.model.to(self.device)
        self.languages = direction.source, direction.target
        self.end, self.pad = self.tokenizer.eos_token_id, self.tokenizer.pad_token_id
        self._set_direction(direction)
        positions = getattr(self.model.config, "max_position_embeddings", None) or 1024
        self.longest_output = positions - _SPARE_POSITIONS
        room = self.longest_output - len(self._before) - len(self._after)
        self.max_length = min(max_length, room)

    def sources(self, texts: Sequence[str]) -> list[Source]:
        start, rows = len(self._before), self._tokenize(text=list(texts))
        return [
            Source(
                self._before + row[: self.max_length] + self._after,
                slice(start, start + min(len(row), self.max_length)),
                len(row) > self.max_length,
            )
            for row in rows
        ]

    def targets(self, texts: Sequence[str]) -> list[list[int]]:
        """Ids that end in the end token, uncut."""
        return [[*row, self.end] for row in self._tokenize(text_target=list(texts))]

    def encoder_input(self, sources: Sequence[Source]) -> dict[str, torch.Tensor]:
        return {
            "input_ids": self._pad([source.ids for source in sources], self.pad),
            "attention_mask": self._pad([[1] * len(source.ids) for source in sources], 0),
        }

    def force(
        self, sources: Sequence[Source], targets: Sequence[list[int]], attention: bool = False
    ) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor | None]:
        """Logits (B × T × V), labels (B × T), and the last cross-attention (B × T × S)."""
        output = self.model(
            **self.encoder_input(sources),
            decoder_input_ids=self._pad([self.prompt + row[:-1] for row in targets], self.pad),
            output_attentions=attention,
            use_cache=False,
        )
        given = len(self.prompt) - 1  # a forced language tag is not scored
        weights = output.cross_attentions[-1][:, :, given:].float().mean(1) if attention else None
        return output.logits[:, given:].float(), self._pad(targets, IGNORED), weights

    def _set_direction(self, direction: Direction) -> None:
        tokenizer, prefix = self.tokenizer, direction.prefix
        if hasattr(tokenizer, "src_lang") and (tags := self._language_tags()):
            tokenizer.src_lang = language_code(direction.source, direction.source_code, tags)
            tokenizer.tgt_lang = language_code(direction.target, direction.target_code, tags)
        elif prefix is None and (marks := getattr(tokenizer, "supported_language_codes", None)):
            known = [mark.strip("<>") for mark in marks]  # Marian into several languages
            code = language_code(direction.target, direction.target_code.strip("<>"), known)
            prefix = f">>{code}<<"
        # The special tokens around an empty text show where this family puts its language tags.
        frame, labels = tokenizer("")["input_ids"], tokenizer(text_target="")["input_ids"]
        cut = frame.index(self.end) if self.end in frame else len(frame)
        # Unlike a sentence, a prefix may be a special token, such as <2fr>.
        whole = {"add_special_tokens": False, "split_special_tokens": False}
        self._before = frame[:cut] + tokenizer((prefix or "").strip(), **whole)["input_ids"]
        self._after = frame[cut:]
        start = self.model.generation_config.decoder_start_token_id
        start = self.model.config.decoder_start_token_id if start is None else start
        cut = labels.index(self.end) if self.end in labels else len(labels)
        self.prompt: list[int] = (labels[cut + 1 :] or [start]) + labels[:cut]

    def _language_tags(self) -> list[str]:
        tags = getattr(self.tokenizer, "lang_code_to_id", None)
        return list(tags or filter(_TAG.fullmatch, self.tokenizer.get_added_vocab()))

    def _tokenize(self, **texts: list[str]) -> list[list[int]]:
        if not any(texts.values()):
            return []
        # A literal "</s>" in a user's sentence is text.
        encoded = self.tokenizer(**texts, add_special_tokens=False, split_special_tokens=True)
        return [[n for n in row if n != self.end] for row in encoded["input_ids"]]

    def _pad(self, rows: Iterable[list[int]], value: int) -> torch.Tensor:
        return pad_sequence([torch.tensor(row) for row in rows], True, value).to(self.device)
