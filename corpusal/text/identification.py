"""Language identification, which speaks up only when it is sure."""

from functools import cache
from typing import Any

import polars as pl

from corpusal.errors import MissingPartError, UsageError
from corpusal.text.languages import base_language

_SHORTEST = 20  # bytes; names and stock phrases belong to no language
_RIVAL_AT_LEAST = 0.5
_OWN_AT_MOST = 0.001


def can_identify(language: str) -> bool:
    return base_language(language) in map(base_language, _identifier().labels)


def other_language(texts: pl.Series, language: str) -> pl.Series:
    """For each text that is clearly not in `language`, the code of its own; else null."""
    if not can_identify(language):
        raise UsageError(f"The language identifier does not know {language}.")
    identifier, expected = _identifier(), base_language(language)

    def rival(text: str) -> str | None:
        if len(text.encode()) < _SHORTEST:
            return None
        found, probability = identifier.classify(text)
        if base_language(found) == expected or probability < _RIVAL_AT_LEAST:
            return None
        own = sum(p for label, p in identifier.rank(text) if base_language(label) == expected)
        return str(found) if own < _OWN_AT_MOST else None

    return pl.Series([rival(text) for text in texts], dtype=pl.String)


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    try:
        return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    except OSError as error:  # it unpacks its model into the temporary folder
        raise MissingPartError(
            f"The language identifier cannot be unpacked ({error.strerror}). Free some space in"
            " the temporary folder, or point TMPDIR at another."
        ) from None
