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
    return _base(language) in _identifier().labels


def other_language(texts: pl.Series, language: str) -> pl.Series:
    """For each text that is clearly not in `language`, the code of its own; else null."""
    if not can_identify(language):
        raise UsageError(f"The language identifier does not know {language}.")
    identifier, expected = _identifier(), _base(language)

    def rival(text: str) -> str | None:
        if len(text.encode()) < _SHORTEST:
            return None
        found, probability = identifier.classify(text)
        if found == expected or probability < _RIVAL_AT_LEAST:
            return None
        return str(found) if dict(identifier.rank(text))[expected] < _OWN_AT_MOST else None

    return pl.Series([rival(text) for text in texts], dtype=pl.String)


def _base(language: str) -> str:
    base = base_language(language)
    return {"nb": "no"}.get(base, base)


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
