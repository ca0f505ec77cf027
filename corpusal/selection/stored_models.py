"""A project's engine, metrics and stored models. Each is checked for trust as it is opened."""

from contextlib import suppress
from dataclasses import replace

from corpusal.engines import Engine, Model, make_engine, open_model
from corpusal.engines.models import MODEL_FILE
from corpusal.errors import CorpusalError, UsageError
from corpusal.metrics.own import SentenceMetric, own_metrics
from corpusal.runtime import progress
from corpusal.runtime.trust import is_trusted, require_trust
from corpusal.settings import SETTINGS_FILE, load_settings
from corpusal.store import Database
from corpusal.store.model_folders import recorded_folders
from corpusal.store.models import ModelInfo, find_model
from corpusal.store.screens import ServerGate


def project_engine(database: Database, preset: str | None = None) -> Engine:
    settings = database.settings
    table = settings.table("engine")
    engine = make_engine(
        table, settings.source, settings.target, preset=preset, root=database.folder
    )
    require_trust(database.folder, engine.permissions(), SETTINGS_FILE)
    return engine


def project_metrics(database: Database) -> list[SentenceMetric]:
    """The user's own metrics, under `[metrics]`."""
    metrics = _own_metrics(database)
    wanted = [line for metric in metrics for line in metric.permissions()]
    require_trust(database.folder, wanted, SETTINGS_FILE)
    return metrics


def _own_metrics(database: Database) -> list[SentenceMetric]:
    settings = database.settings
    return own_metrics(settings.table("metrics"), settings.source, settings.target, database.folder)


def load_model(database: Database, folder: str | None) -> Model:
    """A model of the project, with today's options for decoding."""
    if folder is None:
        raise UsageError("That system ran elsewhere: only its scores are here.")
    table = database.settings.table("engine")
    model = open_model(database.folder / folder, root=database.folder, table=table)
    require_trust(database.folder, model.engine.permissions(), f"model in {folder}")
    if not model.engine.addresses():
        return model
    table = load_settings(database.folder).table("engine")  # a `Project` may outlive an edit
    if table.get("name") != model.engine.name:
        raise UsageError(
            f"The model in {folder} would send text to a server that [engine] no longer names. Run"
            " `corpusal train`, or put that [engine] back."
        )
    model = open_model(model.folder, root=database.folder, table=table)
    return replace(model, engine=replace(model.engine, gate=ServerGate(database)))


def is_pretrained(database: Database) -> bool:
    """Whether the project's engine has a model before any training. Nothing is run to find out."""
    settings = database.settings
    with suppress(CorpusalError):
        table = settings.table("engine")
        return make_engine(table, settings.source, settings.target, root=database.folder).pretrained
    return False


def require_model(database: Database, number: int | None = None) -> ModelInfo:
    """The model with that number, or else the one in use. The advice fits the project's engine."""
    try:
        with database.reading() as db:
            return find_model(db, number)
    except UsageError:
        if number is None and is_pretrained(database):
            raise UsageError(
                "There is no model yet. `corpusal train --base` takes the pretrained model as it"
                " is, and `corpusal train` adapts it to your labeled pairs."
            ) from None
        raise


def open_stored(database: Database, number: int | None, *, reverse: bool = False) -> Model:
    info = require_model(database, number)
    if reverse and info.reverse_folder is None:
        raise UsageError(f"Model {info.model} has no reverse. Run `corpusal train --reverse`.")
    model = load_model(database, info.reverse_folder if reverse else info.folder)
    today = database.settings.table("engine")
    own = model.settings.keys() & model.engine.decoding_options & today.keys()
    if any(model.settings[key] != today[key] for key in own):
        progress.note(
            f"Model {info.model} runs the programs that it was made with. `corpusal train` makes"
            " one of those now under [engine]."
        )
    return model


def blocked_commands(database: Database) -> list[str]:
    """What the settings and the models would run or send, if the project is not trusted."""
    if is_trusted(database.folder):
        return []
    root, settings = database.folder, database.settings
    table, wanted = settings.table("engine"), []
    with suppress(CorpusalError):  # an engine or a model that does not open runs nothing
        wanted += make_engine(table, settings.source, settings.target, root=root).permissions()
    with suppress(CorpusalError):
        wanted += [line for metric in _own_metrics(database) for line in metric.permissions()]
    with database.reading() as db:
        folders = sorted(recorded_folders(db))
    for folder in folders:
        with suppress(CorpusalError):
            wanted += open_model(root / folder, root=root, table=table).engine.permissions()
    return list(dict.fromkeys(wanted))


def is_on_disk(database: Database, folder: str | None) -> bool:
    return folder is not None and (database.folder / folder / MODEL_FILE).is_file()


def decoding_options(model: Model) -> dict[str, object]:
    options = model.engine.options
    return {name: options[name] for name in model.engine.decoding_options if name in options}
