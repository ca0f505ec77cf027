"""TMX 1.1 to 1.4: translation memories, with any number of languages in a unit."""

from collections.abc import Iterator
from functools import cache

from corpusal.formats import languages, markup
from corpusal.formats.files import InputFile
from corpusal.formats.markup import XML_LANG, Element
from corpusal.formats.segments import Request, Unit


def read(file: InputFile, request: Request) -> Iterator[Unit]:
    source_code, target_code = request.codes
    codes: set[str] = set()

    @cache
    def side_of(code: str) -> tuple[str, int] | None:
        codes.add(code)
        return languages.side_of(code, source_code, target_code)

    for unit in markup.elements(file, request.layout.encoding, "tmx", "tu"):
        best: dict[str, tuple[int, Element]] = {}
        for variant in unit.iterchildren("{*}tuv"):
            side = side_of(variant.get(XML_LANG) or variant.get("lang") or "(none)")
            if side and (side[0] not in best or side[1] > best[side[0]][0]):
                best[side[0]] = side[1], variant
        source, target = (
            _text(file, best[name][1]) if name in best else None for name in ("source", "target")
        )
        skip = None if source is not None else f"no text in {source_code}"
        order = unit.findtext("{*}prop[@type='x-order']") if request.purpose == "returns" else None
        yield Unit(markup.line_of(unit), unit.get("tuid"), source, target, None, skip, order)

    found = {side[0] for code in list(codes) if (side := side_of(code))}
    # An export that comes back untouched has no other language at all, and is not an error.
    untouched = request.purpose == "returns" and all(map(side_of, list(codes)))
    needed = {"source"} if request.purpose == "pool" or untouched else {"source", "target"}
    if codes and not needed <= found:
        raise file.error(languages.mismatch(codes, request))


def _text(file: InputFile, variant: Element) -> str:
    segment = next(variant.iterchildren("{*}seg"), None)
    return "" if segment is None else markup.plain_text(file, segment)
