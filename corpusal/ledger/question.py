"""With no aim, a pool of several kinds of text is a question for the user."""

from __future__ import annotations

import json
from contextlib import suppress
from typing import TYPE_CHECKING

from corpusal.errors import AimNeededError
from corpusal.runtime.files import replacing
from corpusal.store import Connection, Database
from corpusal.store.aims import describe_aim
from corpusal.text.display import percent

if TYPE_CHECKING:
    from corpusal.selection.request import Request

_METHOD = 3  # raise it when a change makes a cached answer wrong
_NAMES_SHOWN = 3
_FEWEST_LINES = 400  # for one file to show two kinds
_CHOICES = {
    "corpusal aim --labeled": "text like your labeled text",
    'corpusal aim --files "70% A, 30% B"': "these files; see `corpusal topics --files`",
    "corpusal aim --topics 2,5": "these topics; see `corpusal topics`",
    "corpusal aim SAMPLE": "text like a sample",
    "corpusal aim --pool": "the pool as it is; for one batch, add --no-aim",
}


def open_question(db: Connection, database: Database) -> str | None:
    """Why corpusal cannot tell what is wanted. None with an aim, or with a pool of one kind."""
    aim = describe_aim(db)
    if aim.is_stored or aim.kind != "pool":
        return None
    query = """
        SELECT
            count(*), md5(list((id, role, source_digest) ORDER BY id)::VARCHAR),
            -- No purchase changes this count, so `status` does not look again after each.
            (SELECT count(*) FROM private.sentence WHERE flag_kind IS DISTINCT FROM 'excluded')
        FROM private.origin WHERE role IN ('pool', 'labeled')
    """
    ((files, digest, lines),) = db.rows(query)
    if files < 2 and lines < _FEWEST_LINES:
        return None
    path = database.folder / "cache" / f"{database.own('question')}.json"
    key = f"{_METHOD}-{digest}-{lines}"
    with suppress(OSError, ValueError, TypeError):
        stored_key, stored = json.loads(path.read_bytes())
        if stored_key == key:
            return str(stored) if stored else None
    question = _find(db, database.settings.source)
    with suppress(OSError):  # a cache that cannot be written costs time, not results
        path.parent.mkdir(exist_ok=True)
        with replacing(path) as draft:
            draft.write_text(json.dumps([key, question]), encoding="utf-8")
    return question


def question_before(database: Database, request: Request) -> str | None:
    """The open question, if this purchase has to wait for its answer."""
    from corpusal.selection.requirements import leaves_aim_open

    if not leaves_aim_open(request):
        return None
    with database.reading() as db:
        return open_question(db, database)


def check_answered(database: Database, request: Request) -> None:
    if question := question_before(database, request):
        raise AimNeededError(f"Nothing was bought. {with_choices(question)}")


def with_choices(question: str) -> str:
    width = max(map(len, _CHOICES))
    choices = (f"  {command:<{width}}  {meaning}" for command, meaning in _CHOICES.items())
    return "\n".join([f"Say once what you want translated, because {question}.", *choices])


def _find(db: Connection, language: str) -> str | None:
    from corpusal.selection.kinds import find_kinds

    kinds, reasons = find_kinds(db, language), []
    if odd := kinds.odd_files:
        names = ", ".join(odd[:_NAMES_SHOWN]) + " and others" * (len(odd) > _NAMES_SHOWN)
        reasons.append(f"the pool's files hold different kinds of text ({names})")
    if kinds.like_labeled is not None:
        share = percent(kinds.like_labeled).replace("<", "under ")
        reasons.append(f"your labeled text is like only a part of the pool, perhaps {share}")
    if kinds.is_mixed:
        reasons.append("the pool holds different kinds of text")
    return ", and ".join(reasons) or None
