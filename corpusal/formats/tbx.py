"""Reading TBX termbases, under the element names of version 2 and of version 3."""

import re
from collections.abc import Iterator
from itertools import chain, filterfalse, product

from corpusal.formats import languages, markup
from corpusal.formats.decoding import peek_text, root_name
from corpusal.formats.files import InputFile
from corpusal.formats.markup import Element
from corpusal.formats.segments import Request, Unit

_CONCEPTS = ("termEntry", "conceptEntry")
# administrativeStatus and normativeAuthorization are the standard's; tools have a plain Status.
_STATUS = re.compile(r"status|authorization", re.IGNORECASE)
_DEPRECATED = re.compile(
    r"deprecated|superseded|obsolete|forbidden|rejected|not ?recommended", re.IGNORECASE
)


def read(file: InputFile, request: Request) -> Iterator[Unit]:
    """A unit for each of a concept's source terms with each of its target terms."""
    root = "martif" if root_name(peek_text(file)) == "martif" else "tbx"
    found: set[str] = set()
    has_source = has_target = False
    for concept in markup.elements(file, request.layout.encoding, root, *_CONCEPTS):
        sections = list(concept.iterchildren("{*}langSet", "{*}langSec"))
        found.update(map(_language, sections))
        sides = [_terms(_closest(sections, side, request)) for side in ("source", "target")]
        has_source, has_target = has_source or bool(sides[0]), has_target or bool(sides[1])
        for term in filter(_is_deprecated, chain(*sides)):
            yield Unit(markup.line_of(term), skip="deprecated term")
        if not all(sides):
            yield Unit(markup.line_of(concept), skip=f"no term in {request.codes[bool(sides[0])]}")
        for source, target in product(*(filterfalse(_is_deprecated, terms) for terms in sides)):
            yield Unit(markup.line_of(source), source=_text(source), target=_text(target))
    if found and not (has_source and has_target):
        raise file.error(
            f"the file has no terms from {' to '.join(request.codes)}; the languages found are "
            f"{', '.join(sorted(found))}. If it labels them wrongly, name the codes to read with "
            "--source-column and --target-column."
        )


def _language(section: Element) -> str:
    return section.get(markup.XML_LANG) or section.get("lang") or "(none)"


def _closest(sections: list[Element], side: str, request: Request) -> list[Element]:
    """Of `es-ES` and `es-MX`, only the one that is nearer to the project's code."""

    def fit(section: Element) -> int:
        found = languages.side_of(_language(section), *request.codes)
        return found[1] if found and found[0] == side else 0

    best = max(map(fit, sections), default=0)
    return [section for section in sections if best and fit(section) == best]


def _terms(sections: list[Element]) -> list[Element]:
    """The preferred ones first."""
    terms = (term for section in sections for term in section.iter("{*}term") if _text(term))
    return sorted(terms, key=lambda term: "preferred" not in _status(term).lower())


def _is_deprecated(term: Element) -> bool:
    return bool(_DEPRECATED.search(_status(term)))


def _status(term: Element) -> str:
    """A data category is a `type`, or in version 3's DCT style the name of an element."""
    group = next(term.iterancestors("{*}tig", "{*}ntig", "{*}termSec"), term)
    notes = group.iter("{*}*")
    return " ".join(_text(n) for n in notes if _STATUS.search(n.get("type") or markup.name_of(n)))


def _text(element: Element) -> str:
    return "".join(map(str, element.itertext())).strip()
