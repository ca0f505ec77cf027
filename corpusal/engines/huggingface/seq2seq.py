"""An encoder-decoder model with its tokenizer, told which way to translate."""

import re
from collections.abc import Sequence
from pathlib import Path

import torch
import transformers

from corpusal.engines.batching import output_limit
from corpusal.engines.huggingface.direction import Direction, language_code
from corpusal.engines.huggingface.network import IGNORED, Network, Source, Steps, load

_TAG = re.compile(r"[a-z]{3}_[A-Z][a-z]{3}|[a-z]{2}_[A-Z]{2}")  # NLLB's and mBART's
_SPARE_POSITIONS = 4
_T5_RATE, _OTHER_RATE = 3e-4, 3e-5  # T5's weights are about ten times as large


class Seq2Seq(Network):
    def __init__(self, folder: Path, direction: Direction, max_length: int) -> None:
        self.tokenizer, self.model = load(
            folder,
            transformers.AutoModelForSeq2SeqLM,
            dtype=torch.float32,
            attn_implementation="eager",  # no other shows its weights
        )
        self.languages = direction.source, direction.target
        self.end, self.pad = self.tokenizer.eos_token_id, self.tokenizer.pad_token_id
        self.stops = [self.end]
        self.is_t5 = "t5" in self.model.config.model_type
        self.learning_rate = _T5_RATE if self.is_t5 else _OTHER_RATE
        self._set_direction(direction)
        positions = getattr(self.model.config, "max_position_embeddings", None) or 1024
        self._longest_output = positions - _SPARE_POSITIONS
        room = self._longest_output - len(self._before) - len(self._after)
        self.max_length = min(max_length, room)

    def sources(self, texts: Sequence[str]) -> list[Source]:
        start, rows = len(self._before), self._tokenize(text=list(texts))
        return [
            Source(
                self._before + row[: self.max_length] + self._after,
                slice(start, start + min(len(row), self.max_length)),
                len(row) > self.max_length,
                min(output_limit(min(len(row), self.max_length) + 1), self._longest_output),
            )
            for row in rows
        ]

    def targets(self, texts: Sequence[str]) -> list[list[int]]:
        return [[*row, self.end] for row in self._tokenize(text_target=list(texts))]

    def length(self, source: Source, target: list[int]) -> int:
        return max(len(source.ids), len(target))

    def encoder_input(self, sources: Sequence[Source]) -> dict[str, torch.Tensor]:
        return {
            "input_ids": self._pad([source.ids for source in sources], self.pad),
            "attention_mask": self._pad([[1] * len(source.ids) for source in sources], 0),
        }

    def force(
        self, sources: Sequence[Source], targets: Sequence[list[int]], attention: bool = False
    ) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor | None]:
        output = self.model(
            **self.encoder_input(sources),
            decoder_input_ids=self._pad([self.prompt + row[:-1] for row in targets], self.pad),
            output_attentions=attention,
            use_cache=False,
        )
        given = len(self.prompt) - 1  # a forced language tag is not scored
        weights = output.cross_attentions[-1][:, :, given:].float().mean(1) if attention else None
        return output.logits[:, given:].float(), self._pad(targets, IGNORED), weights

    def steps(self, sources: Sequence[Source]) -> Steps:
        given = self.encoder_input(sources)
        mask, states = given["attention_mask"], self.model.get_encoder()(**given)[0]
        tokens, cache = self._pad([self.prompt] * len(sources), self.pad), None
        # Marian must never choose its padding.
        banned = [n for n, *rest in self.model.generation_config.bad_words_ids or () if not rest]
        sentences = torch.arange(len(sources), device=self.device)  # of each row
        while True:
            output = self.model(
                encoder_outputs=(states,),
                attention_mask=mask,
                decoder_input_ids=tokens,
                use_cache=True,
                **{self._cache_name: cache},
            )
            log_probs = output.logits[:, -1].float().log_softmax(-1)
            log_probs[:, banned] = -torch.inf
            chosen, rows = yield log_probs
            tokens, cache = chosen[:, None], output[self._cache_name]
            if rows is None:
                continue
            if torch.equal(sentences[rows], sentences):  # the sources' keys and values can stay
                cache.self_attention_cache.reorder_cache(rows)
            else:
                cache.reorder_cache(rows)
                mask, states, sentences = mask[rows], states[rows], sentences[rows]

    def save(self, folder: Path) -> None:
        self.model.save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)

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
