"""A project's rules for personal data, and what they let a server be sent."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from corpusal.settings import SETTINGS_FILE, load_settings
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


def current_rules(database: Database) -> str:
    """`[private]` as JSON. It is read anew, so that a long-lived `Project` obeys an edit too."""
    return json.dumps(load_settings(database.folder).table("private"), sort_keys=True, default=str)


def make_screen(rules: str, language: str) -> Screen:
    from corpusal.text.private import KINDS, Screen

    chosen = validated(PrivateSettings, json.loads(rules), _PLACE)
    check_keys(chosen.off, KINDS, f"{_PLACE}: off", "kind")
    return Screen(
        language, tuple(kind for kind in KINDS if kind not in chosen.off), chosen.patterns
    )


@dataclass(frozen=True)
class ServerGate:
    """An engine's `Gate`. It asks at each call, as a model is older than the latest exclusion."""

    database: Database

    def sources(self, texts: pl.Series) -> pl.Series:
        """Those with no personal data, or with only such as the user has restored as public."""
        kinds = self._kinds(texts, self.database.settings.source)
        query = """
            SELECT f.source FROM found f JOIN private.sentence s USING (source)
            WHERE NOT private.is_withheld(f.kinds, s.public_kinds)
        """
        found = texts.to_frame("source").with_columns(kinds=kinds).drop_nulls()
        return kinds.is_null() | texts.is_in(self._sources(query, found).implode())

    def examples(self, pairs: pl.DataFrame) -> pl.Series:
        """As `terms`, and not removed, excluded or held out since the model was made."""
        query = """
            SELECT source FROM private.sentence SEMI JOIN found USING (source)
            WHERE state IN ('labeled', 'pending', 'pool')
        """
        is_usable = pairs["source"].is_in(self._sources(query, pairs).implode())
        return is_usable & self.terms(pairs)

    def terms(self, pairs: pl.DataFrame) -> pl.Series:
        targets = self._kinds(pairs["target"], self.database.settings.target).is_null()
        return self.sources(pairs["source"]) & targets

    def _kinds(self, texts: pl.Series, language: str) -> pl.Series:
        return make_screen(current_rules(self.database), language).kinds_in(texts)

    def _sources(self, query: str, found: pl.DataFrame) -> pl.Series:
        if found.is_empty():
            return found["source"]
        with self.database.reading() as db:
            return db.frame(query, found=found).to_series()
