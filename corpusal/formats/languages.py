"""Telling whether a code or a name in a file means one of the project's languages."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache, cached_property
from itertools import islice
from pathlib import PurePath
from typing import Literal

from babel import Locale, UnknownLocaleError

from corpusal.formats.files import InputFile
from corpusal.formats.segments import Request
from corpusal.runtime.progress import note
from corpusal.text.languages import base_language, closeness, share_script

# "target only": the file translates a third language into the project's source language.
Direction = Literal["forward", "reversed", "source only", "target only"]

_CODE = re.compile(r"(?ai)[a-z]{2,3}([-_][a-z0-9]{1,8})*(@[a-z]+)?")
_LOCALE = re.compile(r"[a-z]{2}([-_]([A-Z]{2}|[A-Z][a-z]{3}|[0-9]{3}))*(@[a-z]+)?")
_STATED = re.compile(
    rb"""(?:<(?:tuv|langSe[tc]|ref)\s[^>]*?lang|-language|Lang)\s*=\s*["']([\w@-]+)["']"""
    rb"""|"Language: *([\w@-]+)\\n"""
)
_LABELLED = ("tmx", "po", "xml", "xlf", "xlf2")  # and any extension that ends in xliff
_codes_beside: ContextVar[set[str] | None] = ContextVar("codes_beside", default=None)


def side_of(code: str, source: str, target: str) -> tuple[str, int] | None:
    """Whether `code` is the "source" or the "target" language, and how closely."""
    to_source, to_target = closeness(code, source), closeness(code, target)
    if to_source == to_target:
        return None
    return ("source", to_source) if to_source > to_target else ("target", to_target)


def fit_of(code: str, target: str) -> int:
    """As `closeness`, but a bare code has its usual script."""
    return closeness(code, target) * share_script(code, target)


def is_anothers(code: str, request: Request) -> bool:
    """Whether the code is closer to another of the project's targets, as fr-CA is beside fr."""
    ours = max(fit_of(code, each) for each in request.codes)
    return any(fit_of(code, other) > ours for other in request.targets)


def note_other_region(file: InputFile, code: str, wanted: str) -> None:
    if closeness(code, wanted) == 1:
        note(f"{file} has no {wanted}, so its {code} is read in its place.")


class Labels:
    """How the language codes of one bilingual file fit the project's."""

    def __init__(self, file: InputFile, request: Request) -> None:
        self._file, self._request = file, request
        self.found: set[str] = set()
        self.fit = cache(self._fit)

    def direction(self, source: str | None, target: str | None) -> Direction | None:
        """How a pair of codes maps to the project's, or None. A missing code matches any."""
        ours, theirs = self._request.codes
        purpose = self._request.purpose
        forward = [
            self.fit(source, ours) if source else 3,
            self.fit(target, theirs) if target else 3,
        ]
        backward = [
            self.fit(target, ours) if target else 0,
            self.fit(source, theirs) if source else 3,
        ]
        if all(backward) and sum(backward) > sum(forward) and purpose != "returns":
            return "reversed"
        if all(forward):
            return "forward"
        if purpose == "pool" and (forward[0] or backward[0]):
            return "source only" if forward[0] else "target only"
        return None

    def report_mismatch(self) -> None:
        """Refuse a file that lacks the project's languages, unless it is one of several."""
        source, target = self._request.codes
        is_pool = self._request.purpose == "pool"
        wanted = f"text in {source}" if is_pool else f"translations from {source} to {target}"
        found = ", ".join(sorted(self.found)) or "none"
        cause = f"the file has no {wanted}; the languages found are {found}."
        if _codes_beside.get() is None and not self._members_beside:
            raise self._file.error(
                f"{cause} If it labels them wrongly, name the codes to read with --source-column "
                "and --target-column."
            )
        note(f"{self._file}: {cause}")

    def _fit(self, code: str, wanted: str) -> int:
        """Another region's text is read only if no file beside it, nor this, has a closer code."""
        self.found.add(code)
        fit = 0 if is_anothers(code, self._request) else fit_of(code, wanted)
        if fit == 1 and any(
            fit_of(other, wanted) > 1 and not is_anothers(other, self._request)
            for other in self._stated
        ):
            return 0
        if fit:
            note_other_region(self._file, code, wanted)
        return fit

    @cached_property
    def _stated(self) -> set[str]:
        beside = _codes_beside.get() or _stated_codes(self._members_beside)
        return {*beside, *codes_in(self._file.chunks())}

    @cached_property
    def _members_beside(self) -> list[InputFile]:
        members = InputFile(self._file.path).members() if self._file.member else []
        return [each for each in members if each.member != self._file.member and _is_labelled(each)]


@contextmanager
def read_together(files: Sequence[InputFile]) -> Iterator[None]:
    """Within this block, a file in other languages is reported and not refused, and `pt_PT.po` is
    passed over for `pt_BR.po` if that is closer."""
    token = _codes_beside.set(_stated_codes(files) if len(files) > 1 else None)
    try:
        yield
    finally:
        _codes_beside.reset(token)


def _stated_codes(files: Iterable[InputFile]) -> set[str]:
    """The codes that the bilingual ones among these files state in their first bytes."""
    codes: set[str] = set()
    for file in filter(_is_labelled, files):
        stated = codes_in(islice(file.chunks(1 << 16), 1))
        codes.update(stated or filter(None, [code_in_name(file)]))
    return codes


def code_in_name(file: InputFile) -> str | None:
    """The language of `zh_TW.po` or `zh_TW/LC_MESSAGES/app.po`."""
    path = PurePath(file.member or file.path)
    is_installed = path.parent.name == "LC_MESSAGES"
    name = path.parent.parent.name if is_installed else path.name.partition(".")[0]
    return name if _LOCALE.fullmatch(name) and is_code(name) else None


def _is_labelled(file: InputFile) -> bool:
    return file.extension in _LABELLED or file.extension.endswith("xliff")


def codes_in(chunks: Iterator[bytes]) -> set[str]:
    """Without parsing: a unit has to be judged before the rest of its file is read."""
    found, before = set[tuple[bytes, bytes]](), b""
    for chunk in chunks:
        found.update(_STATED.findall((before + chunk).replace(b"\0", b"")))  # UTF-16 too
        before = chunk[-200:]
    return {b"".join(groups).decode() for groups in found}


def oriented(
    source: str, target: str | None, skip: str | None, way: Direction | None
) -> tuple[str | None, str | None, str | None]:
    """A unit's (source, target, reason to skip), in the project's direction."""
    match way:
        case "forward":
            return source, target, skip
        case "source only":
            return source, None, None
        case "reversed" | "target only":
            return None if skip else target, source if way == "reversed" else None, skip
    return None, None, "in other languages"


def is_code(text: str) -> bool:
    """Whether this is the code of a well-known language, such as `es`, `spa` or `pt_BR`."""
    if not _CODE.fullmatch(text.strip()):
        return False
    language = base_language(text)  # most three-letter words are the code of some language
    return len(language) == 2 and language in _locale("en").languages


@cache
def names(*spoken: str) -> dict[str, str]:
    """Codes by folded name, as speakers of English and of the given languages call them."""
    found: dict[str, str] = {}
    for language in ("en", *spoken):
        with suppress(UnknownLocaleError, ValueError):
            listed = _locale(base_language(language)).languages
            found |= {fold(name): code for code, name in listed.items() if code != "root"}
    return found


def fold(text: str) -> str:
    """Lower-case words without accents or punctuation: `Inglés (EE. UU.)` is `ingles ee uu`."""
    letters = unicodedata.normalize("NFKD", re.sub(r"(?<=[a-z])(?=[A-Z][a-z]|ID)", " ", text))
    plain = "".join(char for char in letters if not unicodedata.combining(char))
    return " ".join(re.findall(r"[^\W_]+|#", plain.casefold()))


@cache
def _locale(language: str) -> Locale:
    return Locale(language)
