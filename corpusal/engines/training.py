"""Training any engine on the workers. Interrupted runs resume, and finished models are reused."""

import hashlib
import json
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import polars as pl
import portalocker

from corpusal.engines.base import Engine, TrainingData
from corpusal.engines.batching import explaining_memory
from corpusal.engines.models import MODEL_FILE, Model, open_model, unload_models, write_model_file
from corpusal.errors import EngineError
from corpusal.runtime.executor import Executor
from corpusal.runtime.files import DRAFTS

_WORK, _LOCK = "work", "lock"
_PAIR = {"source": pl.String, "target": pl.String}
_DIGEST_ROWS = 100_000
_LOCK_SECONDS = 30  # the time that a killed worker is given to go


@dataclass(frozen=True)
class Training:
    """One model to be trained. `folder` is its own: anything else in it is deleted."""

    engine: Engine
    data: TrainingData
    folder: Path
    seed: int = 1

    def reversed(self, folder: Path) -> "Training":
        """The same training on flipped pairs: the second model of `rttl`."""
        return Training(self.engine.reversed(), self.data.flipped(), folder, self.seed)

    def key(self) -> str:
        """A digest of all that shapes the model. Apply `Engine.with_defaults` first."""
        engine = self.engine
        identity = [engine.name, engine.source, engine.target, engine.settings(), self.seed]
        digest = hashlib.sha256(json.dumps(identity, sort_keys=True, default=str).encode())
        for frame in _frames(self.data).values():
            digest.update(f"{frame.height};".encode())
            for rows in frame.iter_slices(_DIGEST_ROWS):
                digest.update(rows.write_csv().encode())
        return digest.hexdigest()[:16]


@dataclass(frozen=True)
class _Assignment:
    """What a worker is sent. It reads the data from the folder, so no corpus crosses a network."""

    engine: Engine
    folder: Path
    seed: int
    key: str


def train(
    trainings: Sequence[Training], executor: Executor, *, width: int | None = None
) -> list[Model]:
    """Train the models side by side, each on the cores or GPUs of `width` workers.

    By default the workers are shared out evenly. If there are more models than GPUs, several share
    one where they fit. A folder that holds the finished model is used as it is, and one that holds
    an interrupted run on the same data and settings is resumed.
    """
    trainings = [_with_defaults(training, executor) for training in trainings]
    assignments = [each for training in trainings if (each := _prepare(training))]
    if assignments:
        width = width or max(1, executor.workers // len(assignments))
        fitting = min(executor.room.sharing(each.engine.training_memory()) for each in assignments)
        sharing = fitting if len(assignments) > executor.workers else 1
        for _ in executor.completed(_train_in_worker, assignments, width=width, sharing=sharing):
            pass
    return [
        replace(open_model(each.folder, root=each.engine.root), engine=each.engine)
        for each in trainings
    ]


def _with_defaults(training: Training, executor: Executor) -> Training:
    pairs = training.data.pairs.height
    engine = training.engine.with_defaults(pairs=pairs, gpus=executor.gpus)
    if not pairs and not engine.pretrained:
        raise EngineError(
            "There are no labeled pairs to train on. Add some with `corpusal add labeled`, or buy"
            " a first batch with a strategy that needs no model, such as coverage."
        )
    engine.check()
    return replace(training, engine=engine, folder=training.folder.resolve())


def _frames(data: TrainingData) -> dict[str, pl.DataFrame]:
    dev = pl.DataFrame(schema=_PAIR) if data.dev is None else data.dev
    extra = pl.Series([], dtype=pl.String) if data.extra_text is None else data.extra_text
    frames = {
        "pairs": data.pairs.select(pl.col(*_PAIR).cast(pl.String)),
        "dev": dev.select(pl.col(*_PAIR).cast(pl.String)),
        "extra": extra.cast(pl.String).to_frame("text"),
    }
    return frames if data.glossary is None else frames | {"glossary": data.glossary}


def _is_trained(folder: Path, key: str) -> bool:
    try:
        return bool(json.loads((folder / MODEL_FILE).read_text(encoding="utf-8"))["key"] == key)
    except (OSError, ValueError, KeyError):
        return False


def _prepare(training: Training) -> _Assignment | None:
    folder, key = training.folder, training.key()
    work = folder / _WORK
    if _is_trained(folder, key):
        shutil.rmtree(work, ignore_errors=True)
        return None
    if not (work / key).exists():
        ours = work.is_dir() or (folder / MODEL_FILE).exists()
        if not ours and folder.exists() and any(folder.iterdir()):
            raise EngineError(f"{folder} holds files but no model. Move them elsewhere.")
        try:
            with _locked(folder):
                if not (work / key).exists() and not _is_trained(folder, key):
                    _start_afresh(folder, training.data, key)
        except (OSError, pl.exceptions.PolarsError) as error:
            raise EngineError(
                f"The training data could not be written to {folder}: {error}. Free some space"
                " or mend the folder's permissions, and run the command again."
            ) from None
    return _Assignment(training.engine, folder, training.seed, key)


def _start_afresh(folder: Path, data: TrainingData, key: str) -> None:
    work = folder / _WORK
    (folder / MODEL_FILE).unlink(missing_ok=True)
    for path in {*folder.iterdir(), *work.iterdir()} - {work, work / _LOCK}:
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink()
    for name, frame in _frames(data).items():
        frame.write_parquet(work / f"{name}.parquet", compression="lz4")
    (work / key).touch()


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """Held while a training writes to the folder."""
    (folder / _WORK).mkdir(parents=True, exist_ok=True)
    lock = portalocker.Lock(folder / _WORK / _LOCK, timeout=_LOCK_SECONDS, fail_when_locked=False)
    try:
        lock.acquire()
    except portalocker.LockException:
        raise EngineError(f"Another process is training {folder}. Wait for it to end.") from None
    try:
        yield
    finally:
        lock.release()


def _train_in_worker(assignment: _Assignment) -> None:
    folder, work = assignment.folder, assignment.folder / _WORK
    if _is_trained(folder, assignment.key):
        return
    if not (work / assignment.key).exists():
        raise EngineError(
            f"A worker cannot see {folder}. On a cluster, the project's folder must be on a disk"
            " that every worker has under the same path."
        )
    unload_models()
    with _locked(folder):
        if not _is_trained(folder, assignment.key):
            for draft in (*folder.glob(DRAFTS), *work.glob(DRAFTS)):  # of a run that was killed
                draft.unlink()
            paths = (work / f"{name}.parquet" for name in ("pairs", "dev", "extra", "glossary"))
            frames = {p.stem: pl.read_parquet(p, glob=False) for p in paths if p.exists()}
            pairs, dev = frames["pairs"], frames["dev"]
            data = TrainingData(
                pairs, dev if dev.height else None, frames["extra"]["text"], frames.get("glossary")
            )
            with explaining_memory("in training"):
                figures = assignment.engine.train(data, folder, work, assignment.seed)
            figures = {"pairs": pairs.height} | figures
            write_model_file(folder, assignment.engine, assignment.key, assignment.seed, figures)
    shutil.rmtree(work, ignore_errors=True)
