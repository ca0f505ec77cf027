"""Machine drafts for post-editing: a model's, or those in a file that the user's system wrote."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import polars as pl

from corpusal.checks.shifts import find_shifted_runs
from corpusal.errors import InputError
from corpusal.formats import Layout, archives, read_lines, read_segments
from corpusal.formats.detection import detect_format
from corpusal.formats.registry import TEXT
from corpusal.runtime import progress
from corpusal.settings import Settings
from corpusal.store import Database
from corpusal.store.screens import are_about_people, current_rules, make_screen, with_known_names
from corpusal.text.cleaning import clean_sources, clean_targets
from corpusal.text.display import counted

Drafter = Path | Callable[[list[str]], list[str]]


def find_drafts(database: Database, rows: pl.DataFrame, drafter: Drafter) -> pl.Series:
    """A draft for each pending one of `rows`, which have `id`, `source` and `state`."""
    settings, at = database.settings, (rows["state"] == "pending").arg_true()
    out = rows[at]
    if isinstance(drafter, Path):
        drafts = _from_file(drafter, out, settings)
    else:
        drafts = clean_targets(pl.Series(drafter(out["source"].to_list()), dtype=pl.String))
    # A model may repeat a value from its training text, which the sentence itself does not hold.
    screen = make_screen(current_rules(database), settings.source)
    with database.reading() as db:
        screen, personal = with_known_names(db, screen), are_about_people(db, out["source"])
    in_source = screen.kinds_in(out["source"], personal=personal).is_not_null()
    in_draft = replace(screen, language=settings.target).kinds_in(drafts, personal=personal)
    leaks = in_draft.is_not_null() & ~in_source
    unusable = int((leaks | (drafts == out["source"])).sum())
    if isinstance(drafter, Path) and 2 * unusable > out.height:
        raise InputError(
            f"{unusable:,} of its {out.height:,} drafts are copies of the source or hold personal"
            " data, so there would be little to post-edit.",
            drafter,
        )
    if leaks.any():
        progress.note(f"Left out {counted(int(leaks.sum()), 'draft')} with personal data.")
    nothing = pl.Series("draft", dtype=pl.String).extend_constant(None, rows.height)
    return nothing.scatter(at.filter(~leaks), drafts.filter(~leaks)).replace("", None)


def _from_file(path: Path, out: pl.DataFrame, settings: Settings) -> pl.Series:
    """Every sentence needs one: a file that lacks some is likely of another batch."""
    is_plain = detect_format(archives.single_file(path), None) is TEXT
    drafts = _by_line(path, out) if is_plain else _by_id_or_source(path, out, settings)
    if (lacking := out.filter(drafts.fill_null("") == "")).height:
        raise InputError(
            f"it has no draft for {lacking.height:,} of the {out.height:,} sentences, such as"
            f" {lacking['id'][0]}: {lacking['source'][0][:60]!r}.",
            path,
        )
    languages = settings.source, settings.target
    if is_plain and (runs := find_shifted_runs(out["source"], drafts, *languages)):
        raise InputError(
            "the drafts from here on seem to be of other sentences. If the batch has changed,"
            " translate it again. Otherwise give a table, with `id` or `source` beside `draft`.",
            path,
            runs[0].start + 1,
        )
    return drafts


def _by_line(path: Path, out: pl.DataFrame) -> pl.Series:
    lines = read_lines(path)
    while len(lines) > out.height and not lines[-1].strip():
        lines.pop()
    if len(lines) != out.height:
        raise InputError(
            f"it has {len(lines):,} lines, but {out.height:,} sentences are to be sent. Give one"
            " draft a line in their order, or a table with `id` or `source` beside `draft`.",
            path,
        )
    return clean_targets(pl.Series(lines, dtype=pl.String))


def _by_id_or_source(path: Path, out: pl.DataFrame, settings: Settings) -> pl.Series:
    def read(layout: Layout) -> list[pl.DataFrame]:
        source, target = settings.source, settings.target
        return list(
            read_segments(path, source=source, target=target, purpose="returns", layout=layout)
        )

    frames = None
    for column in ("draft", "mt", None):
        with suppress(*[InputError] * bool(column)):
            frames = frames or read(Layout(target_column=column))
    by_source: dict[str, str] = {}
    by_id: dict[str, str] = {}
    for frame in frames or ():
        texts = clean_sources(frame["source"]), clean_targets(frame["target"])
        for id, source, draft in zip(frame["id"], *texts, strict=True):
            if draft and source:  # the text is surer than an id, which may be another project's
                by_source[source] = draft
            elif draft and id:
                by_id[id.strip()] = draft
    if not by_source and not by_id:
        raise InputError("it needs a column `id` or `source`, beside `draft` or `target`.", path)
    pairs = out.select("id", "source").rows()
    return pl.Series([by_source.get(s) or by_id.get(str(id)) for id, s in pairs], dtype=pl.String)
