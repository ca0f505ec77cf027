"""gettext catalogues."""

import re
from collections.abc import Iterator

import polib

from corpusal.formats import languages
from corpusal.formats.decoding import peek_text, text_blocks
from corpusal.formats.files import InputFile
from corpusal.formats.segments import Request, Unit

_CHARSET = re.compile(r"Content-Type:[^\n]*charset=\s*([\w.:-]+)", re.IGNORECASE)
_STRAY_BREAKS = re.compile(r"[\v\f\x1c-\x1e\x85\u2028\u2029]")  # polib would end a line at these


def read(file: InputFile, request: Request) -> Iterator[Unit]:
    catalogue = _parse(file, request.layout.encoding)
    # A catalogue states only the language of its translations.
    language = catalogue.metadata.get("Language") or None
    way = languages.direction(None, language, request)
    if way is None:
        raise file.error(languages.mismatch([str(language)], request))
    for entry in catalogue:
        skip = "obsolete entry" if entry.obsolete else "fuzzy entry" if entry.fuzzy else None
        pairs = [(entry.msgid, entry.msgstr)]
        if entry.msgid_plural:
            forms = [text for _, text in sorted(entry.msgstr_plural.items())] or [""]
            # Arabic's six forms start with zero; elsewhere the first is for one, the next for more.
            one, more = (1, 3) if len(forms) == 6 else (0, min(1, len(forms) - 1))
            pairs = [(entry.msgid, forms[one]), (entry.msgid_plural, forms[more])]
        for original, translation in pairs:
            source, target, why = languages.oriented(original, translation or None, skip, way)
            yield Unit(entry.linenum or 1, None, source, target, None, why)


def _parse(file: InputFile, encoding: str | None) -> polib.POFile:
    file.read_all()  # refuses what is too large to hold
    declared = _CHARSET.search(peek_text(file))
    text = "".join(text_blocks(file, encoding, declared[1] if declared else None))
    text = _STRAY_BREAKS.sub(" ", text)
    last = text.rstrip().rpartition("\n")[2]
    if re.match(r'\s*(msg\S*\s*)?"(?:[^"\\]|\\.?)*+$', last):  # polib would take the half string
        line = text.rstrip().count("\n") + 1
        raise file.error("the file is cut off inside a text. Export or copy it again.", line)
    try:
        # With its line end, the text cannot be taken for the name of a file.
        return polib.pofile(f"{text}\n", encoding="utf-8")
    except (OSError, ValueError, IndexError) as error:
        place = re.search(r"\(line (\d+)\):?\s*(.*)", str(error))
        detail = f" ({place[2]})" if place and place[2] else ""
        raise file.error(
            f"this is not valid PO syntax{detail}. Check the file with msgfmt.",
            int(place[1]) if place else None,
        ) from None
