"""Recording which files are about people: as `add` finds, or as the user says."""

from collections.abc import Mapping
from dataclasses import replace

import polars as pl

from corpusal.corpus.history import list_origins, origins_named
from corpusal.corpus.personal import screen_again, sentences_about_people, store_verdict
from corpusal.corpus.results import Added
from corpusal.corpus.screening import count_withheld, keep_screened
from corpusal.corpus.staging import Stage
from corpusal.errors import UsageError
from corpusal.store import Connection, Database
from corpusal.store.actions import record_action
from corpusal.store.states import settle

_REPLACES_PERSONAL = """
    SELECT count(*) FROM private.origin new JOIN private.origin old ON old.id IN new.replaces
    WHERE new.id = $origin AND coalesce(old.is_personal, old.personal_reason IS NOT NULL)
"""


def judge_added(
    db: Connection,
    stage: Stage,
    incoming: pl.DataFrame,
    files: Mapping[int, int],
    reports: list[Added],
) -> list[Added]:
    """Screen the new files' text about people. `files` has each origin's file, by its number."""
    verdicts = stage.evidence.verdicts([file.rows for file in stage.files])
    reports = list(reports)
    for number in dict.fromkeys(files.values()):
        verdict, rows = verdicts[number], stage.files[number].rows
        origins = [origin for origin, file in files.items() if file == number]
        if reports[number].replaces and db.value(_REPLACES_PERSONAL, origin=origins[0]):
            verdict = replace(verdict, reason=verdict.reason or "the version that it replaces is")
        if verdict.reason is None and not verdict.lines.any():
            continue
        chosen = pl.Series(verdict.lines.nonzero()[0] + rows.start)
        lines = incoming.filter(pl.col("row").is_in(chosen.implode()))
        store_verdict(db, origins, verdict.reason, lines)
        if names := stage.evidence.names_in_text(number, stage.blocks_of(rows)):
            query = "INSERT INTO private.person_word SELECT $origin, unnest($names)"
            db.run(query, origin=origins[0], names=names)
        count = reports[number].kept if verdict.reason else lines.height
        reports[number] = replace(reports[number], personal=verdict.reason, personal_lines=count)
    screen_again(db, sentences_about_people(db, [*files]), stage.rules, stage.settings.source)
    return reports


def set_personal(database: Database, origin: str, *, personal: bool) -> int:
    """Returns by how many the sentences that are held back have grown or shrunk."""
    rules = keep_screened(database)
    with database.writing() as db:
        named = origins_named(list_origins(db), origin)
        origins = named.filter(~pl.col("role").is_in(["return", "glossary"]))["id"].to_list()
        if not origins:
            raise UsageError(f"No text came from {origin}; `corpusal history` lists the files.")
        held, before = count_withheld(db), sentences_about_people(db, origins)
        query = "UPDATE private.origin SET is_personal = $personal WHERE id IN $origins"
        db.run(query, origins=origins, personal=personal)
        chosen = sentences_about_people(db, origins) if personal else before
        screen_again(db, chosen, rules, database.settings.source)
        said = f"{origin} is {'' if personal else 'not '}about people"
        record_action(db, "exclude" if personal else "restore", said)
        settle(db)
        return abs(count_withheld(db) - held)
