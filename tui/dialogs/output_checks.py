"""What the checks find in the translations of each curve's last model."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from textual.content import Content

from ..text import ERROR, MUTED, lines, plain
from .reading import ReadingDialog

if TYPE_CHECKING:
    from corpusal.models.records import CheckedModel


class OutputChecksDialog(ReadingDialog):
    def __init__(self, models: Sequence[CheckedModel]) -> None:
        parts = [line for model in models for line in _described(model)]
        text = lines(*parts) if parts else plain("No model has translated this test set.", MUTED)
        super().__init__("Checks on the translations", text)


def _described(model: CheckedModel) -> Iterator[Content]:
    checks = model.checks
    yield plain(f"{model.system}, model {model.model}: {checks.failed} lines fail", "bold")
    for check, rate in checks.rates.items():
        yield plain(f"  {check}: {rate}", ERROR if rate.failed else MUTED)
    for line in checks.worst:
        yield plain(f"  Line {line.position}: {line.problem}", "bold $text-primary")
        yield plain(f"    {line.source}", MUTED)
        yield plain(f"    {line.translation}")
