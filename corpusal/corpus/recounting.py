"""Bringing what an older project stored about its sentences in line with today's rules."""

import polars as pl

from corpusal.corpus.indexing import index_some_again
from corpusal.store import Connection
from corpusal.text.junk import junk_reason
from corpusal.text.keys import loose_key, near_key
from corpusal.text.messages import MAY_HAVE_CODES, MAY_HAVE_TAGS
from corpusal.text.words import ETHIOPIC_SPACE, count_words

_BLOCK = 500_000  # sentences


def count_again(db: Connection, language: str, case_fold: bool) -> None:
    """Words, n-grams, junk flags, and the keys of text with tags.

    What was sent or simulated keeps the words that it was billed at.
    """
    query = """
        UPDATE private.sentence s SET words = c.words FROM counted c WHERE c.sentence_id = s.id;
        UPDATE private.selection l SET words = c.words FROM counted c
        WHERE c.sentence_id = l.sentence_id
            AND l.experiment_id = 0 AND l.sent_at IS NULL AND NOT l.returned
    """
    source = pl.col("source")
    sentences = db.frame(
        "SELECT id AS sentence_id, source, words AS stored FROM private.sentence ORDER BY id"
    )
    counted = sentences.with_columns(words=count_words(source))
    db.run(query, counted=counted.filter(pl.col("words") != pl.col("stored")).drop("source"))
    marked = sentences.filter(source.str.contains(f"{MAY_HAVE_CODES}|{ETHIOPIC_SPACE}"))
    if marked.height:
        index_some_again(db, marked, language, case_fold)
    _judge_junk_again(db, language)
    if (tagged := marked.filter(source.str.contains(MAY_HAVE_TAGS))).height:
        make_keys_again(db, tagged.select("source", id="sentence_id"))
        # `settle` then searches for quoted test text anew.
        db.run("""
            DELETE FROM private.quotation WHERE sentence_id IN (SELECT id FROM private.sentence);
            DELETE FROM private.guarded
        """)


def make_keys_again(db: Connection, sentences: pl.DataFrame) -> None:
    """Of each `id` and `source`."""
    query = """
        UPDATE private.sentence s SET loose_key = made.loose, near_key = made.near
        FROM (
            SELECT
                id,
                md5_number_lower(loose) AS loose,
                md5_number_lower(coalesce(near, keys.loose)) AS near
            FROM keys
        ) made
        WHERE made.id = s.id AND (made.loose <> s.loose_key OR made.near <> s.near_key)
    """
    source = pl.col("source")
    for block in sentences.iter_slices(_BLOCK):
        db.run(query, keys=block.select("id", loose=loose_key(source), near=near_key(source)))


def _judge_junk_again(db: Connection, language: str) -> None:
    """Only what is flagged: a line without a flag may be one that the user has restored."""
    flagged = db.frame(
        "SELECT id, source, words FROM private.sentence WHERE junk <> 'another language'"
    )
    found = flagged.select("id", reason=junk_reason(pl.col("source"), pl.col("words"), language))
    query = """
        UPDATE private.sentence s SET junk = reason FROM found
        WHERE found.id = s.id AND reason IS DISTINCT FROM junk
    """
    db.run(query, found=found)
