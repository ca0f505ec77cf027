"""Choosing what to read in a zip archive."""

from pathlib import Path

from corpusal.formats.files import InputFile
from corpusal.formats.languages import is_anothers, side_of
from corpusal.formats.registry import format_of_extension
from corpusal.formats.segments import Request
from corpusal.runtime.progress import note


def members_to_read(
    archive: InputFile, request: Request
) -> list[tuple[InputFile, InputFile | None]]:
    """The members to read, each with its aligned translation if it has one."""
    members = archive.members()
    if not members:
        raise archive.error("the archive holds no files to read.")
    sides: dict[str, dict[str, InputFile]] = {"source": {}, "target": {}}
    found = {file: side_of(file.extension, request.source, request.target) for file in members}
    # Of x.pt_BR and x.pt_PT, the closer to the project's language comes last, and stays.
    for member, side in sorted(found.items(), key=lambda item: item[1] or ("", 0)):
        if side and not is_anothers(member.extension, request):
            stem = str(member.member).lower().rpartition(f".{member.extension}")[0]
            sides[side[0]][stem] = member
    sources, targets = sides.values()

    parts: list[tuple[InputFile, InputFile | None]]
    if sources and sources.keys() == targets.keys():  # as OPUS publishes its corpora
        parts = [(sources[stem], targets[stem]) for stem in sorted(sources)]
    else:
        # A tool's package holds settings and the original documents beside its bilingual files.
        formats = {file: format_of_extension(file.extension) for file in members}
        bilingual = [file for file, kind in formats.items() if kind and kind.read_units]
        known = [file for file, kind in formats.items() if kind or file in sources.values()]
        parts = [(file, None) for file in bilingual or known or members]
    chosen = {file for part in parts for file in part}
    if others := [str(member.member) for member in members if member not in chosen]:
        note(f"{archive}: passed over {', '.join(others[:5])}{', …' * (len(others) > 5)}.")
    return parts


def single_file(path: Path) -> InputFile:
    """The file itself, or the one file in it if it is a zip archive."""
    file = InputFile(Path(path))
    if file.extension != "zip":
        return file
    members = file.members()
    if len(members) != 1:
        raise file.error(f"the archive holds {len(members)} files, not one. Unpack it first.")
    return members[0]
