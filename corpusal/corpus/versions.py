"""A new version of a file takes the place of the old, whose lines stay stored for an undo."""

import shlex

import polars as pl

from corpusal.corpus.history import list_origins, origins_named
from corpusal.corpus.staging import AddOptions, StagedFile
from corpusal.errors import UsageError
from corpusal.options import AnyPath
from corpusal.runtime import progress
from corpusal.store import Connection, read_sql

_SAME_PATH = 0.5  # of either version's sentences must be in the other
_OTHER_PATH, _FEWEST = 0.8, 20  # of both, and so many, for a file to be pointed out


def replace_versions(
    db: Connection,
    action: int,
    file: StagedFile,
    origins: list[int],
    options: AddOptions,
    unchanged: list[str],
    language: str | None,
) -> tuple[str, ...]:
    """Returns the names of the files that `file`, stored as these origins, replaces.

    `unchanged` has the digests of the files beside it that the project had already. A file that
    was read for one `language` does not replace what was read for another.
    """
    if options.keep_old or options.role not in ("pool", "labeled"):
        return ()
    path = str(file.path.resolve())
    is_own = (pl.col("language") == pl.lit(language, pl.String)).fill_null(value=True)
    earlier = list_origins(db).filter(pl.col("action") < action, is_own)
    if options.replaces is not None:
        query = "SELECT id FROM private.origin WHERE list_contains($unchanged, source_digest)"
        kept = db.frame(query, unchanged=unchanged or [""])
        old = _named(earlier, options.replaces).join(kept, on="id", how="anti")
    else:
        query, kind = read_sql("adding/overlaps"), f"add {options.role}"
        alike = db.frame(query, action=action, origins=origins, kind=kind, language=language)
        shared, sizes = pl.col("shared"), ("theirs", "ours")
        is_same_text = pl.col("source_digest") == file.source_digest  # if split otherwise
        is_alike = is_same_text | (shared >= _SAME_PATH * pl.min_horizontal(sizes))
        is_version = is_alike & (pl.col("path") == path)
        old = earlier.join(alike.filter(is_version), on=("action", "path"), how="semi")
        is_close = (shared >= _OTHER_PATH * pl.max_horizontal(sizes)) & (shared >= _FEWEST)
        for other in alike.filter(is_close, pl.col("path") != path)["path"].head(1):
            progress.note(
                f"Most of {file.name} is in {other} too, and now counts twice. If it is a new"
                f" version of that, run `corpusal undo {action}`, and add it with --replaces"
                f" {shlex.quote(other)}."
            )
    query = """
        UPDATE private.origin SET replaces = (
            SELECT flatten(list(list_prepend(id, replaces)))
            FROM private.origin WHERE id IN (FROM old)
        )
        WHERE list_contains($origins, id)
    """
    if old.height:
        db.run(query, old=old.select("id"), origins=origins)
        db.run(read_sql("adding/follow_masks"), old=old.select("id"), origins=origins)
    return tuple(old["name"].unique(maintain_order=True))


def _named(earlier: pl.DataFrame, name: AnyPath) -> pl.DataFrame:
    found = origins_named(earlier, str(name))
    if found.is_empty() or not found["role"].is_in(["pool", "labeled"]).all():
        raise UsageError(
            f"No pool or labeled text came from {name} alone; `corpusal history` lists the files."
        )
    return found
