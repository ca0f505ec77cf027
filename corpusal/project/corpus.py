"""The API for a project's text."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from corpusal.corpus.records import Action, Addition, HeldOutSet, Status
from corpusal.project.base import AnyPath, ProjectBase, layout_or_default, optional_path

if TYPE_CHECKING:
    import threading

    import polars as pl

    from corpusal.corpus.parts import Share, Split
    from corpusal.formats import Layout
    from corpusal.store.queries import Parameters


class CorpusActions(ProjectBase):
    """Each `add_` method takes one bilingual file, or a source file and its aligned target file."""

    def add_pool(
        self,
        path: AnyPath,
        target_path: AnyPath | None = None,
        *,
        layout: Layout | None = None,
        split_sentences: bool = False,
        check_language: bool = False,
    ) -> Addition:
        """Add untranslated text: a file, a folder or a glob. Translations stay hidden."""
        switches = {"split_sentences": split_sentences, "check_language": check_language}
        return self._add("pool", path, target_path, layout, None, None, **switches)

    def add_labeled(
        self, path: AnyPath, target_path: AnyPath | None = None, *, layout: Layout | None = None
    ) -> Addition:
        """Add translations that you already own."""
        return self._add("labeled", path, target_path, layout, None, None)

    def add_dev(
        self,
        path: AnyPath,
        target_path: AnyPath | None = None,
        *,
        name: str | None = None,
        layout: Layout | None = None,
    ) -> Addition:
        return self._add("dev", path, target_path, layout, name, None)

    def add_test(
        self,
        path: AnyPath,
        target_path: AnyPath | None = None,
        *,
        name: str | None = None,
        layout: Layout | None = None,
    ) -> Addition:
        return self._add("test", path, target_path, layout, name, None)

    def add_corpus(
        self,
        path: AnyPath,
        target_path: AnyPath | None = None,
        *,
        labeled: Share = "10%",
        pool: Share | None = None,
        dev: Share = 0,
        test: Share = 0,
        seed: int = 0,
        layout: Layout | None = None,
    ) -> Addition:
        """Split one parallel corpus. Sizes are lines or shares; the pool defaults to the rest."""
        from corpusal.corpus.parts import Split

        split = Split(labeled, pool, dev, test, seed)
        return self._add("corpus", path, target_path, layout, None, split)

    def holdout(self, *, dev: Share = 0, test: Share = 0, seed: int = 0) -> list[HeldOutSet]:
        """Take dev and test sets out of the labeled pairs."""
        from corpusal.corpus.holdout import hold_out

        return hold_out(self._database, dev, test, seed)

    def exclude(self, where: str, *, reason: str = "excluded by hand") -> int:
        """Flag the rows of `sentences` that meet an SQL condition. Returns how many."""
        from corpusal.corpus import flags

        return flags.exclude(self._database, where, reason)

    def restore(self, where: str) -> int:
        """Clear the flags of the rows of `sentences` that meet an SQL condition."""
        from corpusal.corpus import flags

        return flags.restore(self._database, where)

    def remove(self, origin: AnyPath, *, with_translations: bool = False) -> int:
        """Delete a file's text for good. Returns how many sentences went."""
        from corpusal.corpus import history

        return history.remove(self._database, str(origin), with_translations=with_translations)

    def history(self) -> list[Action]:
        with self._database.reading() as db:
            return db.records(Action, "history/actions")

    def undo(self, action: int | None = None) -> Action:
        """Revert an add, an import or a holdout: by default the latest."""
        from corpusal.corpus import history

        return history.undo(self._database, action)

    def status(self) -> Status:
        from corpusal.ledger.status import status

        return status(self._database)

    def sql(
        self,
        query: str,
        parameters: Parameters = None,
        *,
        limit: int | None = None,
        cancel: threading.Event | None = None,
    ) -> pl.DataFrame:
        """Run one read-only statement. Setting `cancel` from another thread stops it."""
        from corpusal.store.queries import run_query

        with self._database.reading() as db:
            return run_query(db, query, parameters, limit=limit, cancel=cancel)

    def views(self) -> dict[str, list[str]]:
        """The public SQL views, each with its columns."""
        with self._database.reading() as db:
            return dict(db.rows("store/public_views"))

    def snapshot(self, path: AnyPath) -> Path:
        """Write a copy of the database that other programs may keep open."""
        from corpusal.store.copies import snapshot

        snapshot(self._database, Path(path).expanduser())
        return Path(path).expanduser()

    def _add(
        self,
        role: str,
        path: AnyPath,
        target_path: AnyPath | None,
        layout: Layout | None,
        name: str | None,
        split: Split | None,
        **switches: bool,
    ) -> Addition:
        from corpusal.corpus.adding import add_text
        from corpusal.corpus.staging import AddOptions

        options = AddOptions(role, layout_or_default(layout), **switches)
        files = Path(path).expanduser(), optional_path(target_path)
        return add_text(self._database, *files, options, name=name, split=split)
