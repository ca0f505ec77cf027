"""The `[engine]` table of the Hugging Face engine."""

from dataclasses import dataclass
from typing import Annotated

from annotated_types import Ge, Interval

from corpusal.text.prompts import DEFAULT_PROMPT
from corpusal.validation import Count, Natural, NonNegative

SEQ2SEQ_ONLY = ("prefix", "reverse_prefix", "source_code", "target_code")
DECODER_ONLY = ("decoder_only", "prompt", "reverse_prompt", "system", "lora_rank")


@dataclass(frozen=True)
class HuggingFaceSettings:
    """A limit of 0 is no limit."""

    model: str = ""
    reverse_model: str = ""
    prefix: str = ""
    reverse_prefix: str = ""
    source_code: str = ""  # the tokenizer's own name for the language, such as eng_Latn
    target_code: str = ""

    decoder_only: bool = False  # read from the model, and recorded with what is trained from it
    prompt: str = DEFAULT_PROMPT
    reverse_prompt: str = ""
    system: str = ""
    lora_rank: Annotated[int, Interval(ge=1, le=1024)] = 16

    learning_rate: NonNegative = 0.0  # 0 chooses by the model's family
    label_smoothing: Annotated[float, Interval(ge=0, lt=1)] = 0.0
    batch_tokens: Annotated[int, Ge(16)] = 1000
    max_epochs: Count = 3
    max_updates: Natural = 0
    patience: Natural = 2  # epochs without a better dev loss
    max_length: Annotated[int, Ge(4)] = 250  # tokens
    half_precision: bool = True  # on a GPU, and in training on a CPU that has bfloat16

    beam: Annotated[int, Interval(ge=1, le=100)] = 5  # 1 for a decoder-only model
