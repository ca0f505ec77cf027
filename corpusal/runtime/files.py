"""Writing a file or a folder whole, or not at all."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

DRAFTS = ".corpusal-draft-*"  # a glob; such a file outlives only a process that was killed


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """An unused path beside `path`. What is written there takes its place if the block succeeds."""
    draft = path.with_name(DRAFTS.replace("*", secrets.token_hex(6) + path.suffix))
    try:
        yield draft
        if draft.is_file():
            with draft.open("r+b") as written:
                os.fsync(written.fileno())
        draft.replace(path)
    finally:
        if draft.is_dir():
            shutil.rmtree(draft, ignore_errors=True)
        else:
            draft.unlink(missing_ok=True)
