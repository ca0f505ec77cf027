"""A language model that is asked in its own chat template, and fine-tuned by LoRA."""

import re
from collections.abc import Sequence
from datetime import date
from pathlib import Path

import torch
import transformers

from corpusal.engines.batching import output_limit
from corpusal.engines.huggingface.network import IGNORED, Network, Source, Steps, load
from corpusal.engines.huggingface.settings import HuggingFaceSettings
from corpusal.errors import EngineError
from corpusal.runtime.hardware import gpu_has_bfloat16
from corpusal.text.languages import country_names
from corpusal.text.prompts import THOUGHT_MARKS, Prompt

_MARK = "\ue000"  # stands for a sentence, to find what a template puts around one
_ADAPTER_FILE = "adapter_config.json"
_LORA_RATE = 2e-4
_LENGTH_MARGIN = 1.5
_TODAY = date(2026, 1, 1)  # for templates that state the date, or scores would change each day
_CLOCK = re.compile(r"""\bstrftime_now\(\s*("[^"]*"|'[^']*')\s*\)""")
_MARK_TOKENS = 8  # the most that the opening of a thought takes
_ANY_SENTENCE = "The train left before we came."


class DecoderOnly(Network):
    """Rows are padded on the left, so that all translations start, or end, in one column."""

    def __init__(self, base: Path, prompt: Prompt, settings: HuggingFaceSettings) -> None:
        half = settings.half_precision and gpu_has_bfloat16()
        self.tokenizer, self.model = load(
            base, transformers.AutoModelForCausalLM, dtype=torch.bfloat16 if half else torch.float32
        )
        self.languages, self._prompt = (prompt.source, prompt.target), prompt
        self.learning_rate, self._adapter = _LORA_RATE, None
        special = self.tokenizer.added_tokens_decoder
        self._special = {n: token.content for n, token in special.items() if token.special}
        self._has_special = re.compile("|".join(map(re.escape, self._special.values())) or _MARK)

        self._template, self._lead_in = self._dated_template(), ""
        self.end = self.pad = self._end_of_turn()
        listed = self.model.generation_config.eos_token_id or []
        self.stops = [self.end, *([listed] if isinstance(listed, int) else listed)]
        # The publisher's settings are for chatting: they sample, and penalise repeats.
        self.model.generation_config = transformers.GenerationConfig(
            eos_token_id=self.stops, pad_token_id=self.pad
        )
        asked, answered = self._rendered(""), self._rendered("", _MARK).partition(_MARK)[0]
        gap = answered.removeprefix(asked) if answered.startswith(asked) else ""
        self._gap = gap if gap.isspace() else ""  # as after Mistral's [/INST]
        # What else a template puts before an answer, as gpt-oss's channel. Some put a whole empty
        # thought there for a model that never thinks.
        if not any(opening in gap for opening, _ in THOUGHT_MARKS):
            self._lead_in = gap.removeprefix(self._gap)
        self._lead_in += self._end_of_thought()
        before, sentence, after = self._rendered(_MARK).partition(_MARK)
        if not sentence:
            raise EngineError("The model's chat template leaves the sentence out of the prompt.")
        self._before, self._after = self._encode([before, after])
        self._line_break = "\n" * after.endswith("\n")
        self._start: list[int] = []
        if not self.tokenizer.chat_template:  # which would hold it
            first = self.tokenizer("")["input_ids"][:1]
            self._start = first if first == [self.tokenizer.bos_token_id] else []

        config = self.model.config.get_text_config()
        room = (getattr(config, "max_position_embeddings", None) or 2048) - 2
        room -= len(self._before) + len(self._after)
        if room < 12:
            raise EngineError(f"The prompt leaves {base} no room to translate. Shorten it.")
        self.max_length = min(settings.max_length, room // 3)
        self._longest_output = room - self.max_length - 2
        # An English word may be one token, and its Tamil translation twelve.
        source_text, target_text = map(country_names, self.languages)
        self._tokens_a_letter = len(self._encode([target_text])[0]) / len(source_text)

    def add_adapter(self, rank: int, name: str, seed: int) -> None:
        """Freeze the model, and give each of its linear layers a low-rank update to learn."""
        import peft

        torch.manual_seed(seed)
        config = peft.LoraConfig(
            r=rank, lora_alpha=2 * rank, target_modules="all-linear", task_type="CAUSAL_LM"
        )
        self._adapter = peft.get_peft_model(self.model, config)  # changes the model in place
        config.base_model_name_or_path = name

    def load_adapter(self, folder: Path) -> None:
        """Take on what `save` wrote, if there was anything to train on."""
        if (folder / _ADAPTER_FILE).exists():
            import peft

            is_exact = self.model.dtype == torch.float32  # bfloat16 would round the updates away
            adapted = peft.PeftModel.from_pretrained(self.model, folder)  # changes it in place
            if is_exact:
                self.model = adapted.merge_and_unload()

    def save(self, folder: Path) -> None:
        if self._adapter is not None:
            self._adapter.save_pretrained(str(folder), save_embedding_layers=False)

    def sources(self, texts: Sequence[str]) -> list[Source]:
        wholes, start = self._encode(list(map(self._rendered, texts))), len(self._before)
        sources = []
        for text, own, whole in zip(texts, self._tokenize(text=list(texts)), wholes, strict=True):
            letters = len(text) * min(1, self.max_length / max(len(own), 1))  # that are read
            too_long, own = len(own) > self.max_length, own[: self.max_length]
            # Tokens may span the sentence's edges, so it is encoded apart only where it must be.
            is_apart = too_long or self._has_special.search(text)
            ids = self._start + (self._before + own + self._after if is_apart else whole)
            expected = int(_LENGTH_MARGIN * self._tokens_a_letter * letters)
            limit = min(max(output_limit(len(own) + 1), expected + 10), self._longest_output)
            sources.append(Source(ids, slice(start, start + len(own)), too_long, limit))
        return sources

    def targets(self, texts: Sequence[str]) -> list[list[int]]:
        """Encoded as they stand in the chat: alone, SentencePiece would start each with a space."""
        [line_break] = self._tokenize(text=[self._line_break]) or [[]]
        rows = self._tokenize(text=[self._line_break + self._gap + text for text in texts])
        alone = self._tokenize(text=list(texts))
        return [
            [*(row[len(line_break) :] if row[: len(line_break)] == line_break else own), self.end]
            for row, own in zip(rows, alone, strict=True)
        ]

    def length(self, source: Source, target: list[int]) -> int:
        return len(source.ids) + len(target)

    def force(
        self, sources: Sequence[Source], targets: Sequence[list[int]], attention: bool = False
    ) -> tuple[torch.Tensor, torch.Tensor, None]:
        rows = [source.ids + target[:-1] for source, target in zip(sources, targets, strict=True)]
        labels = self._pad(targets, IGNORED, "left")  # so the loss is on the translation alone
        output = self.model(**self._input(rows), logits_to_keep=labels.shape[1], use_cache=False)
        return output.logits[:, -labels.shape[1] :].float(), labels, None

    def steps(self, sources: Sequence[Source]) -> Steps:
        given, cache = self._input([source.ids for source in sources]), None
        while True:
            output = self.model(
                **given, **{self._cache_name: cache}, logits_to_keep=1, use_cache=True
            )
            chosen, rows = yield output.logits[:, -1].float().log_softmax(-1)
            mask, cache = given["attention_mask"], output[self._cache_name]
            if rows is not None:
                cache.reorder_cache(rows)
                mask = mask[rows]
            given = {
                "input_ids": chosen[:, None],
                "attention_mask": torch.nn.functional.pad(mask, (0, 1), value=1),
                "position_ids": mask.sum(1, keepdim=True),
            }

    def _input(self, rows: list[list[int]]) -> dict[str, torch.Tensor]:
        mask = self._pad([[1] * len(row) for row in rows], 0, "left")
        return {
            "input_ids": self._pad(rows, self.pad, "left"),
            "attention_mask": mask,
            "position_ids": (mask.cumsum(1) - 1).clamp(min=0),
        }

    def _rendered(self, sentence: str, reply: str | None = None) -> str:
        """The chat as text: up to the reply, or with it."""
        if not self.tokenizer.chat_template:
            return self._prompt.as_text(sentence)
        messages = self._prompt.messages(sentence)
        if reply is not None:
            messages.append({"role": "assistant", "content": reply})
        try:
            chat = self.tokenizer.apply_chat_template(
                messages,
                chat_template=self._template,
                tokenize=False,
                add_generation_prompt=reply is None,
                enable_thinking=False,
            )
        except Exception as error:  # a template is a program, and may fail in any way
            raise EngineError(f"The model's chat template refuses the prompt: {error}") from None
        return str(chat) + (self._lead_in if reply is None else "")

    def _dated_template(self) -> str:
        """The chat template with the date written out: transformers passes it no functions."""
        template = self.tokenizer.get_chat_template() if self.tokenizer.chat_template else ""
        template = _CLOCK.sub(lambda call: _TODAY.strftime(call[1]), template)
        if re.search(r"\bstrftime_now\s*\(", template):
            raise EngineError(
                "The model's chat template reads the clock, so its scores would change from day to"
                " day. In a copy of the model, put a date in place of strftime_now(…)."
            )
        return template

    @torch.no_grad()
    def _end_of_thought(self) -> str:
        """What closes a thought that the prompt opens, or that the model would open by itself."""
        if not self.tokenizer.chat_template:
            return ""
        asked, ends = self._rendered(_ANY_SENTENCE), dict(reversed(THOUGHT_MARKS))
        for opening, closing in ends.items():
            if asked.rstrip().endswith(opening):
                return f"\n{closing}\n\n"
        [prompt], start = self._encode([asked]), ""
        said: list[int] = []
        while len(said) < _MARK_TOKENS and any(opening.startswith(start) for opening in ends):
            output = self.model(**self._input([prompt + said]), logits_to_keep=1, use_cache=False)
            said.append(int(output.logits[0, -1].argmax()))
            if (start := self.tokenizer.decode(said).strip()) in ends:
                return f"{start}\n\n{ends[start]}\n\n"
        return ""

    def _end_of_turn(self) -> int:
        """The token that the template puts after a reply. In Gemma's it is not the end token."""
        [after] = self._encode([self._rendered("", _MARK).partition(_MARK)[2]])
        end = next((n for n in after if n in self._special), self.tokenizer.eos_token_id)
        if end is None:
            raise EngineError("The model's tokenizer has no end token.")
        return int(end)

    def _encode(self, texts: list[str]) -> list[list[int]]:
        whole = {"add_special_tokens": False, "split_special_tokens": False}
        return list(self.tokenizer(texts, **whole)["input_ids"]) if texts else []
