"""What translating and fine-tuning need of a transformers model, whatever its architecture."""

from abc import ABC, abstractmethod
from collections.abc import Generator, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from inspect import signature
from pathlib import Path
from typing import Any, Literal

import torch
import transformers
from torch.nn.utils.rnn import pad_sequence

from corpusal.engines.batching import explaining_memory, is_out_of_memory
from corpusal.errors import EngineError
from corpusal.runtime.worker import allowance

IGNORED = -100  # the label that torch's losses skip

# Yields the log-probabilities of the next token (B × V). It is sent the tokens of the rows that go
# on, and the positions of those rows, or None if all do. A beam's rows repeat a position.
Steps = Generator[torch.Tensor, tuple[torch.Tensor, torch.Tensor | None], None]


@dataclass(frozen=True)
class Source:
    ids: list[int]
    own: slice  # the sentence's tokens, without prompt, prefix, language tag or end token
    too_long: bool
    limit: int  # the most tokens of its translation, the end token aside


def load(folder: Path, kind: Any, **options: Any) -> tuple[Any, Any]:
    """The tokenizer, and the model as the class `kind` loads it."""
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    torch.set_num_threads(allowance().threads)
    local = {"local_files_only": True, "trust_remote_code": False}
    with explaining_memory(f"on loading {folder}"):
        try:
            tokenizer = transformers.AutoTokenizer.from_pretrained(
                folder, mistral_format=False, **local
            )
            model = kind.from_pretrained(folder, **options, **local)
        except Exception as error:
            if is_out_of_memory(error):
                raise MemoryError from error
            cause = str(error).strip().partition("\n")[0]
            raise EngineError(f"{folder} could not be loaded: {cause}") from None
        return tokenizer, model.to("cuda" if torch.cuda.is_available() else "cpu")


class Network(ABC):
    tokenizer: Any
    model: Any
    languages: tuple[str, str]
    end: int
    stops: list[int]  # `end`, and any other token that ends a translation
    pad: int
    max_length: int  # of a sentence
    learning_rate: float  # that suits the family

    @property
    def device(self) -> torch.device:
        return torch.device(self.model.device)

    @abstractmethod
    def sources(self, texts: Sequence[str]) -> list[Source]: ...

    @abstractmethod
    def targets(self, texts: Sequence[str]) -> list[list[int]]:
        """Ids that end in the end token, uncut."""

    @abstractmethod
    def length(self, source: Source, target: list[int]) -> int:
        """The tokens that a pair takes of a batch."""

    @abstractmethod
    def force(
        self, sources: Sequence[Source], targets: Sequence[list[int]], attention: bool = False
    ) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor | None]:
        """Logits (B × T × V), labels (B × T), and the last cross-attention (B × T × S)."""

    @abstractmethod
    def steps(self, sources: Sequence[Source]) -> Steps:
        """For greedy search and beam search."""

    @abstractmethod
    def save(self, folder: Path) -> None: ...

    @cached_property
    def _cache_name(self) -> str:
        """What the model calls its keys and values, in and out. transformers 5 renamed them."""
        return "cache" if "cache" in signature(self.model.forward).parameters else "past_key_values"

    def _tokenize(self, **texts: list[str]) -> list[list[int]]:
        if not any(texts.values()):
            return []
        # A literal "</s>" in a user's sentence is text.
        encoded = self.tokenizer(**texts, add_special_tokens=False, split_special_tokens=True)
        return [[n for n in row if n not in self.stops] for row in encoded["input_ids"]]

    def _pad(
        self, rows: Iterable[list[int]], value: int, side: Literal["left", "right"] = "right"
    ) -> torch.Tensor:
        return pad_sequence([torch.tensor(row) for row in rows], True, value, side).to(self.device)
