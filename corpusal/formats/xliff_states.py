"""Why a filled XLIFF target is not a translator's finished work, by each tool's marks."""

import re

from corpusal.formats.markup import Element

TRADOS = "{http://sdl.com/FileTypes/SdlXliff/1.0}"
MEMOQ = "{MQXliff}"
PHRASE = "{http://www.memsource.com/mxlf/2.0}"

PARTLY = "partly translated"
_UNTOUCHED = "untouched copy of the source"
_MACHINE = "untouched machine draft"
_SUGGESTION = "unconfirmed suggestion"
_REJECTED = "rejected in review"
_UNFINISHED = "marked as not yet translated"

_CONFIRMED = ("translated", "reviewed", "signed-off", "final")
_MEMOQ_STATES = {
    "MachineTranslated": _MACHINE,
    "AssembledFromFragments": _SUGGESTION,
    "Rejected": _REJECTED,
}


def of_unit(unit: Element, translation: Element, *, is_copy: bool, trusts_new: bool) -> str | None:
    """For XLIFF 1.2. `trusts_new` is whether a target may have been filled by a program that
    leaves its state alone, as many do."""
    state, status = translation.get("state"), unit.get(f"{MEMOQ}status", "")
    if (confirmed := unit.get(f"{PHRASE}confirmed")) is not None:
        return _of_phrase(unit, is_copy) if confirmed in ("0", "false") else None
    if status in _MEMOQ_STATES:
        return _MEMOQ_STATES[status]
    if status == "PreTranslated" and not re.match("10[012]", unit.get(f"{MEMOQ}percent", "100")):
        return _SUGGESTION
    if state in _CONFIRMED or unit.get("approved") == "yes" or status.endswith("Confirmed"):
        return None
    is_waiting = state in ("needs-translation", "needs-l10n")
    if is_copy and (is_waiting or state == "new" or status == "NotStarted"):
        return _UNTOUCHED
    return _of_qualifier(translation.get("state-qualifier", "")) or (
        _UNFINISHED if is_waiting or (state == "new" and not trusts_new) else None
    )


def of_segment(segment: Element, *, is_copy: bool, trusts_new: bool) -> str | None:
    """For XLIFF 2. Tools say in `subState` what XLIFF 1.2 said in its state and qualifier."""
    if segment.get("state") != "initial":
        return None
    if is_copy:
        return _UNTOUCHED
    detail = segment.get("subState", "").rpartition(":")[2]
    return _of_qualifier(detail) or (None if trusts_new and not detail else _UNFINISHED)


def of_trados_segment(segment: Element, source: str, *, is_copy: bool) -> str | None:
    level, origin = segment.get("conf", "Draft"), segment.get("origin")
    if level.startswith("Rejected"):
        return _REJECTED
    if level not in ("Draft", "Unspecified") or not re.search(r"[^\W\d]", source):
        return None
    if origin in ("mt", "nmt", "amt"):
        return _MACHINE
    if origin == "tm" and segment.get("percent") != "100":
        return _SUGGESTION
    return _UNTOUCHED if is_copy else None


def _of_phrase(unit: Element, is_copy: bool) -> str | None:
    origin = unit.get(f"{PHRASE}trans-origin")
    if origin == "mt":
        return _MACHINE
    if origin == "tm" and not unit.get(f"{PHRASE}score", "").startswith("1"):  # 1.0 is 100%
        return _SUGGESTION
    return _UNTOUCHED if is_copy else None


def _of_qualifier(qualifier: str) -> str | None:
    if qualifier.startswith("rejected"):
        return _REJECTED
    if qualifier in ("mt", "mt-suggestion", "leveraged-mt"):
        return _MACHINE
    return _SUGGESTION if re.match("fuzzy|id-match|tm-suggestion|leveraged", qualifier) else None
