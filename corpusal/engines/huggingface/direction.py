"""How a model is told which way to translate: by its own language codes, or by a prefix."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from corpusal.errors import UsageError
from corpusal.text.languages import base_language, likely_script, region_of

# NLLB names Pashto, Quechua and Fula by one of their varieties, which CLDR does not alias.
_VARIETIES = {"ps": "pbt", "qu": "quy", "ff": "fuv"}


@dataclass(frozen=True)
class Direction:
    source: str
    target: str
    source_code: str  # the model's code for the language, if the user gave it
    target_code: str
    prefix: str | None  # None if neither the user nor the model's configuration gives one


def listed_prefix(config: Mapping[str, Any], source: str, target: str) -> str | None:
    """The prefix that a model's configuration lists for the pair, as T5's does."""
    wanted = [base_language(source), base_language(target)]
    for name, task in (config.get("task_specific_params") or {}).items():
        pair = name.removeprefix("translation_").split("_to_")
        if [base_language(code) for code in pair] == wanted:
            prefix: str | None = task.get("prefix")
            return prefix
    return None


def language_code(language: str, given: str, known: Sequence[str]) -> str:
    """The model's name for a language: fr is fra_Latn to NLLB, and fr_XX to mBART."""
    if given and given not in known:
        raise UsageError(f"The model has no language {given!r}. Its codes look like {known[0]}.")
    if given:
        return given
    tags = {code: code.removesuffix("_XX").replace("_Hang", "_Kore") for code in known}
    candidates = [code for code in known if _is_same_language(language, tags[code])]
    if not candidates and (variety := _VARIETIES.get(base_language(language))):
        candidates = [code for code in known if code == f"{variety}_{likely_script(language)}"]
    if not candidates:
        raise UsageError(
            f"The model has no code for the language {language}. Give the nearest with source_code"
            f" or target_code under [engine]; its codes look like {known[0]}."
        )

    def fit(code: str) -> tuple[bool, bool, bool]:
        region = region_of(tags[code])
        spelt_alike = code.startswith(language.lower())  # apc and ajp are aliases, yet both in NLLB
        return region == region_of(language), region is None, spelt_alike

    return max(candidates, key=fit)


def _is_same_language(one: str, other: str) -> bool:
    """The region may differ, but not the script."""
    scripts = {likely_script(one), likely_script(other)} - {None}
    return base_language(one) == base_language(other) and len(scripts) <= 1
