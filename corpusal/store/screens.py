"""A project's rules for personal data, and what they let a server be sent."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from corpusal.settings import SETTINGS_FILE, load_settings
from corpusal.store.connection import Connection
from corpusal.store.database import Database
from corpusal.validation import check_keys, validated

if TYPE_CHECKING:
    import polars as pl

    from corpusal.text.private import Screen

_PLACE = f"[private] in {SETTINGS_FILE}"


@dataclass(frozen=True)
class PrivateSettings:
    off: tuple[str, ...] = ()  # built-in kinds
    patterns: Mapping[str, str] = field(default_factory=dict)  # by kind
    harmless: tuple[str, ...] = ()  # words that are nobody's name


def current_rules(database: Database) -> str:
    """`[private]` as JSON. It is read anew, so that a long-lived `Project` obeys an edit too."""
    return json.dumps(load_settings(database.folder).table("private"), sort_keys=True, default=str)


def make_screen(rules: str, language: str) -> Screen:
    from corpusal.text.private import KINDS, Screen

    chosen = validated(PrivateSettings, json.loads(rules), _PLACE)
    check_keys(chosen.off, KINDS, f"{_PLACE}: off", "kind")
    kinds = tuple(kind for kind in KINDS if kind not in chosen.off)
    return Screen(language, kinds, chosen.patterns, tuple(filter(str.strip, chosen.harmless)))


def with_known_names(db: Connection, screen: Screen) -> Screen:
    """The screen, knowing the names that tables about people gave in columns of their own."""
    query = """
        SELECT word FROM private.person_word
        WHERE origin_id IN (SELECT id FROM private.origin WHERE is_personal IS NOT false)
    """
    return replace(screen, known=frozenset(word for (word,) in db.rows(query)))


def are_about_people(db: Connection, sources: pl.Series) -> pl.Series:
    """Whether each stands in text about people. Null if it is no sentence of the project."""
    query = """
        SELECT bool_or(s.id IN (SELECT sentence_id FROM private.about_people))
            FILTER (s.id IS NOT NULL)
        FROM asked LEFT JOIN private.sentence s USING (source) GROUP BY row ORDER BY row
    """
    return db.frame(query, asked=sources.to_frame("source").with_row_index("row")).to_series()


@dataclass(frozen=True)
class ServerGate:
    """An engine's `Gate`. It asks at each call, as a model is older than the latest exclusion."""

    database: Database

    def sources(self, texts: pl.Series) -> pl.Series:
        """Those with no personal data, or with only such as the user has restored as public."""
        kinds = self._kinds(texts, self.database.settings.source, texts)
        if kinds.null_count() == len(kinds):
            return kinds.is_null()
        query = """
            SELECT f.row FROM found f JOIN private.sentence s USING (source)
            WHERE NOT private.is_withheld(f.kinds, s.public_kinds)
        """
        rows = texts.to_frame("source").with_columns(kinds=kinds)
        return kinds.is_null() | self._found_by(query, rows)

    def examples(self, pairs: pl.DataFrame) -> pl.Series:
        """Those with no personal data that were not removed, excluded or held out meanwhile."""
        query = """
            SELECT f.row FROM found f JOIN private.sentence s USING (source)
            WHERE s.state IN ('labeled', 'pending', 'pool') AND (
                EXISTS (FROM private.translation t WHERE sentence_id = s.id AND t.target = f.target)
                -- What a simulation buys.
                OR EXISTS (FROM private.pool_line WHERE sentence_id = s.id AND reference = f.target)
            )
        """
        return self._still_held(query, pairs)

    def terms(self, pairs: pl.DataFrame) -> pl.Series:
        query = "SELECT row FROM found SEMI JOIN private.term USING (source, target)"
        return self._still_held(query, pairs)

    def _still_held(self, query: str, pairs: pl.DataFrame) -> pl.Series:
        targets = self._kinds(pairs["target"], self.database.settings.target, pairs["source"])
        return self._found_by(query, pairs) & self.sources(pairs["source"]) & targets.is_null()

    def _kinds(self, texts: pl.Series, language: str, sources: pl.Series) -> pl.Series:
        """The rule goes by where each text's source stands. Outside text is judged as a file."""
        screen = make_screen(current_rules(self.database), language)
        with self.database.reading() as db:
            screen, personal = with_known_names(db, screen), are_about_people(db, sources)
        if personal.has_nulls():
            personal = personal.fill_null(screen.about_people(texts))
        return screen.kinds_in(texts, personal=personal)

    def _found_by(self, query: str, rows: pl.DataFrame) -> pl.Series:
        found = rows.with_row_index("row")
        if found.is_empty():
            return found["row"].is_null()
        with self.database.reading() as db:
            return found["row"].is_in(db.frame(query, found=found)["row"].implode())
