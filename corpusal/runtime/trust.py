"""Which projects may run the programs, and reach the servers, that their settings name.

A project carries a random token. The user's own configuration folder, which no sender can write to,
records where the project with that token lay when the user made or trusted it.
"""

import hashlib
import json
import secrets
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import platformdirs

from corpusal.errors import InputError, UntrustedError
from corpusal.runtime.files import replacing

_TOKEN_FILE = ".corpusal.token"


def trust(folder: Path) -> None:
    try:
        # A new token, as the one that came with the project may be that of another of the user's.
        with replacing(folder / _TOKEN_FILE) as draft:
            draft.write_text(secrets.token_hex(16), encoding="ascii")
        record = _record_of(folder)
        record.parent.mkdir(parents=True, exist_ok=True)
        record.write_text(json.dumps(_whereabouts(folder)), encoding="utf-8")
    except OSError as error:
        raise InputError(f"cannot be written: {error.strerror}.", error.filename) from None


def distrust(folder: Path) -> None:
    if is_trusted(folder):
        _record_of(folder).unlink()


def is_trusted(folder: Path) -> bool:
    """Trust follows a folder that is renamed, which keeps its inode, and not a copy."""
    with suppress(OSError, ValueError):
        recorded = json.loads(_record_of(folder).read_text(encoding="utf-8"))
        return any(recorded.get(key) == value for key, value in _whereabouts(folder).items())
    return False


def require_trust(folder: Path, permissions: Sequence[str], named_in: str) -> None:
    if permissions and not is_trusted(folder):
        listed = "".join(f"\n    {line}" for line in permissions)
        raise UntrustedError(
            f"You did not make this project here, and its {named_in} would do this:{listed}\n"
            "If you trust that and whoever sent the project, run `corpusal trust` once."
        )


def _record_of(folder: Path) -> Path:
    name = hashlib.sha256((folder / _TOKEN_FILE).read_bytes()).hexdigest()
    return platformdirs.user_config_path("corpusal") / "trusted" / name


def _whereabouts(folder: Path) -> dict[str, object]:
    found = folder.stat()
    return {"path": str(folder), "inode": [found.st_dev, found.st_ino]}
