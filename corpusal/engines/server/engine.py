"""The server engine. A model is the pairs and terms that its prompts may quote."""

import json
import re
from collections.abc import Collection
from dataclasses import asdict
from pathlib import Path
from typing import Any

from corpusal.engines.base import Engine, TrainingData, Translator
from corpusal.engines.server.settings import ServerSettings
from corpusal.errors import UsageError
from corpusal.runtime.install import require
from corpusal.text.prompts import Prompt
from corpusal.validation import validated

PAIRS_FILE, TERMS_FILE = "pairs.parquet", "terms.parquet"

# The name of a field for a key, in JSON: api_key or access_token, but not max_tokens or eos_token.
_KEY_FIELD = re.compile(
    r'"(key|token|[\w-]*(api.?key|(access|auth).?(key|token)|secret|password|authorization))":',
    re.IGNORECASE,
)
_KEY_IN_SETTINGS = (
    "A key under [engine] would be stored and shared with the project. Put it in the environment"
    f" variable {ServerSettings.key_variable}, or name another with key_variable."
)


class ServerEngine(Engine):
    name = "server"
    decoding_options = ("url",)
    connection_options = ("key_variable", "concurrency", "timeout", "retries")
    takes_glossary = True

    def __post_init__(self) -> None:
        if self.options.keys() & {"key", "api_key"}:
            raise UsageError(_KEY_IN_SETTINGS)
        self.prompt()

    @property
    def parsed(self) -> ServerSettings:
        """The options, checked, on top of the defaults."""
        return validated(ServerSettings, self.options, "[engine]")

    @property
    def pretrained(self) -> bool:
        return True

    @property
    def scores(self) -> tuple[str, ...]:
        return ("lc",)

    def prompt(self) -> Prompt:
        settings = self.parsed
        return Prompt(self.source, self.target, settings.prompt, settings.system)

    def addresses(self) -> list[str]:
        return [self.parsed.url]

    def permissions(self) -> list[str]:
        settings = self.parsed
        return [f"send text, and the key in ${settings.key_variable}, to {settings.url}"]

    def check(self, scores: Collection[str] = ()) -> None:
        require("server", "The server engine")
        if lacking := sorted({*scores, *["rttl"] * self.reverse} - {"lc"}):
            raise UsageError(
                f"A server scores only its own best translation, so it cannot give {lacking[0]}."
                " Choose lc, or run the model with the huggingface engine."
            )

    def settings(self) -> dict[str, Any]:
        left_out = (*self.decoding_options, *self.connection_options)
        return {key: value for key, value in asdict(self.parsed).items() if key not in left_out}

    def train(self, data: TrainingData, folder: Path, work: Path, seed: int) -> dict[str, float]:
        if _KEY_FIELD.search(json.dumps(self.parsed.request, default=str)):
            raise UsageError(_KEY_IN_SETTINGS)
        terms = data.pairs.clear() if data.glossary is None else data.glossary
        data.pairs.write_parquet(folder / PAIRS_FILE)
        terms.write_parquet(folder / TERMS_FILE)
        return {"terms": terms.height}

    def load(self, folder: Path) -> Translator:
        import polars as pl

        self.check()
        from corpusal.engines.server.translator import ServerTranslator

        try:
            pairs, terms = (
                pl.read_parquet(folder / f, glob=False) for f in (PAIRS_FILE, TERMS_FILE)
            )
        except pl.exceptions.PolarsError as error:
            raise ValueError(error) from None
        # A project's cache is cleared when text is removed, and is not exported with a model.
        # Models share no replies: nothing tells whether the server still has the same weights.
        replies = self.root / "cache" / "replies" / folder.name if self.gate else folder / "replies"
        return ServerTranslator(self.parsed, self.prompt(), self.gate, pairs, terms, replies)
