"""Setting a project's aim, and showing the pool and a batch by topic and by file."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

import numpy as np
import polars as pl

from corpusal.errors import EmptyPoolError, UsageError
from corpusal.ledger.batches import find_batch, list_batches
from corpusal.ledger.records import Batch
from corpusal.planning.records import MakeUp, Part, PoolFile, Topic
from corpusal.selection import Context
from corpusal.selection.aim import (
    Aim,
    aim_of_files,
    aim_of_labeled,
    aim_of_origins,
    aim_of_sentences,
    aim_where,
    project_aim,
    store_aim,
)
from corpusal.selection.request import Request
from corpusal.selection.topics import Topics
from corpusal.store import Connection, Database, find_experiment, read_sql, redo_if_stale
from corpusal.store.actions import record_action
from corpusal.store.aims import AimInfo, describe_aim
from corpusal.store.revisions import move_revision
from corpusal.text.words import count_words

Key = TypeVar("Key")

_EXAMPLES = 3


def set_aim(
    database: Database,
    files: Sequence[Path],
    where: str | None,
    topics: Sequence[int],
    origins: str | None,
    labeled: bool,
    pool: bool,
) -> AimInfo:
    if sum(map(bool, [files, where is not None, topics, origins is not None, labeled, pool])) != 1:
        raise UsageError(
            "Give one aim: sample files, --labeled, --files NAMES, --topics 1,2, --where"
            " CONDITION, or --pool."
        )
    if files:
        aim = aim_of_files(database, files, "files")
    elif pool:
        aim = Aim("pool", "the pool as it is", ())
    elif labeled:
        with database.reading() as db:
            aim = replace(aim_of_labeled(db), sample=())
    elif origins is not None:
        with database.reading() as db:
            aim = aim_of_origins(db, origins)
    elif where is not None:
        with database.reading() as db:  # a user's SQL never runs where it could write
            aim = replace(aim_where(db, where), sample=(), members=())
    else:
        aim = _aim_of_topics(database, topics)
    return _store(database, aim)


def clear_aim(database: Database) -> AimInfo:
    return _store(database, None)


def list_topics(database: Database, batch: int | None) -> list[Topic]:
    """Also stores them for SQL. `batch` is by default the latest, if there is one."""
    return redo_if_stale(lambda: _list_topics(database, batch))


def list_files(database: Database, batch: int | None) -> list[PoolFile]:
    """The largest first. `batch` is by default the latest, if there is one."""
    rate = database.settings.rate
    with database.reading() as db:
        number = find_batch(db, batch).batch if batch is not None or list_batches(db) else None
        rows = db.rows(read_sql("ledger/files"), batch=number)
    return [
        PoolFile(name, words, translated, left, None if rate is None else left * rate, share)
        for name, words, translated, left, share in rows
    ]


def make_up(database: Database, number: int | None, experiment: str) -> MakeUp:
    return redo_if_stale(lambda: _make_up(database, number, experiment))


def _store(database: Database, aim: Aim | None) -> AimInfo:
    with database.writing() as db:
        db.run("UPDATE private.project SET aim_id = $aim", aim=store_aim(db, aim))
        info = describe_aim(db)
        record_action(db, "aim", info.description)
        for own in db.languages():
            move_revision(own)
    return info


def _aim_of_topics(database: Database, numbers: Sequence[int]) -> Aim:
    """The numbers are those that `topics` last showed, whatever has been added since."""
    query = "SELECT id, words FROM private.topic ORDER BY id"
    with database.reading() as db:
        is_fitted = bool(db.rows(query))
    if not is_fitted:
        list_topics(database, None)
    with database.reading() as db:
        words = dict(db.rows(query))
        if unknown := [number for number in numbers if number not in words]:
            raise UsageError(f"There is no topic {unknown[0]}; see `corpusal topics`.")
        query = "SELECT id FROM private.sentence WHERE list_contains($topics, topic)"
        chosen = db.frame(query, topics=list(numbers))
        names = "; ".join(", ".join(words[number][:3]) for number in sorted(set(numbers)))
        aim = aim_of_sentences(db, "topics", f"topics ({names})", chosen)
        last = db.value("SELECT max(id) FROM private.sentence WHERE topic IS NOT NULL")
    return replace(aim, judged_below=last + 1)


def _list_topics(database: Database, number: int | None) -> list[Topic]:
    with database.reading() as db:
        live = find_experiment(db)
        topics = Topics(Context(database, live, Request()).focus)
        if not topics.focus.corpus.is_pooled.any():
            raise EmptyPoolError("The pool is empty. Add some text with `corpusal add pool`.")
        aim = project_aim(db)
        has_batch = number is not None or list_batches(db)
        picks = _picks(db, find_batch(db, number)) if has_batch else None
        is_stored = db.value("SELECT corpus FROM private.topic") == topics.focus.corpus.key
    by_id, words = topics.of_sentences, topics.words()
    if not is_stored:
        ids = np.flatnonzero(by_id)
        query = """
            UPDATE private.sentence SET topic = NULL WHERE topic IS NOT NULL;
            UPDATE private.sentence s SET topic = found.topic FROM found WHERE found.id = s.id;
            DELETE FROM private.topic;
            INSERT INTO private.topic SELECT id, words, $corpus FROM named
        """
        named = pl.DataFrame(
            {"id": list(words), "words": pl.Series(list(words.values()), dtype=pl.List(pl.String))}
        )
        with database.writing() as db:
            live.check_unmoved(db)
            found = pl.DataFrame({"id": ids, "topic": by_id[ids]})
            db.run(query, found=found, named=named, corpus=topics.focus.corpus.key)

    of_aim = of_batch = None
    if aim is not None and aim.sample:
        lengths = pl.select(count_words(pl.lit(pl.Series(aim.sample)))).to_series()
        of_aim = _shares(topics.of_texts(aim.sample).tolist(), lengths)
    if picks is not None:
        of_batch = _shares(_topics_of(topics, picks), picks["words"])
    query = """
        SELECT t.topic, list(s.source ORDER BY t.rank)[:$most]
        FROM typical t JOIN private.sentence s USING (id)
        WHERE s.state <> 'excluded' AND NOT private.is_withheld(s.private_kinds, s.public_kinds)
        GROUP BY ALL
    """
    with database.reading() as db:
        examples = dict(
            db.rows(query, typical=topics.typical().with_row_index("rank"), most=_EXAMPLES)
        )
        sizes = db.rows("SELECT topic, sentences, pool_share, labeled_share FROM topics ORDER BY 1")
    return [
        Topic(
            topic, tuple(words[topic]), tuple(examples.get(topic, ())), sentences, pool, labeled,
            None if of_aim is None else of_aim.get(topic, 0.0),
            None if of_batch is None else of_batch.get(topic, 0.0),
        )
        for topic, sentences, pool, labeled in sizes
    ]  # fmt: skip


def _make_up(database: Database, number: int | None, experiment: str) -> MakeUp:
    with database.reading() as db:
        batch = find_batch(db, number, experiment)
        picks = _picks(db, batch)
        topics = Topics(Context(database, find_experiment(db, experiment), Request()).focus)
    if picks.is_empty():
        return MakeUp((), ())
    words = topics.words()
    by_topic = _shares(_topics_of(topics, picks), picks["words"])
    by_origin = _shares(picks["origin"].fill_null("removed").to_list(), picks["words"])
    return MakeUp(
        tuple(Part(name, share) for name, share in by_origin.items()),
        tuple(
            Part(", ".join(words[topic][:4]), share, topic)
            for topic, share in by_topic.items()
            if topic
        ),
    )


def _picks(db: Connection, batch: Batch) -> pl.DataFrame:
    query = """
        SELECT sentence_id, words, origin FROM selections
        WHERE experiment = $experiment AND batch = $batch AND state IN ('pending', 'returned')
        ORDER BY rank
    """
    return db.frame(query, experiment=batch.experiment, batch=batch.batch)


def _topics_of(topics: Topics, picks: pl.DataFrame) -> list[int]:
    by_id = np.append(topics.of_sentences, 0)
    return list(by_id.take(picks["sentence_id"].to_numpy(), mode="clip").tolist())


def _shares(keys: Sequence[Key], words: pl.Series) -> dict[Key, float]:
    """Each key's share of the words, largest first."""
    sums: Counter[Key] = Counter()
    for key, count in zip(keys, words, strict=True):
        sums[key] += count
    return {key: count / max(sums.total(), 1) for key, count in sums.most_common()}
