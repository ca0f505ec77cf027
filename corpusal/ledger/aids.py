"""What goes to a translator beside each sentence: context, notes, document, match and terms."""

from dataclasses import dataclass

import polars as pl

from corpusal.corpus.glossary import screened_terms, stored_terms
from corpusal.corpus.outgoing import OutgoingScreen
from corpusal.ledger.matching import earlier_matches, lowest_shown, memory_matches
from corpusal.ledger.orders import order_prices
from corpusal.runtime import progress
from corpusal.store import Connection, read_sql
from corpusal.text.cleaning import clean_sources
from corpusal.text.display import counted
from corpusal.text.private import Screen
from corpusal.text.terminology import find_terms

_NAMES = ("context", "note", "document", "match", "match_source", "match_target", "terms")
_MOST_NOTES = 5
_LONGEST_NOTE = 1000  # characters
# Other names with slashes stay whole, such as WMT's "cnn/2009/09/29/104".
_PATH = r"(?i)^([/~.]|[a-z]:|file:)|\\|\.[a-z][a-z0-9]{0,9}$"


@dataclass(frozen=True)
class Aids:
    columns: list[pl.Series]  # those with a value in some row
    match_ids: list[int]  # of the sentences that the matches show


def find_aids(db: Connection, rows: pl.DataFrame, screen: Screen, target: str) -> Aids:
    """For `rows` of `id`, `source`, `context`, `state` and `order_id`. `target` is a language."""
    outgoing, ids = OutgoingScreen(db, screen, target), rows.select("id")
    found = ids.with_columns(terms=_terms(db, rows["source"], outgoing))
    pending = rows.filter(state="pending").unique("id", maintain_order=True)
    for part in (
        _contexts(rows, outgoing),
        _notes(db, ids, outgoing),
        _documents(db, ids, outgoing),
        _matches(db, pending, outgoing),
    ):
        found = found.join(part, on="id", how="left", maintain_order="left")
    return Aids(
        [column for column in found.select(_NAMES) if column.is_not_null().any()],
        found["match_id"].drop_nulls().unique(maintain_order=True).to_list(),
    )


def _contexts(rows: pl.DataFrame, screen: OutgoingScreen) -> pl.DataFrame:
    contexts = rows.select("id", "source", "context").drop_nulls().unique("id")
    passes = screen.remarks_pass(contexts["context"], screen.about_people(contexts["source"]))
    _tell_left_out(contexts.filter(~passes)["context"].n_unique(), "context")
    return contexts.filter(passes).drop("source")


def _notes(db: Connection, ids: pl.DataFrame, screen: OutgoingScreen) -> pl.DataFrame:
    notes = db.frame(read_sql("export/notes"), chosen=ids)
    texts = clean_sources(notes["note"])
    passes = screen.remarks_pass(texts, notes["is_personal"])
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
    passes = screen.passes(names["document"]) & screen.passes(spaced) & ~screen.name_people(spaced)
    _tell_left_out(names.filter(~passes)["document"].n_unique(), "document name")
    return names.filter(passes)


def _matches(db: Connection, rows: pl.DataFrame, screen: OutgoingScreen) -> pl.DataFrame:
    """The best in the labeled text; or where an order's bands count those, in its earlier rows."""
    bands = {order: order_prices(db, order).bands for order in rows["order_id"].unique()}
    lowest = {order: lowest_shown(shares) for order, shares in bands.items()}
    is_shown = pl.col("match") >= pl.col("order_id").replace_strict(lowest)
    with progress.task("Matching"):
        found = rows.hstack(memory_matches(db, rows, min(lowest.values(), default=100)))
        matches = db.frame(read_sql("export/matches"), found=found.filter(is_shown))
        earlier = [
            _earlier(rows.filter(order_id=order), lowest[order]) for order in bands if bands[order]
        ]
    passes = screen.translations_pass(matches["match_source"], matches["match_target"])
    _tell_left_out(matches.filter(~passes).height, "match", "matches")
    both = pl.concat([matches.filter(passes), *earlier], how="diagonal")
    return both.sort("match", descending=True, maintain_order=True).unique("id", keep="first")


def _earlier(rows: pl.DataFrame, lowest: int) -> pl.DataFrame:
    found = earlier_matches(rows["source"], lowest)
    matched = rows.select(match_id="id", match_source="source").select(
        pl.all().gather(found["row"])
    )
    return matched.with_columns(rows["id"], found["match"]).filter(pl.col("match") > 0)


def _terms(db: Connection, sources: pl.Series, screen: OutgoingScreen) -> pl.Series:
    stored = stored_terms(db)
    glossary = screened_terms(stored, screen)
    _tell_left_out(stored.height - glossary.height, "glossary term")
    found = find_terms(glossary, sources, db.value("SELECT source FROM private.project"))
    return pl.Series(["; ".join(map(str, terms)) or None for terms in found], dtype=pl.String)


def _tell_left_out(count: int, *noun: str) -> None:
    if count:
        progress.note(f"Left out {counted(count, *noun)} with private, excluded or test text.")
