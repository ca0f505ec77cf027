"""Aims at the pool's files, written as in "70% ui/*, 30% help, no news"."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase
from itertools import takewhile
from pathlib import PurePath

from corpusal.errors import UsageError
from corpusal.store import Connection

_TERM = re.compile(r"(?:(?P<no>no)\s+|(?P<percent>\d+(?:\.\d+)?)\s*%\s*)?(?P<pattern>.+)", re.I)


@dataclass(frozen=True)
class FileShare:
    name: str
    share: float  # of the budget
    origins: tuple[int, ...]


def file_shares(db: Connection, text: str, *, strict: bool = False) -> tuple[FileShare, ...]:
    """A file counts for the first term that fits it. With `strict`, each term must fit one."""
    query = "SELECT id, name, coalesce(path, name) FROM private.origin WHERE role = 'pool'"
    files = {id: (name, path) for id, name, path in db.rows(query)}
    terms = [term for part in text.split(",") if (term := _TERM.fullmatch(part.strip()))]
    if not terms:
        raise UsageError('Name some files of the pool, as in "70% ui/*, 30% help, no news".')
    found = [(term, _matching(term["pattern"], files)) for term in terms]
    for term, origins in found:
        if strict and not origins:
            raise UsageError(
                f"No file of the pool is named {term['pattern']}; `corpusal topics --files` lists"
                " them."
            )
    rest = 100 - sum(float(term["percent"] or 0) for term in terms)
    unshared = [term["pattern"] for term in terms if not (term["no"] or term["percent"])]
    if rest < -1e-6 or (unshared and rest < 1e-6):
        lacking = f", which leaves nothing for {unshared[0]}" if unshared else ""
        raise UsageError(f"The shares add up to {100 - rest:g}%{lacking}.")

    left = set(files).difference(*(origins for term, origins in found if term["no"]))
    shares, others = [], set()
    for term, origins in found:
        if strict and not term["no"] and term["percent"] and not origins & left:
            raise UsageError(f"Other terms take all the files of {term['pattern']}. Put it first.")
        if term["percent"]:
            shares.append((term["pattern"], float(term["percent"]), origins & left))
        else:
            others |= origins & left
        left -= origins
    shares.append((", ".join(unshared) or "the other files", rest, others if unshared else left))
    kept = [(name, share, origins) for name, share, origins in shares if share > 1e-6 and origins]
    if not kept:
        raise UsageError(f"No file of the pool fits the aim {text}. Set another: `corpusal aim`.")
    total = sum(share for _, share, _ in kept)
    return tuple(FileShare(name, share / total, tuple(sorted(ids))) for name, share, ids in kept)


def _matching(pattern: str, files: Mapping[int, tuple[str, str]]) -> set[int]:
    """By a file's name, stem or folder. The folders that all files share count only if nothing else
    fits, so that `news` does not mean everything under /home/news."""
    folders = [PurePath(path).parent.parts for _, path in files.values()]
    shared = len(list(takewhile(lambda level: len(set(level)) == 1, zip(*folders, strict=False))))
    pattern = PurePath(pattern).as_posix()

    def fits(name: str) -> bool:
        forms = (pattern, f"{pattern}.*", f"{pattern}/*")
        return name == pattern or any(
            fnmatchcase(name, form) or fnmatchcase(name, f"*/{form}") for form in forms
        )

    near = {
        id
        for id, (name, path) in files.items()
        if fits(name) or fits("/".join(PurePath(path).parts[shared:]))
    }
    return near or {id for id, (_, path) in files.items() if fits(PurePath(path).as_posix())}
