"""A project's engine and its stored models. Nothing else opens them, so trust is checked here."""

import shlex
from contextlib import suppress

from corpusal.engines import Engine, Model, make_engine, open_model
from corpusal.engines.models import MODEL_FILE
from corpusal.errors import CorpusalError, UsageError
from corpusal.runtime import progress
from corpusal.runtime.trust import is_trusted, require_trust
from corpusal.settings import SETTINGS_FILE
from corpusal.store import Database
from corpusal.store.model_folders import recorded_folders
from corpusal.store.models import find_model


def project_engine(database: Database, preset: str | None = None) -> Engine:
    settings = database.settings
    table = settings.table("engine")
    engine = make_engine(
        table, settings.source, settings.target, preset=preset, root=database.folder
    )
    require_trust(database.folder, engine.programs(), SETTINGS_FILE)
    return engine


def load_model(database: Database, folder: str | None) -> Model:
    """A model of the project, with today's options for decoding."""
    if folder is None:
        raise UsageError("That system ran elsewhere: only its scores are here.")
    table = database.settings.table("engine")
    model = open_model(database.folder / folder, root=database.folder, table=table)
    require_trust(database.folder, model.engine.programs(), f"model in {folder}")
    return model


def open_stored(database: Database, number: int | None, *, reverse: bool = False) -> Model:
    with database.reading() as db:
        info = find_model(db, number)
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
    """The commands that the settings and the models name, if the project is not trusted."""
    if is_trusted(database.folder):
        return []
    root, settings = database.folder, database.settings
    table, programs = settings.table("engine"), []
    with suppress(CorpusalError):  # an engine or a model that does not open runs nothing
        programs += make_engine(table, settings.source, settings.target, root=root).programs()
    with database.reading() as db:
        folders = sorted(recorded_folders(db))
    for folder in folders:
        with suppress(CorpusalError):
            programs += open_model(root / folder, root=root, table=table).engine.programs()
    return list(dict.fromkeys(map(shlex.join, programs)))


def is_on_disk(database: Database, folder: str | None) -> bool:
    return folder is not None and (database.folder / folder / MODEL_FILE).is_file()


def decoding_options(model: Model) -> dict[str, object]:
    options = model.engine.options
    return {name: options[name] for name in model.engine.decoding_options if name in options}
