"""The models of the live experiment: training them, and choosing the one in use."""

from dataclasses import replace

import polars as pl

from corpusal.engines import Engine, TrainingData
from corpusal.errors import UsageError
from corpusal.models import cache
from corpusal.models.cache import ModelSpec
from corpusal.models.training_text import dev_pairs, glossary_for, labeled_pairs, pool_text
from corpusal.oov.trained_words import record_words
from corpusal.options import TrainOptions
from corpusal.runtime import progress
from corpusal.runtime.executor import Executor
from corpusal.runtime.local_or_cluster import open_executor
from corpusal.selection.stored_models import is_on_disk, load_model, project_engine
from corpusal.store import LIVE, Database, model_folders
from corpusal.store.models import (
    ModelInfo,
    Position,
    find_model,
    list_models,
    live_position,
    place_model,
    put_to_use,
    set_reverse,
)

_LARGEST_SEED = 2**31 - 1


def check_seed(seed: int) -> None:
    if not 0 <= seed <= _LARGEST_SEED:
        raise UsageError(f"The seed must be from 0 to {_LARGEST_SEED}, not {seed}.")


def train(database: Database, options: TrainOptions) -> ModelInfo:
    engine = project_engine(database, options.preset)
    with open_executor(options.cluster) as executor:
        return train_live(
            database,
            engine,
            executor,
            seed=options.seed,
            reverse=options.reverse,
            base=options.base,
        )


def train_live(
    database: Database,
    engine: Engine,
    executor: Executor,
    *,
    seed: int = 1,
    reverse: bool = False,
    base: bool = False,
    any_settings: bool = False,
) -> ModelInfo:
    """Put a model of L as it stands to use, training only what the project does not have.

    With `any_settings`, a model of the same pairs will do however it was trained, and a user's
    choice of model stands. `base` is the pretrained model, trained on nothing.
    """
    check_seed(seed)
    if base and not engine.pretrained:
        raise UsageError("--base needs a pretrained model under [engine]; this one starts blank.")
    engine.check(["rttl"] if reverse else [])
    with model_folders.claim(database, LIVE, "Another process is training this project's model."):
        data, position, same_data = _read_labeled(database, engine, base)
        spec = ModelSpec(
            engine.with_defaults(pairs=data.pairs.height, gpus=executor.gpus), data, seed
        )
        fits = _runs_alike if any_settings else _fits
        found = next((info for info in same_data if fits(info, spec)), None)
        if found is None:
            if not engine.addresses():
                _warn_without_dev(data)
        else:
            progress.note(f"The labeled pairs have not changed since model {found.model}.")
            if any_settings and (chosen := _users_choice(database, reverse)):
                return chosen
            stored = load_model(database, found.folder).engine
            spec = ModelSpec(stored.with_reverse_of(engine), data, found.seed or 0)
            if reverse and is_on_disk(database, found.reverse_folder):
                settings = cache.as_json(spec.engine.reversed().settings())
                reverse = settings != load_model(database, found.reverse_folder).settings
        specs = [spec] * (found is None) + [spec.reversed()] * reverse
        _warn_of_other_trainings(database, specs)
        numbers = cache.obtain(database, specs, LIVE, executor)
        model = found.model if found else numbers[0]
        record_words(model_folders.folder_of(database, model), data.pairs["source"])
        with database.writing() as db:
            if reverse:
                set_reverse(db, model, numbers[-1])
            place_model(db, model, position)
            put_to_use(db, model, chosen=False)
            info = find_model(db)
        if found is None and not base:
            model_folders.discard_unrecorded(database, LIVE)
    return info


def _read_labeled(
    database: Database, engine: Engine, base: bool
) -> tuple[TrainingData, Position, list[ModelInfo]]:
    """L, where live stands, and its models of that L with the one in use first."""
    with database.reading() as db:
        position = live_position(db)
        if base:
            data = TrainingData(pl.DataFrame(schema={"source": pl.String, "target": pl.String}))
            position = replace(position, iteration=0, sentences_bought=0, words_bought=0)
        else:
            data = TrainingData(
                labeled_pairs(db), dev_pairs(db), pool_text(db), glossary_for(db, engine)
            )
        query = """
            -- Live's models of the data with this digest.
            SELECT m.id
            FROM private.model m JOIN private.experiment_model l ON l.model_id = m.id
            WHERE l.experiment_id = 0 AND m.data_key = $data_key
        """
        numbers = {number for (number,) in db.rows(query, data_key=cache.data_key(data))}
        models = [
            info
            for info in list_models(db)
            if info.model in numbers and is_on_disk(database, info.folder)
        ]
    return data, position, sorted(models, key=lambda info: not info.in_use)


def _users_choice(database: Database, reverse: bool) -> ModelInfo | None:
    """The model that the user went back to with `model use`, if it serves."""
    with database.reading() as db:
        query = """
            SELECT count(*) > 0 FROM private.experiment_model WHERE experiment_id = 0 AND chosen
        """
        if not db.value(query):
            return None
        chosen = find_model(db)
    serves = not reverse or is_on_disk(database, chosen.reverse_folder)
    return chosen if serves else None


def _warn_without_dev(data: TrainingData) -> None:
    if data.dev is None and data.pairs.height:
        progress.note(
            "There is no dev set, so training cannot stop early or pick its best checkpoints."
            " Make one with `corpusal holdout --dev N`."
        )


def _warn_of_other_trainings(database: Database, specs: list[ModelSpec]) -> None:
    given_up = {folder.rpartition("/")[2] for folder in model_folders.unrecorded(database, LIVE)}
    if given_up and specs and given_up.isdisjoint(spec.key for spec in specs):
        progress.note(
            "The interrupted training had other pairs, pool text or settings, so this one starts"
            " afresh. Its checkpoints are kept until this one ends."
        )


def _runs_alike(info: ModelInfo, spec: ModelSpec) -> bool:
    """Not so with another engine or base model, or where running it is all there is to a model."""
    engine, settings = spec.engine, cache.as_json(spec.engine.settings())
    keys = settings if engine.addresses() else ("model", *engine.decoding_options)
    return info.engine == engine.name and all(info.settings.get(k) == settings.get(k) for k in keys)


def _fits(info: ModelInfo, spec: ModelSpec) -> bool:
    return (info.engine, info.settings, info.seed) == (
        spec.engine.name,
        cache.as_json(spec.engine.settings()),
        spec.seed,
    )


def use_model(database: Database, number: int) -> ModelInfo:
    with database.writing() as db:
        info = find_model(db, number)
        if info.experiment != LIVE:
            raise UsageError(
                f"Model {number} belongs to {info.experiment}, and may have seen translations that"
                " you have not bought. `corpusal translate --model N` can run it."
            )
        load_model(database, info.folder)
        put_to_use(db, number, chosen=True)
        return find_model(db)
