"""The XML of WMT's test sets since 2021: documents with a source and any references."""

from collections.abc import Iterator

from corpusal.formats import markup
from corpusal.formats.files import InputFile
from corpusal.formats.inline import InlineText
from corpusal.formats.languages import Labels
from corpusal.formats.markup import Element
from corpusal.formats.segments import Request, Unit


def read(file: InputFile, request: Request) -> Iterator[Unit]:
    """With every reference, or only that of the translator whom --target-column names."""
    source_code, target_code = request.codes
    labels, inline = Labels(file, request), InlineText(file)
    usable = False
    for document in markup.elements(file, request.layout.encoding, "dataset", "doc"):
        versions = list(document.iterchildren("src", "ref"))
        originals = _closest(versions, source_code, labels)[:1]
        translations = _closest([v for v in versions if v not in originals], target_code, labels)
        name = document.get("id")
        if not originals:
            skip = f"no text in {source_code}"
            for segment in versions[0].iter("seg") if versions else ():
                yield Unit(markup.line_of(segment), document=name, skip=skip)
            continue
        usable = usable or bool(translations) or request.purpose == "pool"
        references = [_segments(version) for version in translations]
        for number, segment in _segments(originals[0]).items():
            texts = (inline.read(each[number]) for each in references if number in each)
            target, *others = [text for text in texts if text.strip()] or [""]
            yield Unit(
                markup.line_of(segment),
                source=inline.read(segment),
                target=target or None,
                document=name,
                skip=None if target else "no reference",  # sacreBLEU leaves these out too
                other_targets=others or None,
            )
    if labels.found and not usable:
        labels.report_mismatch()


def _segments(version: Element) -> dict[str, Element]:
    return {seg.get("id", str(at)): seg for at, seg in enumerate(version.iter("seg"), 1)}


def _closest(versions: list[Element], wanted: str, labels: Labels) -> list[Element]:
    fits = [
        4 if version.get("translator") == wanted else labels.fit(version.get("lang", "?"), wanted)
        for version in versions
    ]
    return [version for version, fit in zip(versions, fits, strict=True) if 0 < fit == max(fits)]
