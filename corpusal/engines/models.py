"""A model is a folder: the engine's files, and `model.json`, which is written last."""

import json
import shutil
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from corpusal.engines.base import Engine, Translator
from corpusal.engines.batching import explaining_memory
from corpusal.engines.registry import engine_class
from corpusal.errors import EngineError, InputError
from corpusal.runtime.files import replacing
from corpusal.runtime.worker import allowance

MODEL_FILE = "model.json"

_MOST_LOADED = 2  # a model and its reverse
_loaded: dict[str, Translator] = {}


@dataclass(frozen=True)
class Model:
    folder: Path
    engine: Engine
    key: str  # a digest of the settings, the seed and the data
    settings: Mapping[str, Any]  # resolved: presets are spelt out
    figures: Mapping[str, float]  # such as pairs, updates and dev_loss

    def translator(self) -> Translator:
        """In a worker: the loaded model, kept for the next call."""
        if not (self.folder / MODEL_FILE).is_file():
            raise EngineError(
                f"A worker cannot see the model {self.folder}. On a cluster, the project's folder"
                " must be on a disk that every worker has under the same path."
            )
        written = (self.folder / MODEL_FILE).stat().st_mtime_ns
        key = repr((self.folder, self.key, written, self.engine, allowance().threads))
        translator = _loaded.pop(key, None)
        if translator is None:
            unload_models(keep=_MOST_LOADED - 1)
            try:
                with explaining_memory(f"on loading {self.folder}"):
                    translator = self.engine.load(self.folder)
            except (OSError, RuntimeError, ValueError) as error:
                cause = str(error).strip().partition("\n")[0]
                raise EngineError(
                    f"The model {self.folder} could not be loaded ({cause}). If its files are"
                    " damaged, delete the folder and train again."
                ) from None
        _loaded[key] = translator
        return translator


def unload_models(keep: int = 0) -> None:
    while len(_loaded) > keep:
        del _loaded[next(iter(_loaded))]


def write_model_file(
    folder: Path, engine: Engine, key: str, seed: int, figures: Mapping[str, float]
) -> None:
    """Write `model.json`, which marks the folder as a finished model."""
    record = {
        "engine": engine.name,
        "source": engine.source,
        "target": engine.target,
        "reverse": engine.reverse,
        "options": dict(engine.options),
        "settings": engine.settings(),
        "seed": seed,
        "key": key,
        "figures": dict(figures),
    }
    with replacing(folder / MODEL_FILE) as draft:
        draft.write_text(json.dumps(record, indent=2, default=str) + "\n", encoding="utf-8")


def open_model(
    folder: Path, *, root: Path | None = None, table: Mapping[str, Any] | None = None
) -> Model:
    """Open a finished model. The decoding options of the `[engine]` table replace its own."""
    folder = folder.resolve()
    try:
        record = json.loads((folder / MODEL_FILE).read_text(encoding="utf-8"))
        kind = engine_class(record["engine"])
        place = (root or Path.cwd()).resolve()
        engine = kind(
            record["source"], record["target"], record["options"], place, record["reverse"]
        )
        model = Model(folder, engine, record["key"], record["settings"], record["figures"])
    except FileNotFoundError:
        raise EngineError(f"{folder} holds no finished model. Run `corpusal train`.") from None
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise EngineError(f"{folder / MODEL_FILE} is damaged ({error}). Train again.") from None
    if table is None or table.get("name", "fairseq") != kind.name:
        return model
    # Any other option identifies the model.
    free = {*kind.decoding_options, *kind.connection_options} - set(model.settings)
    options = {k: v for k, v in engine.options.items() if k not in free}
    options |= {k: v for k, v in table.items() if k in free}
    return replace(model, engine=replace(engine, options=options))


def export_model(model: Model, destination: Path) -> None:
    """Copy the model to a new or empty folder, where its toolkit can use it without corpusal."""
    if destination.exists() and (destination.is_file() or any(destination.iterdir())):
        raise InputError("it exists already. Name a new folder.", destination)
    if destination.resolve().is_relative_to(model.folder):
        raise InputError("it is inside the model. Name a folder elsewhere.", destination)
    try:
        shutil.copytree(model.folder, destination, dirs_exist_ok=True)
    except OSError as error:
        shutil.rmtree(destination, ignore_errors=True)
        raise InputError(f"the model could not be copied: {error}", destination) from None
