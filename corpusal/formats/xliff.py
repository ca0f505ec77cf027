"""Reading XLIFF 1.1, 1.2 and 2.x, and the marks that Trados and memoQ add to it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from corpusal.formats import languages, markup
from corpusal.formats.files import InputFile
from corpusal.formats.markup import Element, name_of, plain_text
from corpusal.formats.segments import ORDER_REFERENCE, Request, Unit

_TRADOS = "{http://sdl.com/FileTypes/SdlXliff/1.0}"
_MEMOQ = "{MQXliff}"
_NOT_BEGUN = ("new", "needs-translation", "initial", "NotStarted")
_CONFIRMED = ("translated", "reviewed", "signed-off", "final")
_UNTOUCHED = "untouched copy of the source"
_MACHINE = "untouched machine draft"
_SUGGESTION = "unconfirmed suggestion"
_REJECTED = "rejected in review"
_PARTLY = "partly translated"
_MEMOQ_STATES = {
    "MachineTranslated": _MACHINE,
    "AssembledFromFragments": _SUGGESTION,
    "Rejected": _REJECTED,
}
# Scripts whose sentences follow each other without a space.
_UNSPACED = re.compile(r"[\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]")


@dataclass(frozen=True)
class _Texts:
    source: str
    target: str | None
    skip: str | None


def read(file: InputFile, request: Request) -> Iterator[Unit]:
    found: set[str] = set()
    fitted = False

    @cache
    def direction(*codes: str | None) -> languages.Direction | None:
        found.update(filter(None, codes))
        return languages.direction(codes[0], codes[1], request)

    parent = None
    for unit in markup.elements(file, request.layout.encoding, "xliff", "trans-unit", "unit"):
        if parent is None or unit.getparent() is not parent:
            parent, inherited, trados = unit.getparent(), _inherited(unit), "sdl" in unit.nsmap
        way = direction(
            inherited.get("source-language", inherited.get("srcLang")) or _language(unit, "source"),
            inherited.get("target-language", inherited.get("trgLang")) or _language(unit, "target"),
        )
        fitted = fitted or way is not None
        texts = _version_2(file, unit) if name_of(unit) == "unit" else _version_1(file, unit)
        skip = texts.skip
        if unit.get("translate", inherited.get("translate")) == "no":
            skip = "marked as not to translate"
        source, target, skip = languages.oriented(texts.source, texts.target, skip, way)
        # Trados and memoQ number units anew, so only the source says which sentence this is.
        unit_id = None if trados or unit.get(f"{_MEMOQ}status") else unit.get("id")
        document = inherited.get("original") or None
        order = _order(unit, document) if request.purpose == "returns" else None
        yield Unit(markup.line_of(unit), unit_id, source, target, document, skip, order)
    if found and not fitted:
        raise file.error(languages.mismatch(found, request))


def _order(unit: Element, original: str | None) -> str | None:
    """From the unit's note, or the name of its file, whichever the translator's tool has kept."""
    notes = (note.text or "" for note in unit.iter("{*}note"))
    found = re.search(ORDER_REFERENCE, " ".join([*notes, original or ""]))
    return found[0] if found else None


def _inherited(unit: Element) -> dict[str, str]:
    """The attributes of the groups, file and root around a unit; the nearest wins."""
    around = reversed(list(unit.iterancestors()))
    return {str(name): str(value) for node in around for name, value in node.items()}


def _language(unit: Element, side: str) -> str | None:
    text = unit.find(f"{{*}}{side}")
    return None if text is None else text.get(markup.XML_LANG)


def _version_1(file: InputFile, unit: Element) -> _Texts:
    original, translation = unit.find("{*}source"), unit.find("{*}target")
    source = "" if original is None else plain_text(file, original)
    if translation is None:
        return _Texts(source, None, None)
    segmented = unit.find("{*}seg-source")
    sources = {} if segmented is None else _segments(file, segmented)
    targets = _segments(file, translation)
    target = plain_text(file, translation)
    if len(targets) > 1 and _without_spaces(target) == _without_spaces("".join(targets.values())):
        target = _joined(list(targets.values()))
    if not target.strip():
        return _Texts(source, None, None)

    # A segment that the target lacks is untranslated; with no segmented source, an empty one is.
    expected = [mid for mid, text in sources.items() if text.strip()] if sources else targets
    if targets and not all(targets.get(mid, "").strip() for mid in expected):
        return _Texts(source, target, _PARTLY)
    for segment in unit.iterfind(f"{_TRADOS}seg-defs/{_TRADOS}seg"):
        mid = segment.get("id", "").replace(" ", "_x0020_")
        if reason := _trados_skip_reason(
            segment, sources.get(mid, source), targets.get(mid, target)
        ):
            return _Texts(source, target, reason)
    return _Texts(source, target, _skip_reason(unit, translation, source, target))


def _skip_reason(unit: Element, translation: Element, source: str, target: str) -> str | None:
    """Why a filled target of XLIFF 1.2 is not a translator's work."""
    state, status = translation.get("state"), unit.get(f"{_MEMOQ}status", "")
    if status in _MEMOQ_STATES:
        return _MEMOQ_STATES[status]
    if status == "PreTranslated" and unit.get(f"{_MEMOQ}percent", "100") not in (
        "100",
        "101",
        "102",
    ):
        return _SUGGESTION
    if state in _CONFIRMED or unit.get("approved") == "yes":
        return None
    # Many tools fill a target and leave its state alone, so the state by itself proves nothing.
    if (state in _NOT_BEGUN or status in _NOT_BEGUN) and _without_spaces(source) == _without_spaces(
        target
    ):
        return _UNTOUCHED
    qualifier = translation.get("state-qualifier", "")
    if qualifier.startswith("rejected"):
        return _REJECTED
    return _MACHINE if qualifier in ("mt-suggestion", "leveraged-mt") else None


def _trados_skip_reason(segment: Element, source: str, target: str) -> str | None:
    level, origin = segment.get("conf", "Draft"), segment.get("origin")
    if level.startswith("Rejected"):
        return _REJECTED
    if level not in ("Draft", "Unspecified") or not re.search(r"[^\W\d]", source):
        return None
    if origin in ("mt", "nmt", "amt"):
        return _MACHINE
    if origin == "tm" and segment.get("percent") != "100":
        return _SUGGESTION
    return _UNTOUCHED if _without_spaces(source) == _without_spaces(target) else None


def _segments(file: InputFile, element: Element) -> dict[str, str]:
    marks = (mark for mark in element.iter("{*}mrk") if mark.get("mtype") == "seg")
    return {mark.get("mid", f"#{at}"): plain_text(file, mark) for at, mark in enumerate(marks)}


def _version_2(file: InputFile, unit: Element) -> _Texts:
    sources: list[str] = []
    targets: list[tuple[int, str]] = []
    skip_reasons: list[str | None] = []  # for each segment that has something to translate
    translated = False
    for position, part in enumerate(unit.iterchildren("{*}segment", "{*}ignorable"), 1):
        original, translation = part.find("{*}source"), part.find("{*}target")
        source = "" if original is None else plain_text(file, original)
        target = "" if translation is None else plain_text(file, translation)
        order = "" if translation is None else translation.get("order", "")
        if name_of(part) == "ignorable":
            target = target or source
        elif target.strip():
            translated = True
            untouched = part.get("state") == "initial" and _without_spaces(
                source
            ) == _without_spaces(target)
            skip_reasons.append(_UNTOUCHED if untouched else None)
        elif source.strip():
            skip_reasons.append(_PARTLY)
        sources.append(source)
        targets.append((int(order) if order.isdecimal() else position, target))
    if not translated:
        return _Texts(_joined(sources), None, None)
    skip = (_PARTLY if None in skip_reasons else skip_reasons[0]) if any(skip_reasons) else None
    return _Texts(_joined(sources), _joined([text for _, text in sorted(targets)]), skip)


def _joined(segments: list[str]) -> str:
    """Tools that split a unit often drop the space between its sentences."""
    parts: list[str] = []
    for segment in filter(None, segments):
        seam = parts[-1][-1] + segment[0] if parts else " "
        if not (seam[0].isspace() or seam[-1].isspace() or _UNSPACED.search(seam)):
            parts.append(" ")
        parts.append(segment)
    return "".join(parts)


def _without_spaces(text: str) -> str:
    return "".join(text.split())
