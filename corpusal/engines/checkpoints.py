"""Writing a torch checkpoint so that an interruption never leaves half of one."""

from pathlib import Path
from typing import Any

import torch

from corpusal.runtime.files import replacing


def save_checkpoint(state: object, path: Path) -> None:
    # Through Python's own file, which says why a write failed.
    with replacing(path) as draft, draft.open("wb") as file:
        torch.save(state, file)


def load_checkpoint(path: Path) -> Any:
    """Weights and plain values only: no code in the file is run."""
    return torch.load(path, map_location="cpu", weights_only=True)
