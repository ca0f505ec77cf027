"""The folder `models/`: each model is trained once, and found again by its data, settings and seed.

A model lies in `models/OWNER/KEY`. Its owner, `live` or a simulation, is whoever first needed it.
"""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import polars as pl

from corpusal.engines import Engine, Model, Training, TrainingData, train
from corpusal.runtime.executor import Executor
from corpusal.selection.stored_models import is_on_disk
from corpusal.store import Database, read_sql
from corpusal.store.model_folders import MODELS, discard
from corpusal.store.models import add_model, find_by_key


@dataclass(frozen=True, eq=False)
class ModelSpec:
    """The data, settings and seed that identify a model."""

    engine: Engine
    data: TrainingData
    seed: int

    def reversed(self) -> "ModelSpec":
        return ModelSpec(self.engine.reversed(), self.data.flipped(), self.seed)

    @cached_property
    def key(self) -> str:
        return Training(self.engine, self.data, Path(), self.seed).key()


def digest_tables(*tables: pl.DataFrame | None) -> str:
    digest = hashlib.sha256()
    for table in tables:
        for rows in () if table is None else table.iter_slices(100_000):
            digest.update(rows.write_csv().encode())
        digest.update(b"\0")
    return digest.hexdigest()[:16]


def data_key(data: TrainingData) -> str:
    """What tells whether there is anything new to train on. The pool's text does not count."""
    return digest_tables(data.pairs, data.dev, *([] if data.glossary is None else [data.glossary]))


def look_up(database: Database, key: str) -> int | None:
    with database.reading() as db:
        found = find_by_key(db, key)
    return found[0] if found and is_on_disk(database, found[1]) else None


def obtain(
    database: Database, specs: Sequence[ModelSpec], owner: str, executor: Executor
) -> list[int]:
    """Each model's number. Those that the project lacks are trained side by side."""
    keys, owner = [spec.key for spec in specs], database.own(owner)
    numbers = {key: number for key in keys if (number := look_up(database, key))}
    lacking = {key: spec for key, spec in zip(keys, specs, strict=True) if key not in numbers}
    trainings = [
        Training(spec.engine, spec.data, database.folder / MODELS / owner / key, spec.seed)
        for key, spec in lacking.items()
    ]
    for (key, spec), model in zip(lacking.items(), train(trainings, executor), strict=True):
        numbers[key] = _record(database, spec, model, f"{MODELS}/{owner}/{key}")
    return [numbers[key] for key in keys]


def _record(database: Database, spec: ModelSpec, model: Model, folder: str) -> int:
    figures, pairs = json.dumps(dict(model.figures)), spec.data.pairs
    with database.writing() as db:
        if (found := find_by_key(db, spec.key)) is None:
            number = add_model(
                db,
                spec.key,
                spec.engine.name,
                pairs.height,
                data_key=data_key(spec.data),
                folder=folder,
                seed=spec.seed,
                settings=json.dumps(dict(model.settings), default=str),
                figures=figures,
            )
            if not spec.engine.reverse:
                query = """
                    INSERT INTO private.trained_sentence
                    SELECT $model, id FROM private.sentence SEMI JOIN pairs USING (source)
                    ORDER BY id
                """
                db.run(query, model=number, pairs=pairs.select("source"))
            return number
        number, earlier_folder = found
        if earlier_folder != folder and is_on_disk(database, earlier_folder):
            discard(database, {folder})  # another simulation got there first
        else:
            db.run(read_sql("models/retrained"), model=number, folder=folder, figures=figures)
        return number


def as_json(value: object) -> Any:
    """As it would come back from the database."""
    return json.loads(json.dumps(value, default=str))
