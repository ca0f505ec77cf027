"""The XML of WMT's test sets since 2021: documents with a source and any references."""

from collections.abc import Iterator

from corpusal.formats import languages, markup
from corpusal.formats.files import InputFile
from corpusal.formats.markup import Element
from corpusal.formats.segments import Request, Unit
from corpusal.text.languages import closeness


def read(file: InputFile, request: Request) -> Iterator[Unit]:
    """Of several references, take the translator that --target-column names, or else the first."""
    source_code, target_code = request.codes
    found: set[str] = set()
    usable = False
    for document in markup.elements(file, request.layout.encoding, "dataset", "doc"):
        versions = list(document.iterchildren("src", "ref"))
        found.update(version.get("lang", "(none)") for version in versions)
        original = _choose(versions, source_code)
        translation = _choose([other for other in versions if other is not original], target_code)
        name = document.get("id")
        if original is None:
            for segment in versions[0].iter("seg") if versions else ():
                yield Unit(
                    markup.line_of(segment), None, None, None, name, f"no text in {source_code}"
                )
            continue
        usable = usable or translation is not None or request.purpose == "pool"
        segments = () if translation is None else translation.iter("seg")
        targets = {
            segment.get("id", str(at)): markup.plain_text(file, segment)
            for at, segment in enumerate(segments, 1)
        }
        for at, segment in enumerate(original.iter("seg"), 1):
            source, target = (
                markup.plain_text(file, segment),
                targets.get(segment.get("id", str(at))),
            )
            yield Unit(markup.line_of(segment), None, source, target, name, None)
    if found and not usable:
        raise file.error(languages.mismatch(found, request))


def _choose(versions: list[Element], wanted: str) -> Element | None:
    def fit(version: Element) -> int:
        by_name = version.get("translator") == wanted
        return 4 if by_name else closeness(version.get("lang", ""), wanted)

    return max(filter(fit, versions), key=fit, default=None)
