"""What goes to a translator beside each sentence: its notes, document, best match and terms."""

from dataclasses import dataclass

import polars as pl

from corpusal.corpus.glossary import screened_terms, stored_terms
from corpusal.corpus.outgoing import OutgoingScreen
from corpusal.ledger.matching import memory_matches
from corpusal.runtime import progress
from corpusal.store import Connection, read_sql
from corpusal.text.cleaning import clean_sources
from corpusal.text.display import counted
from corpusal.text.private import Screen
from corpusal.text.terminology import find_terms

_NAMES = ("note", "document", "match", "match_source", "match_target", "terms")
_LOWEST_MATCH = 75
_MOST_NOTES = 5
_LONGEST_NOTE = 1000  # characters
# Other names with slashes stay whole, such as WMT's "cnn/2009/09/29/104".
_PATH = r"(?i)^([/~.]|[a-z]:|file:)|\\|\.[a-z][a-z0-9]{0,9}$"


@dataclass(frozen=True)
class Aids:
    columns: list[pl.Series]  # those with a value in some row
    match_ids: list[int]  # of the sentences that the matches show


def find_aids(db: Connection, rows: pl.DataFrame, screen: Screen, target: str) -> Aids:
    """For `rows` of `id`, `source` and `state`. `target` is the project's target language."""
    outgoing, ids = OutgoingScreen(db, screen, target), rows.select("id")
    found = ids.with_columns(terms=_terms(db, rows["source"], outgoing))
    pending = rows.filter(state="pending").select("id").unique(maintain_order=True)
    for part in (
        _notes(db, ids, outgoing),
        _documents(db, ids, outgoing),
        _matches(db, pending, outgoing),
    ):
        found = found.join(part, on="id", how="left", maintain_order="left")
    return Aids(
        [column for column in found.select(_NAMES) if column.is_not_null().any()],
        found["match_id"].drop_nulls().unique(maintain_order=True).to_list(),
    )


def _notes(db: Connection, ids: pl.DataFrame, screen: OutgoingScreen) -> pl.DataFrame:
    notes = db.frame(read_sql("export/notes"), chosen=ids)
    texts = clean_sources(notes["note"])
    passes = screen.passes(texts) & ~screen.quotes_excluded(texts)
    _tell_left_out(texts.filter(~passes).n_unique(), "note")
    note = pl.col("note")
    cut = pl.when(note.str.len_chars() > _LONGEST_NOTE).then(note.str.head(_LONGEST_NOTE) + "…")
    lists = (
        notes.with_columns(texts)
        .filter(passes, note != "")
        .group_by("id")
        .agg(cut.otherwise(note).unique(maintain_order=True))
    )
    others = note.list.len().cast(pl.Int64) - _MOST_NOTES
    more = pl.when(others > 0).then(pl.format(" (and {} more)", others)).otherwise(pl.lit(""))
    return lists.with_columns(note.list.head(_MOST_NOTES).list.join(" | ") + more)


def _documents(db: Connection, ids: pl.DataFrame, screen: OutgoingScreen) -> pl.DataFrame:
    def last_part(path: pl.Expr) -> pl.Expr:
        return path.str.extract(r"([^/\\]+)[/\\]*$")

    places = db.frame(read_sql("export/documents"), chosen=ids)
    document = pl.lit(clean_sources(places["document"].fill_null(""))).replace("", None)
    own = pl.when(document.str.contains(_PATH)).then(last_part(document)).otherwise(document)
    names = places.select("id", document=pl.coalesce(own, last_part(pl.col("origin"))))
    # A file's name has _ for a space, which would hide where a number starts and ends.
    spaced = names["document"].str.replace_all("_", " ")
    passes = screen.passes(names["document"]) & screen.passes(spaced)
    _tell_left_out(names.filter(~passes)["document"].n_unique(), "document name")
    return names.filter(passes)


def _matches(db: Connection, ids: pl.DataFrame, screen: OutgoingScreen) -> pl.DataFrame:
    with progress.task("Matching"):
        found = ids.hstack(memory_matches(db, ids["id"].to_list(), sendable=True))
    found = found.filter(pl.col("match") >= _LOWEST_MATCH)
    matches = db.frame(read_sql("export/matches"), found=found)
    passes = screen.passes(matches["match_target"])
    _tell_left_out(matches.filter(~passes).height, "match", "matches")
    return matches.filter(passes)


def _terms(db: Connection, sources: pl.Series, screen: OutgoingScreen) -> pl.Series:
    stored = stored_terms(db)
    glossary = screened_terms(stored, screen)
    _tell_left_out(stored.height - glossary.height, "glossary term")
    found = find_terms(glossary, sources)
    return pl.Series(["; ".join(map(str, terms)) or None for terms in found], dtype=pl.String)


def _tell_left_out(count: int, *noun: str) -> None:
    if count:
        progress.note(f"Left out {counted(count, *noun)} with private, excluded or test text.")
