"""TMX 1.1 to 1.4: translation memories, with any number of languages in a unit."""

import re
from collections.abc import Iterator
from functools import cache

from corpusal.formats import markup, notes, term_status
from corpusal.formats.files import InputFile
from corpusal.formats.inline import InlineText, markup_of
from corpusal.formats.languages import Labels
from corpusal.formats.markup import XML_LANG, Element
from corpusal.formats.segments import Request, Unit

# Trados and memoQ keep hashes and neighbouring segments in properties with longer names.
_NOTE = re.compile(r"(?i)(x-|txt::)?(context|note|comment|description)")


def read(file: InputFile, request: Request) -> Iterator[Unit]:
    labels, inline = Labels(file, request), InlineText(file)
    source_code, target_code = request.codes
    is_return = request.purpose == "returns"
    markup_for = cache(markup_of)
    header: dict[str, str] = {}

    @cache
    def side_of(code: str) -> tuple[str, int] | None:
        to_source, to_target = labels.fit(code, source_code), labels.fit(code, target_code)
        if to_source == to_target:
            return None
        return ("source", to_source) if to_source > to_target else ("target", to_target)

    for unit in markup.elements(file, request.layout.encoding, "tmx", "header", "tu"):
        if unit.tag.endswith("header"):
            header = {str(name): str(value) for name, value in unit.items()}
            continue
        best: dict[str, tuple[int, Element]] = {}
        remarks: list[Element] = []
        for child in unit:
            if not str(child.tag).endswith("tuv"):
                remarks.append(child)
                continue
            side = side_of(child.get(XML_LANG) or child.get("lang") or "(none)")
            if side and (side[0] not in best or side[1] > best[side[0]][0]):
                best[side[0]] = side[1], child
        datatype = unit.get("datatype") or header.get("datatype")
        is_own = header.get("creationtool") == "corpusal"
        inline.start(markup_for(datatype, keeps_tags=is_own, is_return=is_return), {})
        source = _text(inline, best.get("source"), remarks, is_source=True)
        on_target = remarks if is_return or request.is_glossary else []
        target = _text(inline, best.get("target"), on_target, is_source=False)
        skip = None if source is not None else f"no text in {source_code}"
        if request.is_glossary:
            fields = ((each.get("type", "note"), each.text or "") for each in remarks)
            skip = skip or term_status.objection(fields)
        said = _said(remarks, request, is_own=is_own) if remarks else ()
        yield Unit(markup.line_of(unit), unit.get("tuid"), source, target, None, skip, *said)

    codes = list(labels.found)
    found = {side[0] for code in codes if (side := side_of(code))}
    # An export that comes back untouched has no other language at all, and is not an error.
    untouched = is_return and all(map(side_of, codes))
    needed = {"source"} if request.purpose == "pool" or untouched else {"source", "target"}
    if codes and not needed <= found:
        labels.report_mismatch()


def _text(
    inline: InlineText,
    variant: tuple[int, Element] | None,
    remarks: list[Element],
    *,
    is_source: bool,
) -> str | None:
    """Also adds the variant's notes and properties to `remarks`."""
    if variant is None:
        return None
    segment = variant[1]  # some programs leave out <seg>
    for child in variant[1]:
        if str(child.tag).endswith("seg"):
            segment = child
        else:
            remarks.append(child)
    return inline.read(segment, is_source=is_source)


def _said(
    remarks: list[Element], request: Request, *, is_own: bool
) -> tuple[str | None, str | None, str | None, None, str | None]:
    """A unit's fields from its order to its context."""
    texts, orders, context = [], [], None
    for remark in remarks:
        kind, text = remark.get("type", ""), remark.text or ""
        if kind == "x-order":
            orders.append(text)
        elif _is_context(kind, text) or (is_own and kind == "x-context"):
            context = text
        elif str(remark.tag).endswith("note") or (_NOTE.fullmatch(kind) and _has_letter(text)):
            texts.append(text)
    if not (texts or orders):
        return None, None, None, None, context
    order = notes.order_in(orders + texts) if request.purpose == "returns" else None
    return order, *notes.comment_and_note(texts, request.purpose), None, context


def _is_context(kind: str, text: str) -> bool:
    name = re.sub("^(x-|txt::)", "", kind.lower())
    is_label = name == "context" and _has_letter(text) and re.match(notes.CONTEXT_LABEL, text)
    return bool(is_label) or name == "msgctxt"


def _has_letter(text: str) -> bool:
    """Trados's `x-Context` is a pair of hashes."""
    return bool(re.search(r"[^\W\d]", text))
