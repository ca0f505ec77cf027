"""The API for batches: reviewing them, sending them out and taking them back."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from corpusal.corpus.records import Batch, Exported, Imported, InvoiceLine
from corpusal.errors import UsageError
from corpusal.ledger import batches as ledger
from corpusal.project.base import AnyPath, layout_or_default, optional_path
from corpusal.project.models import ModelActions
from corpusal.settings import Amount
from corpusal.store import LIVE

if TYPE_CHECKING:
    import polars as pl

    from corpusal.formats import Layout
    from corpusal.ledger.exporting import Since


class BatchActions(ModelActions):
    """Where a batch's number may be left out, it is the latest that was not cancelled."""

    def batches(self, *, experiment: str = LIVE) -> list[Batch]:
        with self._database.reading() as db:
            return ledger.list_batches(db, experiment)

    def batch(self, number: int | None = None, *, experiment: str = LIVE) -> Batch:
        with self._database.reading() as db:
            return ledger.find_batch(db, number, experiment)

    def selections(
        self,
        batch: int | None = None,
        *,
        experiment: str = LIVE,
        limit: int | None = None,
        offset: int = 0,
    ) -> pl.DataFrame:
        """A batch's sentences in the order of picking, with why each was chosen."""
        with self._database.reading() as db:
            return ledger.selections(db, ledger.find_batch(db, batch, experiment), limit, offset)

    def reject(self, batch: int, ids: Iterable[int], *, refill: bool = True) -> Batch:
        """Strike sentences out by id, and fill the batch up again in the way it was chosen."""
        from corpusal.ledger.buying import reject

        return reject(self._database, batch, [int(id) for id in ids], refill=refill)

    def cancel(self, batch: int) -> Batch:
        """Return what is still out to the pool. Translations that came back stay."""
        return ledger.cancel(self._database, batch)

    def split_batch(
        self,
        batch: int,
        vendors: Mapping[str, Amount | None],
        *,
        shares: Sequence[float] | None = None,
    ) -> list[InvoiceLine]:
        """Share a batch's words out between vendors, given with their rates; by default evenly."""
        from corpusal.ledger.vendors import split_batch

        return split_batch(self._database, batch, vendors, shares)

    def invoice(self, batch: int | None = None) -> list[InvoiceLine]:
        """For each vendor, the words quoted and the words accepted."""
        with self._database.reading() as db:
            return ledger.invoice(db, batch)

    def fill(
        self, path: AnyPath, *, batch: int | None = None, format: str | None = None
    ) -> Exported:
        """Write the file that a translator would return, from the pool's hidden references."""
        from corpusal.ledger.exporting import fill

        return fill(self._database, batch, Path(path).expanduser(), format)

    def export(
        self,
        path: AnyPath,
        *,
        batch: int | Iterable[int] | None = None,
        labeled: bool = False,
        since: Since | None = None,
        experiment: str = LIVE,
        vendor: str | None = None,
        pending_only: bool = False,
        with_metadata: bool = False,
        with_context: bool = False,
        with_draft: bool = False,
        format: str | None = None,
        force: bool = False,
    ) -> Exported:
        """Write batches, which marks them as sent, or with `labeled` the pairs to train on."""
        from corpusal.ledger.exporting import ExportOptions, export_batches, export_labeled

        file = Path(path).expanduser()
        if labeled:
            if batch is not None or vendor or pending_only or with_context or with_draft:
                raise UsageError("--labeled goes only with --since, --with-metadata and --format.")
            if experiment != LIVE:
                raise UsageError("To export what an experiment bought, use --since 1.")
            return export_labeled(self._database, file, format, since, with_metadata)
        numbers = None if batch is None else [batch] if isinstance(batch, int) else list(batch)
        drafter = self.translate if with_draft else None
        extras = (with_metadata, with_context, drafter)
        order = ExportOptions(numbers, since, experiment, vendor, pending_only, *extras, force)
        return export_batches(self._database, file, format, order)

    def import_translations(
        self,
        path: AnyPath,
        target_path: AnyPath | None = None,
        *,
        batch: int | None = None,
        vendor: str | None = None,
        dry_run: bool = False,
        strict: bool = False,
        accept_copies: bool = False,
        queries: AnyPath | None = None,
        layout: Layout | None = None,
    ) -> Imported:
        """Take a returned file back. `queries` is a table to write the doubtful rows to."""
        from corpusal.ledger.returns import ImportOptions, import_file

        file = Path(path).expanduser()
        options = ImportOptions(
            file.name, file, batch, vendor, dry_run, strict, accept_copies, optional_path(queries)
        )
        return import_file(
            self._database, file, optional_path(target_path), layout_or_default(layout), options
        )

    def enter_translations(
        self, translations: Mapping[int, str], *, vendor: str | None = None
    ) -> Imported:
        """Give or correct translations directly, by sentence id."""
        from corpusal.ledger.returns import enter_translations

        return enter_translations(self._database, translations, vendor)
