"""gettext catalogues."""

import gettext
import re
from collections.abc import Iterator
from contextlib import suppress

import polib
from babel import UnknownLocaleError
from babel.messages.plurals import get_plural

from corpusal.formats import languages, notes, term_status
from corpusal.formats.decoding import peek_text, text_blocks
from corpusal.formats.files import InputFile
from corpusal.formats.segments import Request, Unit
from corpusal.text.languages import base_language

_CHARSET = re.compile(r"Content-Type:[^\n]*charset=\s*([\w.:-]+)", re.IGNORECASE)
_STRING = re.compile(r'"((?:[^"\\\n]|\\.)*+)"')
_STATEMENT = re.compile(rf"(#~|)\s*(msg\w+(?:\[\d+\])?|)\s*((?:{_STRING.pattern}\s*)*)(?:#.*)?")
_STRAY_BREAKS = re.compile(r"[\v\f\x1c-\x1e\x85\u2028\u2029]")  # polib would end a line at these
# Five takes the form that dictionaries give as the plural in Slavic languages and in Arabic.
_SEVERAL = 5


def read(file: InputFile, request: Request) -> Iterator[Unit]:
    catalogue, labels = _parse(file, request.layout.encoding), languages.Labels(file, request)
    # A catalogue states only the language of its translations.
    stated = catalogue.metadata.get("Language", "")
    language = stated if re.match(r"(?i)[a-z]{2,3}(?![a-z])", stated) else None
    language = language or languages.code_in_name(file)
    way = labels.direction(None, language)
    is_original = way == "reversed" and _is_in_source_language(catalogue, request)
    if way is None or (is_original and request.purpose != "pool"):
        way, is_original = None, False
        labels.report_mismatch()
    one, several = _plural_forms(catalogue, language)
    for entry in catalogue:
        skip = "obsolete entry" if entry.obsolete else "fuzzy entry" if entry.fuzzy else None
        pairs = [(entry.msgid, entry.msgstr)]
        if entry.msgid_plural:
            forms = [text for _, text in sorted(entry.msgstr_plural.items())] or [""]
            singular, plural = (forms[min(form, len(forms) - 1)] for form in (one, several))
            pairs = [(entry.msgid, singular), (entry.msgid_plural, plural)]
        comments = f"{entry.comment}\n{entry.tcomment}".splitlines()
        kept = (line for line in comments if not re.match(r'\s*(msg(id|str|ctxt)|"|-\W*$)', line))
        remarks = notes.comment_and_note(["\n".join(kept)], request.purpose)
        if request.is_glossary:
            said = (*entry.flags, *comments)
            skip = skip or term_status.objection(("note", text) for text in said)
        for original, translation in pairs:
            source, target, why = languages.oriented(original, translation or None, skip, way)
            if is_original:
                source, target, why = source or original, None, None
            if entry.obsolete and way:
                source, why = None if request.purpose == "pool" else source, skip
            unit = Unit(entry.linenum or 1, None, source, target, None, why, None, *remarks)
            yield unit._replace(context=entry.msgctxt or None)


def _is_in_source_language(catalogue: polib.POFile, request: Request) -> bool:
    """Whether the msgids are in the catalogue's own language. They are usually English, so only
    an English catalogue may reword some of them."""
    entries = [entry for entry in catalogue if not entry.obsolete]
    reworded = sum(
        (entry.msgstr or entry.msgstr_plural.get(0, "")) not in ("", entry.msgid)
        for entry in entries
    )
    return not reworded or (base_language(request.source) == "en" and reworded * 2 <= len(entries))


def _plural_forms(catalogue: polib.POFile, language: str | None) -> tuple[int, int]:
    """Which forms translate the singular and the plural."""
    rules = catalogue.metadata.get("Plural-Forms", "")
    if "plural=" not in rules.replace(" ", "") or "EXPRESSION" in rules:
        with suppress(UnknownLocaleError, ValueError):
            rules = get_plural(base_language(language or "en")).plural_forms
    with suppress(ValueError, ArithmeticError):
        form = gettext.c2py(re.split(r"\bplural\s*=", rules)[-1].partition(";")[0])
        return form(1), form(_SEVERAL)
    return 0, 1


def _parse(file: InputFile, encoding: str | None) -> polib.POFile:
    file.read_all()  # refuses what is too large to hold
    declared = _CHARSET.search(peek_text(file))
    text = "".join(text_blocks(file, encoding, declared[1] if declared else None))
    lines = [_tidied(line.strip()) for line in _STRAY_BREAKS.sub(" ", text).rstrip().splitlines()]
    for number, line in enumerate(lines, 1):
        if re.fullmatch(r'(msg\S*\s*)?"(?:[^"\\]|\\.?)*+', line):  # polib would take half a string
            raise file.error("this text is cut off before its closing quote.", number)
    try:
        # The last comment makes polib keep the last entry, and take the text for no file's name.
        return polib.pofile("\n".join([*lines, "# end\n"]), encoding="utf-8")
    except (OSError, ValueError, IndexError) as error:
        place = re.search(r"\(line (\d+)\):?\s*(.*)", str(error))
        detail = f" ({place[2]})" if place and place[2] else ""
        raise file.error(
            f"this is not valid PO syntax{detail}. Check the file with msgfmt.",
            min(int(place[1]), len(lines)) if place else None,
        ) from None


def _tidied(line: str) -> str:
    """polib takes only gettext's own spacing, where msgfmt takes any."""
    if (found := _STATEMENT.fullmatch(line)) and (found[2] or found[3]):
        return f'{found[1]} {found[2]} "{"".join(_STRING.findall(found[3]))}"'.lstrip()
    if re.match(r"#[~|]|domain\b", line):  # an earlier msgid, or an obsolete entry's comment
        return ""
    return re.sub(r"^(#[.,:]?) ?", r"\1 ", line)
