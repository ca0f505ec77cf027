"""The files that `[engine]` names: where they are, and a digest of their content."""

import hashlib
from functools import lru_cache
from pathlib import Path


def resolve(root: Path, name: str) -> Path:
    return root / Path(name).expanduser()


def digest(*paths: Path) -> str:
    """A hash of the files' content. It changes when they are replaced, not when they move."""
    parts = (_file_digest(path, path.stat().st_mtime_ns) for path in paths if path.is_file())
    return hashlib.sha256(b"".join(parts)).hexdigest()[:16]


@lru_cache
def _file_digest(path: Path, _written: int) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()
