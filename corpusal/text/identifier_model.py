"""Loading py3langid's model. Unpacking takes half a second, so the user's cache keeps it."""

import os
from contextlib import suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import platformdirs

from corpusal.errors import MissingPartError

_ARRAYS = ("nb_ptc", "nb_pc", "nb_classes", "tk_nextmove", "tk_output", "tk_row")


@cache
def load_identifier() -> Any:
    import py3langid
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    folder = platformdirs.user_cache_path("corpusal") / f"py3langid-{py3langid.__version__}"
    with suppress(OSError, ValueError, EOFError):  # a file is missing or cut short
        weights, priors, labels, moves, outputs, rows = (
            np.asarray(np.load(folder / f"{name}.npy", mmap_mode="r")) for name in _ARRAYS
        )
        model = weights, priors, labels.tolist(), moves.data, outputs.data
        return LanguageIdentifier(*model, norm_probs=True, tk_row=rows.data)
    try:
        identifier = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    except OSError as error:  # py3langid unpacks the model into the temporary folder
        raise MissingPartError(
            f"The language identifier cannot be unpacked ({error.strerror}). Free some space in"
            " the temporary folder, or point TMPDIR at another."
        ) from None
    with suppress(OSError):  # with no cache, each command unpacks the model
        _keep(identifier, folder)
    return identifier


def _keep(identifier: Any, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=folder) as drafts:
        for name in _ARRAYS:
            with Path(drafts, f"{name}.npy").open("wb") as file:
                np.save(file, getattr(identifier, name))
                file.flush()
                os.fsync(file.fileno())
        for draft in Path(drafts).iterdir():
            draft.replace(folder / draft.name)
