"""Text about people: which files and stretches are that, and screening them by the strict rule."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from corpusal.runtime import progress
from corpusal.store import Connection, read_sql
from corpusal.store.screens import make_screen, with_known_names

if TYPE_CHECKING:
    import polars as pl

    from corpusal.text.private import Screen

_BLOCK = 20_000  # sentences


def store_verdict(
    db: Connection, origins: Sequence[int], reason: str | None, lines: pl.DataFrame
) -> None:
    """A file is personal for a `reason`, or else its `lines` of `origin_id`, `sentence_id` are.

    Nothing is taken back here: only the user does that.
    """
    if reason is not None:
        query = """
            UPDATE private.origin SET personal_reason = $reason
            WHERE list_contains($origins, id) AND personal_reason IS NULL
        """
        db.run(query, origins=list(origins), reason=reason)
    elif lines.height:
        query = """
            INSERT INTO private.personal_sentence
            SELECT origin_id, sentence_id FROM lines WHERE sentence_id IS NOT NULL
            EXCEPT FROM private.personal_sentence
        """
        db.run(query, lines=lines.select("origin_id", "sentence_id"))


def judge_stored_files(db: Connection, weights: pl.DataFrame, screen: Screen) -> None:
    """`weights` has the `id` and `weight` of each sentence that weighs anything."""
    import polars as pl

    from corpusal.text.private_files import judge

    lines = db.frame(read_sql("screening/lines"), weights=weights)
    for (origin,), file in lines.partition_by("origin_id", as_dict=True).items():
        verdict = judge(file["weight"].to_numpy())
        store_verdict(db, [origin], verdict.reason, file.filter(verdict.lines))
    marked = [
        (paragraphs := pl.DataFrame(block)).filter(screen.marks(paragraphs["text"])).drop("text")
        for block in db.blocks(read_sql("screening/paragraphs"), _BLOCK)
    ]
    if marked:
        store_verdict(db, [], None, pl.concat(marked).explode("sentence_id"))


def sentences_about_people(db: Connection, origins: Sequence[int] | None = None) -> pl.DataFrame:
    """The `id` of those in these files, or in any."""
    query = """
        SELECT DISTINCT sentence_id AS id FROM private.about_people
        WHERE $origins::INTEGER[] IS NULL OR origin_id IN (SELECT unnest($origins::INTEGER[]))
    """
    return db.frame(query, origins=None if origins is None else list(origins))


def screen_again(db: Connection, chosen: pl.DataFrame, rules: str, language: str) -> None:
    """Screen the sentences with these `id`s, each by the rule for where it stands now."""
    if chosen.is_empty():
        return
    import polars as pl

    screen = with_known_names(db, make_screen(rules, language))
    query = """
        SELECT id, source, id IN (SELECT sentence_id FROM private.about_people) AS is_personal
        FROM private.sentence WHERE id IN (FROM chosen)
    """
    found = [pl.DataFrame(schema={"id": pl.Int32, "kinds": pl.String})]
    with progress.task("Screening text about people", chosen.height, "sentences") as work:
        for block in db.blocks(query, _BLOCK, chosen=chosen):
            rows = pl.DataFrame(block)
            kinds = screen.kinds_in(rows["source"], personal=rows["is_personal"])
            found.append(rows.select("id", kinds=kinds))
            work.advance(rows.height)
    query = "UPDATE private.sentence s SET private_kinds = kinds FROM found WHERE found.id = s.id"
    db.run(query, found=pl.concat(found))
