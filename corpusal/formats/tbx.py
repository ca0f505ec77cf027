"""Reading TBX termbases, under the element names of version 2 and of version 3."""

from collections.abc import Iterator
from itertools import chain, filterfalse, product

from corpusal.formats import languages, limits, markup, term_status
from corpusal.formats.decoding import peek_text, root_name
from corpusal.formats.files import InputFile
from corpusal.formats.markup import Element
from corpusal.formats.segments import Request, Unit

_CONCEPTS = ("termEntry", "conceptEntry")
_LEVELS = ("langSet", "langSec", "tig", "ntig", "termSec", "term")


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
        if max(map(len, sides)) > limits.MAX_SYNONYMS:
            raise file.error(limits.TOO_MANY_SYNONYMS, markup.line_of(concept))
        skips = {term: term_status.objection(_fields(term)) for term in chain(*sides)}
        yield from (Unit(markup.line_of(term), skip=skip) for term, skip in skips.items() if skip)
        if not all(sides):
            yield Unit(markup.line_of(concept), skip=f"no term in {request.codes[bool(sides[0])]}")
        for source, target in product(*(filterfalse(skips.get, terms) for terms in sides)):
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
        is_ours = found and not languages.is_anothers(_language(section), request)
        return found[1] if found and is_ours and found[0] == side else 0

    best = max(map(fit, sections), default=0)
    return [section for section in sections if best and fit(section) == best]


def _terms(sections: list[Element]) -> list[Element]:
    """The preferred ones first."""
    terms = (term for section in sections for term in section.iter("{*}term") if _text(term))
    return sorted(terms, key=lambda term: not term_status.is_preferred(_fields(term)))


def _fields(term: Element) -> Iterator[tuple[str, str]]:
    """What is said of a term, of its language's section and of its concept: names and values."""
    for holder in term.iterancestors():
        for child in holder.iterchildren("{*}*"):
            if markup.name_of(child) not in _LEVELS and term not in child:
                # A data category is a `type`, or in version 3's DCT style the name of an element.
                for field in child.iter("{*}*"):
                    name = field.get("type") or markup.name_of(field)
                    if not name.endswith("Grp"):
                        yield name, _text(field)
        if markup.name_of(holder) in _CONCEPTS:
            return


def _text(element: Element) -> str:
    return "".join(map(str, element.itertext())).strip()
