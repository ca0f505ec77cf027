"""The aim: the text that a project wants to translate well, and where it is kept."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from corpusal.errors import InputError, UsageError
from corpusal.runtime import progress
from corpusal.selection.file_shares import FileShare, file_shares
from corpusal.store import Connection, Database
from corpusal.store.aims import describe_aim
from corpusal.store.queries import sentences_where

if TYPE_CHECKING:
    import polars as pl

MOST_LINES = 5_000  # of a sample; more teach hardly more


@dataclass(frozen=True)
class Aim:
    kind: Literal["like", "files", "where", "topics", "origins", "labeled", "dev", "pool"]
    description: str
    sample: tuple[str, ...] = field(repr=False)
    paths: tuple[str | None, ...] = field(default=(), repr=False)  # of each line, for `remove`
    members: tuple[int, ...] = field(default=(), repr=False)  # sentences that are on aim for sure
    judged_below: int = 0  # any other sentence with a lower id is off aim
    condition: str | None = None  # as the user wrote it: SQL, or files with their shares
    shares: tuple[FileShare, ...] = ()  # if it is these files, and no others

    @property
    def is_named(self) -> bool:
        """Whether the user asked for it, so that nothing else will do."""
        return self.kind != "dev"

    @cached_property
    def digest(self) -> str:
        shares = [(each.share, each.origins) for each in self.shares]
        text = json.dumps([self.sample, self.members, self.judged_below, *shares])
        return hashlib.sha256(text.encode()).hexdigest()[:8]


def project_aim(db: Connection) -> Aim | None:
    """What `corpusal aim` stored; else the dev sets that the user added; else None."""
    info = describe_aim(db)
    if info.kind == "pool":
        return None
    if info.kind == "dev":
        query = """
            SELECT source FROM private.aiming_dev_line d JOIN private.sentence ON id = sentence_id
            WHERE id NOT IN (SELECT id FROM private.test_text WHERE kind = 'test')
            ORDER BY d.origin_id, position
        """
        sample = _thinned(db.frame(query)["source"])
        return Aim("dev", info.description, sample) if sample else None
    if info.kind == "labeled":
        return aim_of_labeled(db)
    aim = stored_aim(db, db.value("SELECT aim_id FROM private.project"))
    return aim_where(db, aim.condition) if aim and aim.condition and not aim.shares else aim


def aim_of_labeled(db: Connection) -> Aim:
    """Like the pairs that the user added. What was bought would only echo the earlier batches."""
    query = """
        SELECT source FROM private.sentence
        WHERE id IN (SELECT id FROM every.sentence WHERE state = 'labeled')
            AND id IN (SELECT sentence_id FROM every.translation WHERE copies > 0)
        ORDER BY md5_number(source) LIMIT $most
    """
    if not (sample := tuple(db.frame(query, most=MOST_LINES)["source"])):
        raise UsageError(
            "There is no labeled text to aim at. Add some with `corpusal add labeled`, or set"
            " another aim with `corpusal aim`."
        )
    return Aim("labeled", "text like your labeled text", sample)


def aim_of_origins(db: Connection, text: str) -> Aim:
    shares = file_shares(db, text, strict=True)
    return Aim("origins", f"the files {text.strip()}", (), condition=text, shares=shares)


def aim_of_files(database: Database, paths: Sequence[Path], kind: Literal["like", "files"]) -> Aim:
    """From the source side of files in any format."""
    import polars as pl

    from corpusal.formats import expand_paths, read_segments
    from corpusal.text.cleaning import clean_sources

    settings, parts = database.settings, []
    for path in paths:
        lines = [
            pl.DataFrame({"text": clean_sources(frame["source"]), "path": str(file.resolve())})
            for file in ([path] if path.is_file() else expand_paths(path))
            for frame in read_segments(
                file, source=settings.source, target=settings.target, purpose="pool"
            )
        ]
        if not any(each["text"].str.contains(r"\pL").any() for each in lines):
            raise InputError("it holds no text to aim at.", path)
        parts += lines
    rows = pl.concat(parts).filter(pl.col("text") != "")
    rows = rows.gather_every(1 + (rows.height - 1) // MOST_LINES)
    names = ", ".join(path.name for path in paths)
    aim = Aim(kind, f"text like {names}", tuple(rows["text"]), tuple(rows["path"]))
    with database.reading() as db:
        aim = _without_test_text(db, aim)
    if (language := foreign_language(aim, settings.source)) is not None:
        raise UsageError(
            f"The aim, {aim.description}, is in the wrong language: it reads as {language}, and"
            f" the pool is in {settings.source}. Give a sample of the source side."
        )
    return aim


def aim_where(db: Connection, condition: str) -> Aim:
    chosen = sentences_where(db.jointly(), condition)
    aim = aim_of_sentences(db, "where", f"text where {condition}", chosen)
    return replace(aim, condition=condition)


def aim_of_sentences(
    db: Connection, kind: Literal["where", "topics"], description: str, chosen: pl.DataFrame
) -> Aim:
    """`chosen` has the `id`s of the wanted sentences. Test text and junk among them is left out."""
    usable = """
        SELECT id FROM private.sentence
        WHERE id IN (FROM chosen) AND state <> 'excluded'
            AND id NOT IN (SELECT id FROM private.test_text WHERE kind = 'test')
        ORDER BY id
    """
    members = db.frame(usable, chosen=chosen)
    if members.is_empty():
        raise UsageError(
            f"The aim, {description}, is empty: no sentence fits, test sets and excluded text"
            " aside. Set another with `corpusal aim`."
        )
    drawn = """
        SELECT source FROM private.sentence WHERE id IN (FROM members)
        ORDER BY md5_number(source) LIMIT $most
    """
    sample = db.frame(drawn, members=members, most=MOST_LINES)["source"]
    return Aim(kind, description, tuple(sample), members=tuple(members["id"]))


def foreign_language(aim: Aim, language: str) -> str | None:
    """The language that most of the sample is in, if that is not `language`."""
    import polars as pl

    from corpusal.text.identification import can_identify, other_language

    if not can_identify(language):
        return None
    found = other_language(pl.Series(aim.sample[:: 1 + len(aim.sample) // 200]), language)
    return str(found.drop_nulls().mode().min()) if 2 * found.null_count() < len(found) else None


def store_aim(db: Connection, aim: Aim | None) -> int | None:
    import polars as pl

    if aim is None:
        return None
    identity = f"{aim.kind} {aim.digest} {aim.description}"
    if found := db.value("SELECT id FROM private.aim WHERE digest = $digest", digest=identity):
        return int(found)
    query = """
        INSERT INTO private.aim
        SELECT coalesce(max(id), 0) + 1, $digest, $kind, $description, $condition, $judged_below
        FROM private.aim;
        INSERT INTO private.aim_line SELECT (SELECT max(id) FROM private.aim), * FROM lines;
        INSERT INTO private.aim_member SELECT (SELECT max(id) FROM private.aim), id FROM members;
        SELECT max(id) FROM private.aim
    """
    paths = pl.Series(aim.paths or [None] * len(aim.sample), dtype=pl.String)
    lines = pl.DataFrame({"text": pl.Series(aim.sample, dtype=pl.String), "path": paths})
    tables = {
        "lines": lines.with_row_index("position"),
        "members": pl.DataFrame({"id": pl.Series(aim.members, dtype=pl.Int32)}),
    }
    return int(db.value(query, **(vars(aim) | tables | {"digest": identity})))


def stored_aim(db: Connection, number: int | None) -> Aim | None:
    """Less the lines that have become test text, or that `remove` took out."""
    query = "SELECT kind, description, judged_below, condition FROM private.aim WHERE id = $id"
    if number is None or not (rows := db.rows(query, id=number)):
        return None
    kind, description, judged_below, condition = rows[0]
    query = "SELECT text, path FROM private.aim_line WHERE aim_id = $id ORDER BY position"
    lines = db.frame(query, id=number)
    query = "SELECT sentence_id FROM private.aim_member WHERE aim_id = $id ORDER BY sentence_id"
    members = tuple(db.frame(query, id=number)["sentence_id"])
    sample, paths = tuple(lines["text"]), tuple(lines["path"])
    aim = Aim(kind, description, sample, paths, members, judged_below, condition)
    if kind == "origins":
        return replace(aim, shares=file_shares(db, condition))
    return aim if condition else _without_test_text(db, aim)


def _without_test_text(db: Connection, aim: Aim) -> Aim:
    """Buying toward a test set's own n-grams would flatter every score on it."""
    import polars as pl

    from corpusal.text.keys import loose_key

    query = """
        SELECT md5_number_lower(key) NOT IN (
            SELECT loose_key FROM private.sentence
            WHERE id IN (SELECT id FROM private.test_text WHERE kind = 'test')
        )
        FROM lines ORDER BY position
    """
    lines = pl.DataFrame(
        {
            "text": pl.Series(aim.sample, dtype=pl.String),
            "path": pl.Series(aim.paths, dtype=pl.String),
        }
    )
    keys = lines.select(key=loose_key(pl.col("text"))).with_row_index("position")
    kept = lines.filter(db.frame(query, lines=keys).to_series())
    if kept.is_empty():
        raise UsageError(
            f"The aim, {aim.description}, is empty: its text is in a test set, which is never"
            " aimed at, or has been removed. Set another with `corpusal aim`, or add --no-aim."
        )
    if left_out := lines.height - kept.height:
        progress.note(f"{left_out:,} lines of the aim are test text, and are not aimed at.")
    return replace(aim, sample=tuple(kept["text"]), paths=tuple(kept["path"]))


def _thinned(lines: pl.Series) -> tuple[str, ...]:
    return tuple(lines.gather_every(1 + len(lines) // (MOST_LINES + 1)))
