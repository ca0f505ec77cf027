"""Which of a project's several target languages a file says that it holds."""

import re
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePath

from corpusal.errors import InputError
from corpusal.formats.columns import choose_columns
from corpusal.formats.detection import ARCHIVE, detect_format
from corpusal.formats.files import InputFile, split_compression
from corpusal.formats.headers import column_role, count_known
from corpusal.formats.languages import code_in_name, codes_in, fit_of, is_code
from corpusal.formats.reading import format_to_read
from corpusal.formats.registry import format_of_extension
from corpusal.formats.segments import Request
from corpusal.runtime.progress import without_notes
from corpusal.text.languages import closeness

_CODE = r"[a-z]{2,3}(?:[-_](?:[A-Z]{2}|[A-Z][a-z]{3}|[0-9]{3}))*"


def stated_targets(
    path: Path, target_path: Path | None, request: Request, *, is_named: bool
) -> list[str] | None:
    """By the file's labels or headers, or else by its name. None if it names no target language,
    and empty if it names only others.

    If the user or an order names the language, the answer only has to agree with that. So a code
    may then fit several targets, and the `fr` of memory_fr.tsv counts, though it may be a word.
    """
    file = InputFile(target_path or path, languages=(request.source, *request.targets))
    with without_notes():
        codes = set() if target_path else _labels(file, request)
    codes = codes or _in_name(file, request, loosely=is_named and request.purpose != "pool")
    closest = {code: _closest(code, request) for code in codes}
    for code, targets in closest.items():
        if len(targets) > 1 and not is_named and request.purpose != "returns":
            raise file.error(f"its {code} could be {' or '.join(targets)}. Say which, by --target.")
    if any(closest.values()) or any(not closeness(code, request.source) for code in codes):
        return [each for each in request.targets if any(each in own for own in closest.values())]
    return None


def _labels(file: InputFile, request: Request) -> set[str]:
    layout = request.layout
    if detect_format(file, layout.format) is ARCHIVE:
        members = [member for member in file.members() if member.extension != "pot"]
        kinds = {member: format_of_extension(member.extension) for member in members}
        stated = [_labels(m, request) for m, kind in kinds.items() if kind and kind.read_units]
        if not stated:  # as OPUS publishes its corpora
            return {member.extension for member in members if is_code(member.extension)}
        return set().union(*stated) if all(stated) else set()
    found: set[str] = set()
    for target in request.targets:
        own = replace(request, target=target)
        kind = format_to_read(file, own)
        if kind.read_units and not layout.target_column:  # which would overrule the labels
            return codes_in(file.chunks()) or set(filter(None, [code_in_name(file)]))
        recognise = partial(count_known, request=own)
        for table in kind.read_tables(file, layout, recognise) if kind.read_tables else ():
            with suppress(InputError, KeyError):
                at = choose_columns(file, table, own)["target"]
                role = column_role(table.header[at], own) if table.header else None
                if role and role.language:
                    found.add(role.language)
    return found


def _in_name(file: InputFile, request: Request, *, loosely: bool) -> set[str]:
    """The extension of train.de, or else what stands before it in memory.de.csv or de.csv."""
    name = split_compression(PurePath(file.path))[0]
    if any(closeness(file.extension, code) for code in (request.source, *request.targets)):
        return {name.suffix[1:]}
    found = re.search(rf"(?:^|{'[-_. ]' if loosely else '[.]'})({_CODE})$", name.stem)
    return {found[1]} if found and _closest(found[1], request) else set()


def _closest(code: str, request: Request) -> list[str]:
    best = max(fit_of(code, target) for target in request.targets)
    if best <= closeness(code, request.source):
        return []
    return [target for target in request.targets if fit_of(code, target) == best]
