"""Which of a project's several target languages a file says that it holds."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePath

from corpusal.errors import InputError
from corpusal.formats.columns import choose_columns
from corpusal.formats.detection import ARCHIVE, detect_format
from corpusal.formats.files import InputFile
from corpusal.formats.headers import column_role, count_known
from corpusal.formats.languages import code_in_name, codes_in, is_code
from corpusal.formats.reading import format_to_read
from corpusal.formats.registry import format_of_extension
from corpusal.formats.segments import Request
from corpusal.runtime.progress import without_notes
from corpusal.text.languages import closeness, share_script


def stated_targets(
    path: Path, target_path: Path | None, request: Request, targets: Sequence[str]
) -> list[str] | None:
    """By the file's labels or headers, or else by its name. None if it names no target language,
    and empty if it names only others. `request` may have any of the `targets`."""
    file = InputFile(target_path or path, languages=(request.source, *targets))
    with without_notes():
        codes = set() if target_path else _labels(file, request, targets)
    parts = PurePath(file.path).name.split(".")
    codes = codes or {part for part in parts if _closest(file, part, request.source, targets)}
    closest = {_closest(file, code, request.source, targets) for code in codes}
    if closest - {None} or any(not closeness(code, request.source) for code in codes):
        return [target for target in targets if target in closest]
    return None


def _labels(file: InputFile, request: Request, targets: Sequence[str]) -> set[str]:
    layout = request.layout
    if detect_format(file, layout.format) is ARCHIVE:
        members = file.members()
        kinds = {member: format_of_extension(member.extension) for member in members}
        bilingual = [member for member, kind in kinds.items() if kind and kind.read_units]
        stated = [_labels(member, request, targets) for member in bilingual]
        if not bilingual:  # as OPUS publishes its corpora
            return {member.extension for member in members if is_code(member.extension)}
        return set().union(*stated) if all(stated) else set()
    found: set[str] = set()
    for target in targets:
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


def _closest(file: InputFile, code: str, source: str, targets: Sequence[str]) -> str | None:
    fits = {target: closeness(code, target) * share_script(code, target) for target in targets}
    best = [target for target, fit in fits.items() if fit == max(fits.values())]
    if fits[best[0]] <= closeness(code, source):
        return None
    if len(best) > 1:
        raise file.error(f"its {code} could be {' or '.join(best)}. Label it with one of those.")
    return best[0]
