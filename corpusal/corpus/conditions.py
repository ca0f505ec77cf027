"""Erasing the conditions that a user typed after `--where`, if they quote text that is removed."""

import json
import re
import shutil
from contextlib import suppress
from pathlib import Path

from corpusal.runtime import progress
from corpusal.runtime.jobs.board import JobBoard
from corpusal.store import Connection

_ERASED = "(a condition that quoted removed text)"
_LITERAL = re.compile(r"'((?:[^']|'')*)'")
_SHORTEST = 3  # characters of a quotation


def erase_conditions(db: Connection) -> None:
    """The table `removed_text` has, in lower case, the sources and targets that the files had."""
    query = "SELECT id, summary FROM private.action WHERE contains(summary, 'where ')"
    for id, summary in db.rows(query):
        start, _, condition = summary.partition("where ")
        if _quotes_removed_text(db, condition):
            query = "UPDATE private.action SET summary = $summary WHERE id = $id"
            db.run(query, id=id, summary=f"{start}where {_ERASED}")
    for own in db.languages():
        _erase_from_batches(own)
    for id, condition in db.rows("SELECT id, condition FROM private.aim"):
        if _quotes_removed_text(db, condition or ""):
            query = """
                UPDATE private.aim
                SET condition = 'false', description = $description, digest = 'erased ' || id
                WHERE id = $id;
                SELECT aim_id = $id FROM private.project
            """
            if db.value(query, id=id, description=f"text where {_ERASED}"):
                progress.note("The aim quoted the removed text. Set it again: `corpusal aim`.")


def _erase_from_batches(db: Connection) -> None:
    """What is erased matches nothing, so that no refill or purchase goes by half a condition."""
    query = "SELECT number, request->>'$.request.where' FROM private.batch WHERE experiment_id = 0"
    for number, condition in db.rows(query):
        if _quotes_removed_text(db, condition or ""):
            query = """
                UPDATE private.batch
                SET request = json_merge_patch(request, '{"request": {"where": "false"}}')
                WHERE experiment_id = 0 AND number = $number
            """
            db.run(query, number=number)


def erase_logged_conditions(folder: Path) -> None:
    """Ended jobs that took a condition, and the TUI's queries with any quoted text."""
    board = JobBoard(folder / "logs" / "jobs")
    for job in board.all():
        if not job.active and "'" in str(job.arguments.get("where") or ""):
            shutil.rmtree(board.folder(job.number))
    with suppress(OSError, ValueError, LookupError):  # the TUI ignores such a file too
        path = folder / "logs" / "tui.json"
        state = json.loads(path.read_text(encoding="utf-8"))
        state["queries"] = [query for query in state["queries"] if "'" not in query]
        path.write_text(json.dumps(state, indent=1), encoding="utf-8")


def _quotes_removed_text(db: Connection, condition: str) -> bool:
    """Whether a word or phrase of its strings was in that text, and is in none that is left."""
    strings = [text.replace("''", "'").lower() for text in _LITERAL.findall(condition)]
    pieces = {
        piece
        for text in strings
        for piece in (*re.split(r"[%_|]", text), *re.findall(r"\w+", text))
        if len(piece) >= _SHORTEST
    }
    was_there = "SELECT EXISTS (FROM removed_text WHERE contains(text, $piece))"
    is_left = """
        SELECT EXISTS (FROM private.sentence WHERE contains(lower(source), $piece))
            OR EXISTS (FROM every.translation WHERE contains(lower(target), $piece))
    """
    return any(
        db.value(was_there, piece=piece) and not db.value(is_left, piece=piece) for piece in pieces
    )
