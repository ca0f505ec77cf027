"""A project's target languages: adding one, and telling which of them each added file is for."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from corpusal.errors import InputError, LanguageNeededError, UsageError
from corpusal.runtime import progress
from corpusal.settings import SETTINGS_FILE, Amount, Settings, parse_amount, parse_settings
from corpusal.store import Connection, Database
from corpusal.store.actions import record_action
from corpusal.store.migrations import make_languages, migrate
from corpusal.store.states import settle

if TYPE_CHECKING:
    from corpusal.formats import Layout

File = tuple[str, Path, Path | None]  # its name, its path, and that of its aligned translation

_TAG_EARLIER_FILES = """
    UPDATE private.origin o SET language = $language
    WHERE role <> 'pool'
        OR id IN (SELECT origin_id FROM private.pool_line WHERE reference IS NOT NULL)
        OR EXISTS (
            FROM private.origin part
            WHERE part.role <> 'pool' AND part.action_id = o.action_id AND part.path = o.path
        )
"""


@dataclass(frozen=True)
class Reading:
    """Files, and the language to read them for."""

    database: Database
    files: list[File]
    is_stated: bool = True  # or else the files name no language


def check_targets(db: Connection, settings: Settings) -> None:
    """An edit of `target` must not pass one language's work off as another's."""
    if not settings.several and not db.session.further:
        return
    first, further = db.value('SELECT "private".language()'), db.session.further
    if first is None:
        raise UsageError(
            f"{SETTINGS_FILE} lists several target languages, but the project has one. Leave only"
            " that under target, and add the others with `corpusal add language`."
        )
    if (first, {*further}) != (settings.targets[0], {*settings.targets[1:]}):
        raise UsageError(
            f'Set target = "{",".join((first, *further))}" in {SETTINGS_FILE}: those are the'
            " project's languages. `corpusal add language` adds one."
        )


def add_language(database: Database, code: str, rate: Amount | None, weight: Amount | None) -> None:
    import tomlkit

    given = {"rate": rate, "weight": weight}
    own = {key: parse_amount(it, f"The {key}") for key, it in given.items() if it is not None}
    with database.changing_settings() as (document, db):
        document["target"] = ",".join((*parse_settings(document.as_string()).targets, code))
        if own:
            lines = "".join(f"{key} = {amount:f}\n" for key, amount in own.items())
            document.setdefault("languages", tomlkit.table(True))[code] = tomlkit.parse(lines)
        parse_settings(document.as_string())  # which refuses a wrong code, or one that is there
        if not db.tag:
            db.run(_TAG_EARLIER_FILES, language=db.language)
        record_action(db, "language", code)
        start_languages(db, [code])


def start_languages(db: Connection, codes: Sequence[str]) -> None:
    make_languages(db, codes)
    migrate(db)
    with progress.without_notes():
        settle(db)


def readings(database: Database, files: list[File], layout: "Layout", role: str) -> list[Reading]:
    """A file is read for each language that it names. One that names none is read for the user's
    language; or, if there is none, as a pool that must have no translations."""
    settings = database.settings
    if not settings.several:
        return [Reading(database, files)]
    from corpusal.formats.segments import Purpose, Request
    from corpusal.formats.stated import stated_targets

    purpose: Purpose = "pool" if role == "pool" else "pairs"
    request = Request(settings.source, settings.target, purpose, layout, targets=settings.several)
    wanted = settings.targets if database.is_joint else (settings.target,)
    by_target: dict[str | None, list[File]] = {code: [] for code in (*wanted, None)}
    for file in files:
        stated = stated_targets(*file[1:], request, is_named=not database.is_joint)
        if stated is None and database.is_joint and (role != "pool" or file[2]):
            raise unstated(file[2] or file[1], settings)
        own: list[str | None] = [code for code in stated or () if code in wanted]
        if stated is None or (not stated and role == "pool"):
            own = [None]
        elif not own:
            others = " and ".join(stated) or "other languages"
            cause = f"it is in {others}, and not in {' or '.join(wanted)}."
            if len(files) == 1:
                raise InputError(cause, file[2] or file[1])
            progress.note(f"{file[0]} is passed over: {cause}")
        for code in own:
            by_target[code].append(file)
    return [
        Reading(database.in_language(code or settings.target), own_files, code is not None)
        for code, own_files in by_target.items()
        if own_files
    ]


def unstated(path: Path, settings: Settings) -> LanguageNeededError:
    return LanguageNeededError(
        f"it does not say which of {', '.join(settings.targets)} its translations are in. Name the"
        f" language before the command, as in `corpusal --target {settings.targets[-1]} add …`.",
        path,
    )
