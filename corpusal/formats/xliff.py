"""Reading XLIFF 1.1, 1.2 and 2.x, and what Trados, memoQ and Phrase add to it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache

from corpusal.formats import languages, markup, notes, term_status, xliff_states
from corpusal.formats.files import InputFile
from corpusal.formats.inline import InlineText, markup_of
from corpusal.formats.markup import Element, name_of
from corpusal.formats.segments import ORDER_REFERENCE, Request, Unit
from corpusal.formats.xliff_states import MEMOQ, PARTLY, PHRASE, TRADOS
from corpusal.text.words import join_sentences

_SIDES = ("source", "target")  # a unit with only these, and no codes, needs no further search
_OWN_FILE = re.compile(f"corpusal|{ORDER_REFERENCE}")
_CATALOGUE_TYPE = re.compile(r"(?i)(x-)?(po|resx|winres|java\w+bundle|(gettext|android|qt|json).*)")
_CATALOGUE_NAME = re.compile(
    r"(?i)(\.(pot?|properties|resx|(xc)?strings|json|arb|ya?ml|ts)|strings\.xml|ng2?\.template)$"
)
# Contexts that place a string in the program's files, which tells a translator nothing.
_PLACE = re.compile(r"sourcefile|linenumber|database|record|element|numparams|x-mmq.*|x-sdl.*")
# Kinds of context or note that tell entries apart: gettext's, Qt's and Angular's.
_MEANING = re.compile(r"(?i)(x-)?([\w-]+-)?(msgctxt|meaning|disambiguation)|(x-)?context")
# The notes that --with-metadata writes. Orders that are still out may have them with no label.
_METADATA = ("batch", "rank", "score", "strategy", "words", "state", "vendor")


@dataclass(frozen=True)
class _Texts:
    source: str
    target: str | None
    skip: str | None


@dataclass
class _Trados:
    """What Trados keeps ahead of the units, by id."""

    codes: dict[str, str] = field(default_factory=dict)
    comments: dict[str, list[str]] = field(default_factory=dict)

    def add(self, element: Element) -> None:
        if element.tag == f"{TRADOS}cmt-def":
            texts = [comment.text or "" for comment in element.iter("{*}Comment")]
            self.comments[element.get("id", "")] = texts
        elif element.tag == f"{TRADOS}tag":  # structure, <st>, is never a word
            is_structure = element.find("{*}st") is not None
            self.codes[element.get("id", "")] = "</st>" if is_structure else _native(element)


def read(file: InputFile, request: Request) -> Iterator[Unit]:
    labels, inline, trados = languages.Labels(file, request), InlineText(file), _Trados()
    direction, fitted, parent = cache(labels.direction), False, None
    is_return = request.purpose == "returns"
    tags = "trans-unit", "unit", "tag", "cmt-def"
    for unit in markup.elements(file, request.layout.encoding, "xliff", *tags):
        if not (name := name_of(unit)).endswith("unit"):
            trados.add(unit)
            continue
        if parent is None or unit.getparent() is not parent:
            parent, inherited = unit.getparent(), _inherited(unit)
            shared = _group_notes(parent)
            document = inherited.get("original") or None
            is_own = bool(_OWN_FILE.fullmatch(document or ""))
            keeps_tags = is_own or _is_catalogue(inherited, is_return=is_return)
            is_trados, is_phrase = (ns[1:-1] in unit.nsmap.values() for ns in (TRADOS, PHRASE))
        way = direction(
            inherited.get("source-language", inherited.get("srcLang")) or _language(unit, "source"),
            inherited.get("target-language", inherited.get("trgLang")) or _language(unit, "target"),
        )
        fitted = fitted or way is not None

        datatype = unit.get("datatype") or inherited.get("datatype")
        is_bare = all(not len(part) and str(part.tag).endswith(_SIDES) for part in unit)
        natives = trados.codes if is_trados or is_bare else _natives(unit)
        kind = markup_of(datatype or "plaintext", keeps_tags=keeps_tags, is_return=is_return)
        inline.start(kind, natives, is_phrase=is_phrase)
        read_texts = _version_2 if name == "unit" else _version_1
        texts = read_texts(inline, unit, trusts_new=is_own or is_return)
        source, target, skip = languages.oriented(texts.source, texts.target, texts.skip, way)
        is_header = unit.get("restype") == "x-gettext-domain-header"
        if is_header or unit.get("translate", inherited.get("translate")) == "no":
            skip = "marked as not to translate"
            source = None if request.purpose == "pool" else source  # a pool takes any source

        # These tools number units anew, so only the source says which sentence this is.
        unit_id = None if is_trados or is_phrase or unit.get(f"{MEMOQ}status") else unit.get("id")
        said = [*shared, *(() if is_bare else _notes(unit, trados, with_contexts=not is_return))]
        if request.is_glossary:
            flags = unit.get("weblate-flags", "").split(",")
            skip = skip or term_status.objection(("note", text) for text in (*flags, *said))
        context = None if is_bare else notes.context_in(said) or _context(unit)
        said = [text for text in said if text != context]
        order = None
        if is_return:
            contexts = (each.text or "" for each in unit.iter("{*}context"))
            order = notes.order_in([document or "", *said, *contexts])
            said = said[len(shared) :]
        remarks = notes.comment_and_note(said, request.purpose) if said else ()
        found = Unit(markup.line_of(unit), unit_id, source, target, document, skip, order, *remarks)
        yield found._replace(context=context) if context else found
    if labels.found and not fitted:
        labels.report_mismatch()


def _inherited(unit: Element) -> dict[str, str]:
    """The attributes of the groups, file and root around a unit; the nearest wins."""
    around = reversed(list(unit.iterancestors()))
    return {str(name): str(value) for node in around for name, value in node.items()}


def _is_catalogue(attributes: dict[str, str], *, is_return: bool) -> bool:
    """Or a tool's file around an export, in which the tool may have made codes of the tags."""
    name = attributes.get("original", "")
    return bool(
        _CATALOGUE_TYPE.fullmatch(attributes.get("datatype", ""))
        or _CATALOGUE_NAME.search(name)
        or (is_return and re.search(r"(?i)\.xli?f+2?$", name))
    )


def _language(unit: Element, side: str) -> str | None:
    text = unit.find(f"{{*}}{side}")
    return None if text is None else text.get(markup.XML_LANG)


def _native(definition: Element) -> str:
    names = "{*}ph", "{*}bpt", f"{PHRASE}content"
    return next(filter(None, map(definition.findtext, names)), "")


def _natives(unit: Element) -> dict[str, str]:
    """The original codes of XLIFF 2 and of Phrase. <cp> is a control character."""
    return {
        each.get("id", ""): _native(each) if each.tag == f"{PHRASE}mark" else each.text or " "
        for each in unit.iter("{*}data", f"{PHRASE}mark")
        if each.text or len(each)
    }


def _group_notes(parent: Element | None) -> list[str]:
    if parent is None or name_of(parent) != "group":
        return []
    holders = parent.iterchildren("{*}note", "{*}notes", "{*}context-group")
    return [text for each in holders for text in _notes(each, _Trados(), with_contexts=True)]


def _notes(holder: Element, trados: _Trados, *, with_contexts: bool) -> Iterator[str]:
    for each in holder.iter("{*}note", "{*}context", f"{MEMOQ}comment", "{*}mrk", "{*}sm"):
        name = name_of(each)
        if name in ("mrk", "sm"):
            yield from trados.comments.get(each.get(f"{TRADOS}cid", ""), ())
            if each.get("type") == "comment":
                yield each.get("value", "")
        elif name == "context":
            if with_contexts and not _PLACE.fullmatch(each.get("context-type", "")):
                yield each.text or ""
        elif each.get("deleted") != "true" and _kind_of(each) not in (*_METADATA, "location"):
            yield each.text or ""


def _context(unit: Element) -> str | None:
    for each in unit.iter("{*}context", "{*}note"):
        if _MEANING.fullmatch(each.get("context-type") or _kind_of(each) or "") and each.text:
            return each.text
    return None


def _kind_of(note: Element) -> str | None:
    return note.get("from") or note.get("category")


def _version_1(inline: InlineText, unit: Element, *, trusts_new: bool) -> _Texts:
    parts = {name_of(part): part for part in reversed(unit)}
    original, segmented, translation = map(parts.get, ("source", "seg-source", "target"))
    source = "" if original is None else inline.read(original, is_source=True)
    if translation is None:
        return _Texts(source, None, None)
    sources = {} if segmented is None else _segments(inline, segmented)
    targets = _segments(inline, translation) if len(translation) else {}
    target = inline.read(translation)
    if len(targets) > 1 and _are_equal(target, "".join(targets.values())):
        target = join_sentences(targets.values())
    if not target.strip():
        return _Texts(source, None, None)

    # A segment that the target lacks is untranslated; with no segmented source, an empty one is.
    expected = [mid for mid, text in sources.items() if text.strip()] if sources else targets
    if targets and not all(targets.get(mid, "").strip() for mid in expected):
        return _Texts(source, target, PARTLY)
    for segment in unit.iter(f"{TRADOS}seg"):
        mid = segment.get("id", "").replace(" ", "_x0020_")
        own = sources.get(mid, source)
        is_copy = _are_equal(own, targets.get(mid, target))
        if reason := xliff_states.of_trados_segment(segment, own, is_copy=is_copy):
            return _Texts(source, target, reason)
    is_copy = _are_equal(source, target)
    skip = xliff_states.of_unit(unit, translation, is_copy=is_copy, trusts_new=trusts_new)
    return _Texts(source, target, skip)


def _segments(inline: InlineText, element: Element) -> dict[str, str]:
    marks = (mark for mark in element.iter("{*}mrk") if mark.get("mtype") == "seg")
    return {mark.get("mid", f"#{at}"): inline.read(mark) for at, mark in enumerate(marks)}


def _version_2(inline: InlineText, unit: Element, *, trusts_new: bool) -> _Texts:
    parts = list(unit.iterchildren("{*}segment", "{*}ignorable"))
    originals = (part.find("{*}source") for part in parts)
    # All sources come first, since a code may move to another segment.
    sources = ["" if each is None else inline.read(each, is_source=True) for each in originals]
    targets: list[tuple[int, str]] = []
    skip_reasons: list[str | None] = []  # for each segment that has something to translate
    translated = False
    for position, (part, source) in enumerate(zip(parts, sources, strict=True), 1):
        translation = part.find("{*}target")
        target = "" if translation is None else inline.read(translation)
        order = "" if translation is None else translation.get("order", "")
        if name_of(part) == "ignorable":
            target = target or source
        elif target.strip():
            translated, is_copy = True, _are_equal(source, target)
            skip_reasons.append(
                xliff_states.of_segment(part, is_copy=is_copy, trusts_new=trusts_new)
            )
        elif source.strip():
            skip_reasons.append(PARTLY)
        targets.append((int(order) if order.isdecimal() else position, target))
    if not translated:
        return _Texts(join_sentences(sources), None, None)
    skip = (PARTLY if None in skip_reasons else skip_reasons[0]) if any(skip_reasons) else None
    target = join_sentences(text for _, text in sorted(targets))
    return _Texts(join_sentences(sources), target, skip)


def _are_equal(one: str, other: str) -> bool:
    if one.lstrip()[:1] != other.lstrip()[:1]:
        return False
    return "".join(one.split()) == "".join(other.split())
