"""Translating lines and files with a stored model."""

from collections.abc import Callable, Iterable
from pathlib import Path

import polars as pl

from corpusal import engines
from corpusal.engines import Model
from corpusal.errors import UsageError
from corpusal.formats import read_lines, write_lines
from corpusal.runtime.executor import Executor
from corpusal.runtime.local_or_cluster import Cluster, open_executor
from corpusal.selection.stored_models import open_stored
from corpusal.store import Database
from corpusal.store.outputs import OutputGuard
from corpusal.text.cleaning import clean_sources


def translate(
    database: Database, sources: Iterable[str], model: int | None, cluster: Cluster
) -> list[str]:
    lines, opened = as_lines(sources), open_stored(database, model)
    with open_executor(cluster) as executor:
        return translate_lines(opened, lines, executor)


def translate_file(
    database: Database,
    path: Path,
    output: Path | None,
    encoding: str | None,
    translator: Callable[[list[str]], list[str]],
    force: bool,
) -> list[str]:
    guard = OutputGuard(database, force, contents=())
    if output is not None:
        guard.check(output)  # before the slow part
    translations = translator(read_lines(path, encoding=encoding))
    if output is not None:
        write_lines(translations, output, guard)
    return translations


def as_lines(sources: Iterable[str]) -> list[str]:
    if isinstance(sources, str):
        raise UsageError("Give a list of sentences, not one string.")
    return list(sources)


def translate_lines(model: Model, lines: Iterable[str], executor: Executor) -> list[str]:
    """A blank line stays blank, and equal lines are translated once."""
    sources = clean_sources(pl.Series(list(lines), dtype=pl.String)).fill_null("")
    distinct = sources.filter(sources != "").unique(maintain_order=True)
    translations = dict(zip(distinct, engines.translate(model, distinct, executor), strict=True))
    return [translations.get(source, "") for source in sources]
