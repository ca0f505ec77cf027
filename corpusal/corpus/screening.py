"""Keeps every sentence's record of personal data true to `[private]` in corpusal.toml."""

from __future__ import annotations

from corpusal.corpus.personal import judge_stored_files, screen_again, sentences_about_people
from corpusal.runtime import progress
from corpusal.store import Connection, Database
from corpusal.store.screens import current_rules, make_screen
from corpusal.store.states import settle

_BLOCK = 100_000  # sentences


def is_screened(db: Connection, rules: str) -> bool:
    query = """
        SELECT screened_with IS NOT DISTINCT FROM $rules OR NOT EXISTS (FROM private.sentence)
        FROM private.project
    """
    return bool(db.value(query, rules=rules))


def keep_screened(database: Database) -> str:
    """Screen the whole project again if the rules have changed. Returns the rules."""
    rules = current_rules(database)
    with database.reading() as db:
        if is_screened(db, rules):
            return rules
    with database.writing() as db:
        screen_all(db, rules, database.settings.source)
    return rules


def screen_all(db: Connection, rules: str, language: str) -> None:
    import polars as pl

    from corpusal.text.private import weigh_surveyed

    screen = make_screen(rules, language)
    found = [pl.DataFrame(schema={"id": pl.Int32, "kinds": pl.String, "weight": pl.Int8})]
    with progress.task("Screening for personal data", unit="sentences") as work:
        # A line's style depends on its neighbours.
        for block in db.blocks('SELECT id, source FROM "private".sentence ORDER BY id', _BLOCK):
            rows = pl.DataFrame(block)
            rows = rows.hstack(screen.survey(rows["source"]))
            rows = rows.select("id", kinds="private_kinds", weight=pl.Series(weigh_surveyed(rows)))
            found.append(rows.filter(pl.col("kinds").is_not_null() | (pl.col("weight") > 0)))
            work.advance(rows.height)
    query = """
        UPDATE private.sentence SET private_kinds = NULL WHERE private_kinds IS NOT NULL;
        UPDATE private.sentence s SET private_kinds = kinds FROM found WHERE found.id = s.id;
        UPDATE private.project SET screened_with = $rules
    """
    before = count_withheld(db)
    db.run(query, found=pl.concat(found), rules=rules)
    judge_stored_files(db, pl.concat(found), screen)
    screen_again(db, sentences_about_people(db), rules, language)
    settle(db)
    if (more := count_withheld(db) - before) > 0:
        progress.note(f"{more:,} sentences hold personal data, and are now held back.")
        if files := [name for (name,) in db.rows("SELECT origin FROM personal_files ORDER BY 1")]:
            others = f" and {len(files) - 5:,} more" * (len(files) > 5)
            progress.note(f"Text about people is in {', '.join(files[:5])}{others}.")


def count_withheld(db: Connection) -> int:
    return int(
        db.value("SELECT count(DISTINCT id) FROM every.sentence WHERE flag_kind = 'private'")
    )
