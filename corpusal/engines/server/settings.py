"""The `[engine]` table of the server engine."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any
from urllib.parse import urlsplit

from annotated_types import Ge, Interval

from corpusal.errors import UsageError
from corpusal.text.prompts import DEFAULT_PROMPT
from corpusal.validation import Positive

_OUR_FIELDS = {"model", "messages", "stream", "n", "logprobs"}


@dataclass(frozen=True)
class ServerSettings:
    url: str = ""
    model: str = ""
    key_variable: str = "CORPUSAL_API_KEY"

    prompt: str = DEFAULT_PROMPT
    system: str = ""
    examples: Annotated[int, Interval(ge=0, le=100)] = 5
    max_length: Annotated[int, Ge(20)] = 2000  # characters of a sentence
    request: Mapping[str, Any] = field(default_factory=dict)  # more fields for each request

    concurrency: Annotated[int, Interval(ge=1, le=256)] = 4
    timeout: Positive = 120  # seconds
    retries: Annotated[int, Interval(ge=0, le=20)] = 5

    def __post_init__(self) -> None:
        # No message repeats a value here, which may be a key that was put in the wrong place.
        try:
            parts = urlsplit(self.url)
            is_address = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            is_address = False
        if not is_address or re.search(r"[\s\\]", self.url) or not self.url.isprintable():
            raise UsageError('[engine] needs a line such as url = "http://localhost:8000/v1".')
        if "@" in parts.netloc or parts.query or parts.fragment:
            raise UsageError(
                "[engine] url is stored with each model, so it may hold no password and no ?query."
                " Put the key in the environment variable that key_variable names."
            )
        if not re.fullmatch("[A-Z_][A-Z0-9_]{0,63}", self.key_variable):
            raise UsageError(
                "[engine] key_variable is the name of an environment variable, such as"
                " OPENAI_API_KEY, and not the key itself."
            )
        if not self.model:
            raise UsageError('[engine] needs a line model = "…", with the name the server knows.')
        if taken := self.request.keys() & _OUR_FIELDS:
            raise UsageError(f"[engine] request cannot set {min(taken)}: corpusal does.")
