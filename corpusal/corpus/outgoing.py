"""Screens the text that goes to a vendor beside the sentences: notes, names, matches and terms."""

from dataclasses import replace

import polars as pl

from corpusal.store import Connection
from corpusal.text.keys import loose_key
from corpusal.text.private import Screen
from corpusal.text.quotations import QuotationFinder


class OutgoingScreen:
    """`screen` is the project's, for the source language; `target` is the other language."""

    def __init__(self, db: Connection, screen: Screen, target: str) -> None:
        self._db = db
        self._screens = screen, replace(screen, language=target)
        query = """
            SELECT id AS guarded_id, source FROM private.sentence
            WHERE id IN (SELECT sentence_id FROM private.held_sentence)
        """
        references = """
            SELECT 0 AS guarded_id, unnest(list_prepend(reference, other_references)) AS source
            FROM private.held_out
        """
        self._finders = [
            QuotationFinder(db.frame(query), screen.language),
            QuotationFinder(db.frame(references), target),
        ]

    def passes(self, texts: pl.Series) -> pl.Series:
        """Whether each text, in either language, is free of personal data and dev or test text."""
        source, target = (screen.kinds_in(texts).is_null() for screen in self._screens)
        return source & target & ~_quotes(texts, self._finders)

    def quotes_excluded(self, texts: pl.Series) -> pl.Series:
        """Whether each text quotes a sentence that the user has excluded or rejected."""
        query = "SELECT id AS guarded_id, source FROM private.sentence WHERE banned IS NOT NULL"
        if texts.is_empty():
            return texts.is_null()
        return _quotes(texts, [QuotationFinder(self._db.frame(query), self._screens[0].language)])


def _quotes(texts: pl.Series, finders: list[QuotationFinder]) -> pl.Series:
    rows = texts.to_frame("source").with_row_index("sentence_id")
    rows = rows.with_columns(loose_key=loose_key(pl.col("source")))
    found = pl.concat(finder.find(rows)["sentence_id"] for finder in finders)
    return rows["sentence_id"].is_in(found.implode())
