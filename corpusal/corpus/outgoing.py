"""Screens the text that goes to a vendor beside the sentences: notes, names, matches and terms."""

from dataclasses import replace

import polars as pl

from corpusal.store import Connection
from corpusal.store.screens import are_about_people, with_known_names
from corpusal.text.keys import loose_key
from corpusal.text.private import Personal, Screen
from corpusal.text.private_files import HINT, TITLED
from corpusal.text.quotations import QuotationFinder


class OutgoingScreen:
    """`screen` is the project's, for the source language; `target` is the other language."""

    def __init__(self, db: Connection, screen: Screen, target: str) -> None:
        self._db = db
        screen = with_known_names(db, screen)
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

    def passes(self, texts: pl.Series, personal: Personal = None) -> pl.Series:
        """Whether each text, in either language, is free of personal data and dev or test text.

        `personal` says which texts come from text about people, and are in the source language.
        """
        if texts.is_empty():
            return texts.is_null()
        source, target = self._screens
        found = source.kinds_in(texts).fill_null(target.kinds_in(texts))
        if personal is not None:
            found = found.fill_null(source.kinds_in(texts, personal=personal))
        return found.is_null() & ~_quotes(texts, self._finders)

    def remarks_pass(self, texts: pl.Series, personal: pl.Series) -> pl.Series:
        """For notes and contexts, which the team wrote: one that names somebody is about people."""
        hinted = pl.Series(self._screens[0].weights(texts) >= HINT) | texts.str.contains(TITLED)
        personal = personal | hinted | self.name_people(texts)
        return self.passes(texts, personal) & ~self._quote_excluded(texts)

    def about_people(self, sources: pl.Series) -> pl.Series:
        return are_about_people(self._db, sources).fill_null(False)

    def translations_pass(self, sources: pl.Series, targets: pl.Series) -> pl.Series:
        """Likewise, by the strict rule where a source stands in text about people."""
        personal = self.about_people(sources)
        in_doubt = self._screens[1].kinds_in(targets, personal=personal).is_not_null()
        return self.passes(targets) & ~in_doubt

    def name_people(self, names: pl.Series) -> pl.Series:
        """Whether each text, such as the name of a file, has a person's full name in it."""
        screen = self._screens[0]
        suspects = names.filter(names.str.contains(r"\p{Lu}\p{Ll}+[ _,.-]+\p{Lu}\p{Ll}")).unique()
        if suspects.is_empty() or "name" not in screen.kinds:
            return names.is_null()
        from corpusal.text.private_names import has_full_name

        return names.is_in([name for name in suspects if has_full_name(name, screen.language)])

    def _quote_excluded(self, texts: pl.Series) -> pl.Series:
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
