"""The record of a project's models. Their files are the engines' business."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from corpusal.errors import UsageError
from corpusal.store.connection import Connection
from corpusal.store.revisions import LIVE, Experiment, find_experiment


@dataclass(frozen=True)
class ModelInfo:
    """A row of the view `models`: a model at its place in one experiment."""

    experiment: str
    model: int
    iteration: int
    engine: str  # or the name of a system that ran elsewhere
    in_use: bool
    pairs: int
    sentences_bought: int
    words_bought: int
    seed: int | None
    settings: Mapping[str, Any]
    figures: Mapping[str, float]  # such as updates and dev_loss
    folder: str | None  # within the project; None for a system that ran elsewhere
    reverse_folder: str | None
    created_at: datetime


@dataclass(frozen=True)
class Position:
    """How far an experiment had come when a model was trained."""

    experiment: int
    iteration: int
    sentences_bought: int
    words_bought: int


def list_models(
    db: Connection, experiment: str | None = LIVE, model: int | None = None
) -> list[ModelInfo]:
    """`experiment` may also name a simulation, for all its arms; None is every experiment."""
    query = """
        SELECT * FROM models
        WHERE (
                $experiment::VARCHAR IS NULL
                OR $experiment IN (experiment, split_part(experiment, '/', 1))
            )
            AND ($model::BIGINT IS NULL OR model = $model)
        ORDER BY experiment <> 'live', experiment, iteration, model
    """
    return [
        replace(
            info, settings=json.loads(str(info.settings)), figures=json.loads(str(info.figures))
        )
        for info in db.records(ModelInfo, query, experiment=experiment, model=model)
    ]


def find_model(db: Connection, model: int | None = None) -> ModelInfo:
    """The model with that number, or else the one that live uses."""
    if model is None:
        found = [info for info in list_models(db) if info.in_use]
        if not found:
            raise UsageError("There is no model yet. Train one with `corpusal train`.")
    elif not (found := list_models(db, None, model) if 0 < model < 2**31 else []):
        raise UsageError(f"There is no model {model}. See `corpusal model list --all`.")
    return found[0]


def selecting_model(db: Connection, experiment: Experiment) -> ModelInfo | None:
    """The model that chooses the experiment's next batch."""
    for info in list_models(db, experiment.name):
        if info.in_use if experiment.is_live else info.iteration == experiment.iteration:
            return info
    return None


def place_model(db: Connection, model: int, position: Position) -> None:
    query = """
        INSERT INTO private.experiment_model
        SELECT $experiment, $model, $iteration, $sentences_bought, $words_bought, false, false
        WHERE NOT EXISTS (
            FROM private.experiment_model WHERE experiment_id = $experiment AND model_id = $model
        )
    """
    db.run(query, model=model, **vars(position))


def find_by_key(db: Connection, key: str) -> tuple[int, str | None] | None:
    """The number and the folder of the model with this key."""
    query = "SELECT id, folder FROM private.model WHERE key = $key"
    return next(iter(db.rows(query, key=key)), None)


def add_model(
    db: Connection,
    key: str,
    engine: str,
    pairs: int,
    *,
    data_key: str = "",
    folder: str | None = None,
    seed: int | None = None,
    settings: str = "{}",
    figures: str = "{}",
) -> int:
    """`settings` and `figures` are JSON. A system that ran elsewhere has no folder."""
    query = """
        INSERT INTO private.model BY NAME
        SELECT nextval('private.model_id') AS id, unnest($row)
        RETURNING id
    """
    row = {"key": key, "data_key": data_key, "engine": engine, "folder": folder, "seed": seed}
    return int(
        db.value(query, row=row | {"pairs": pairs, "settings": settings, "figures": figures})
    )


def set_reverse(db: Connection, model: int, reverse: int) -> None:
    """Round-trip scores from another reverse model are dropped."""
    query = """
        UPDATE private.pool_hypothesis SET rttl = NULL
        WHERE model_id = $model
            AND $reverse <> (SELECT reverse_id FROM private.model WHERE id = $model);
        UPDATE private.model SET reverse_id = $reverse WHERE id = $model
    """
    db.run(query, model=model, reverse=reverse)


def put_to_use(db: Connection, model: int, *, chosen: bool) -> None:
    """Make it live's model. `chosen` is for the user's own choice, which `iterate` respects."""
    query = """
        UPDATE private.experiment_model
        SET in_use = (model_id = $model), chosen = (model_id = $model AND $chosen)
        WHERE experiment_id = 0
    """
    db.run(query, model=model, chosen=chosen)


def live_position(db: Connection) -> Position:
    ((sentences, words),) = db.rows("""
        SELECT count(*), coalesce(sum(l.words), 0)::BIGINT
        FROM private.selection l
        JOIN private.batch b ON b.experiment_id = 0 AND b.number = l.batch
        WHERE l.experiment_id = 0 AND l.returned AND b.test_set IS NULL
    """)
    live = find_experiment(db)
    return Position(live.id, live.iteration, sentences, words)


def count_labeled_pairs(db: Connection) -> int:
    return int(db.value("SELECT count(*) FROM private.labeled_pair"))
