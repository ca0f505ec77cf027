"""The user's own programs: lists of arguments with placeholders, fed through files."""

import re
import shutil
from collections.abc import Iterable, Mapping
from pathlib import Path

from corpusal.errors import EngineError

_PLACEHOLDER = re.compile(r"\{([a-z_]{2,})\}")
_LINE_BREAK = re.compile(r"[\n\r\v\f\x1c-\x1e\x85\u2028\u2029]")


def placeholders_in(arguments: Iterable[str]) -> set[str]:
    return {name for argument in arguments for name in _PLACEHOLDER.findall(argument)}


def fill(arguments: Iterable[str], values: Mapping[str, object]) -> list[str]:
    return [_PLACEHOLDER.sub(lambda found: str(values[found[1]]), each) for each in arguments]


def write_input(path: Path, lines: Iterable[str]) -> None:
    """One text a line, whatever the program takes for a line's end."""
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(_LINE_BREAK.sub(" ", line) + "\n" for line in lines)


def find_program(root: Path, name: str, what: str) -> str:
    """`what` starts the message, as in "The train program"."""
    found = shutil.which(name if Path(name).name == name else root / Path(name).expanduser())
    if found is None:
        raise EngineError(
            f"{what} {name!r} is missing or not executable. Name one on the PATH, or give a path"
            " from the project's folder, such as ./bin/program."
        )
    return str(found)
