"""Finding numba a folder for its compiled kernels, without which it refuses to define them."""

import atexit
import os
import shutil
import stat
import sys
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

_SETTING = "NUMBA_CACHE_DIR"


def choose_kernel_cache(package: Path) -> None:
    """Where `package` is read-only, point numba at the first folder that can be written."""
    if all(map(_is_writable, (package, *package.glob("*/__pycache__")))):
        return
    with suppress(OSError):  # with no temporary folder either, all but the kernels still work
        os.environ[_SETTING] = str(next(filter(_is_writable, _candidates())))
        if numba := sys.modules.get("numba"):  # it read its settings when it was imported
            numba.config.reload_config()


def _candidates() -> Iterator[Path]:
    user_cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")  # noqa: PTH111
    for name in os.environ.get(_SETTING), f"{user_cache}/numba":
        if name and not name.startswith("~"):  # which stays if the user has no home
            with suppress(OSError):
                Path(name).mkdir(parents=True, exist_ok=True)
            yield Path(name)
    # The cache is code that numba runs, so in a shared place it must be this user's alone.
    folder = Path(tempfile.gettempdir(), f"corpusal-kernels-{os.getuid()}")
    with suppress(FileExistsError):
        folder.mkdir(mode=0o700)
    found = folder.lstat()
    if stat.S_ISDIR(found.st_mode) and found.st_uid == os.getuid() and not found.st_mode & 0o077:
        yield folder
    folder = Path(tempfile.mkdtemp(prefix="corpusal-kernels-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    yield folder


def _is_writable(folder: Path) -> bool:
    return os.access(folder, os.W_OK) and folder.is_dir()
