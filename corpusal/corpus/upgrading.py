"""Bringing an older project up to date: the migrations, and what they cannot do in SQL."""

import polars as pl

from corpusal.corpus.indexing import index_again
from corpusal.corpus.recounting import count_again, make_keys_again
from corpusal.corpus.screening import screen_all
from corpusal.runtime import progress
from corpusal.store import Connection, Database
from corpusal.store.migrations import migrate
from corpusal.store.screens import current_rules
from corpusal.text.identification import ForeignLines
from corpusal.text.junk import debris_reason
from corpusal.text.languages import base_language
from corpusal.text.tokenising import Tokeniser

COUNTED_AGAIN = 16  # the last migration that changed what a word is
_BLOCK = 50_000  # sentences


def upgrade(database: Database) -> None:
    """In one transaction. The steps in Python run last, on today's tables and views."""
    with database.writing() as db, progress.task("Upgrading the project"):
        applied = migrate(db)
        ((source, case_fold),) = db.rows("SELECT source, case_fold FROM private.project")
        if source is None or not applied:  # no text yet, or another process was quicker
            return
        if 5 in applied and source.lower().replace("_", "-").split("-")[0] != base_language(source):
            index_again(db, source, case_fold)  # such as `eng`, which had no rules of its own
        if COUNTED_AGAIN in applied:
            count_again(db, source, case_fold)
        if 6 in applied:
            _flag_debris(db, source)
        if 7 in applied:
            make_keys_again(db, db.frame("SELECT id, source FROM private.sentence"))
        screen_all(db, current_rules(database), source)  # which settles the states too
        _count_lines_trained_on(db)


def _flag_debris(db: Connection, language: str) -> None:
    """Only in the pool: what is in a batch has been looked at."""
    tokeniser, foreign_lines = Tokeniser(language), ForeignLines(language)
    pool = db.frame(
        "SELECT id, source, words FROM private.sentence WHERE state = 'pool' ORDER BY id"
    )
    for block in pool.iter_slices(_BLOCK):
        tokens = tokeniser.encode(block["source"])
        foreign = foreign_lines.find(block["source"], tokens, tokeniser.is_word())
        reason = pl.coalesce(
            debris_reason(pl.col("source"), pl.col("words")),
            pl.when(foreign).then(pl.lit("another language")),
        )
        query = "UPDATE private.sentence s SET junk = reason FROM found WHERE found.id = s.id"
        db.run(query, found=block.select("id", reason=reason).drop_nulls())


def _count_lines_trained_on(db: Connection) -> None:
    query = """
        UPDATE private.quality SET trained_on = private.lines_trained_on($model, $name)
        WHERE model_id = $model AND test_set = $name
    """
    for model, name in db.rows("SELECT DISTINCT model_id, test_set FROM private.quality"):
        db.run(query, model=model, name=name)
