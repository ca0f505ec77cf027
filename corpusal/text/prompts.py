"""How a language model is asked to translate. Engines and training files use the same words."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from babel import Locale

from corpusal.errors import UsageError
from corpusal.text.languages import base_language, region_of, script_of

DEFAULT_PROMPT = (
    "Translate this text from {source_language} to {target_language}."
    " Reply with the translation alone.\n\n{source}"
)

_SLOT = re.compile(r"\{(source|source_language|target_language)\}")

# What opens the thoughts of a reasoning model, and what stands between them and its answer.
THOUGHT_MARKS = (
    ("<think>", "</think>"),
    ("<thought>", "</thought>"),
    ("<seed:think>", "</seed:think>"),
    ("[THINK]", "[/THINK]"),
    ("<|channel>thought", "<channel|>"),
    ("<|channel|>analysis", "<|channel|>final<|message|>"),
    ("<|channel|>analysis", "assistantfinal"),  # the same, from a server that drops special tokens
)

Message = dict[str, str]  # `role` and `content`


@dataclass(frozen=True)
class Prompt:
    """`source` and `target` are language codes. Braces other than the three slots are text."""

    source: str
    target: str
    template: str = DEFAULT_PROMPT
    system: str = ""

    def __post_init__(self) -> None:
        if self.template.count("{source}") != 1 or "{source}" in self.system:
            raise UsageError(
                "A prompt under [engine] must hold {source} once, where the sentence goes."
                " The system message cannot hold it."
            )

    def request(self, sentence: str) -> str:
        """The user's turn."""
        return self._filled(self.template, sentence)

    def messages(
        self, sentence: str, examples: Sequence[tuple[str, str]] = (), remark: str = ""
    ) -> list[Message]:
        """A chat that ends in the request. `examples` are earlier turns; `remark` precedes it."""
        chat = [("system", self._filled(self.system, ""))] * bool(self.system)
        for source, target in examples:
            chat += [("user", self.request(source)), ("assistant", target)]
        chat.append(("user", "\n\n".join(filter(None, (remark, self.request(sentence))))))
        return [{"role": role, "content": content} for role, content in chat]

    def as_text(self, sentence: str) -> str:
        """For a model with no chat template: the translation follows on the next line."""
        return "".join(f"{message['content']}\n" for message in self.messages(sentence))

    def _filled(self, text: str, sentence: str) -> str:
        slots = {
            "source": sentence,
            "source_language": language_name(self.source),
            "target_language": language_name(self.target),
        }
        return _SLOT.sub(lambda slot: slots[slot[1]], text)


def without_thoughts(reply: str, sentence: str) -> str:
    """What follows the thoughts in a reply, whose opening mark may have been in the prompt.

    Thoughts that never end leave nothing. Marks that `sentence` holds belong to its translation.
    """
    for opening, closing in THOUGHT_MARKS:
        if (extra := reply.count(closing) - sentence.count(closing)) > 0:
            return reply.split(closing, extra)[-1]
        if reply.lstrip().startswith(opening) and not sentence.startswith(opening):
            return ""
    return reply


@cache
def language_name(code: str) -> str:
    """In English: `Portuguese (Brazil)` of pt-BR. A language that CLDR lacks keeps its code."""
    names = Locale("en")
    details = names.scripts.get(script_of(code) or ""), names.territories.get(region_of(code) or "")
    language = names.languages.get(base_language(code))
    if language is None:
        return code
    return f"{language} ({', '.join(filter(None, details))})" if any(details) else str(language)
