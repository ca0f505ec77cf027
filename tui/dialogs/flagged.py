"""Restoring or masking many flagged sentences at once."""

from __future__ import annotations

from typing import TYPE_CHECKING, ClassVar

from textual.app import ComposeResult
from textual.widgets import Static

from corpusal.text.display import counted

from ..tasks import call
from ..text import ERROR, MUTED, lines, plain
from .form import FormDialog

if TYPE_CHECKING:
    import polars as pl


class _FlaggedDialog(FormDialog):
    """Counts the sentences by flag before it acts. `found` has the columns `id` and `flag`."""

    EFFECT: ClassVar[str]

    def __init__(self, found: pl.DataFrame) -> None:
        super().__init__(f"{self.ACTION} {counted(found.height, 'flagged sentence')}?")
        self._found = found

    @property
    def condition(self) -> str:
        return f"id IN ({', '.join(map(str, self._found['id']))})"

    def compose_fields(self) -> ComposeResult:
        counts = self._found["flag"].value_counts(sort=True).iter_rows()
        rows = (plain(f"{count:>7,}  ") + plain(flag, ERROR) for flag, count in counts)
        yield Static(lines(plain(self.EFFECT, MUTED), "", *rows))


class RestoreDialog(_FlaggedDialog):
    ACTION = "Restore"
    EFFECT = "They can then be bought, and sent to a vendor, as they stand."

    async def submit(self) -> None:
        restored = await call(self.project.restore, self.condition)
        self.finish(f"Cleared the flags of {counted(restored, 'sentence')}.")


class MaskDialog(_FlaggedDialog):
    ACTION = "Mask"
    EFFECT = (
        "Each private one gets a copy with placeholders for its names and values, which can be"
        " bought. The originals stay held back."
    )

    async def submit(self) -> None:
        masked = await call(self.project.mask, self.condition)
        self.finish(f"Made masked copies of {counted(masked, 'sentence')}.")
