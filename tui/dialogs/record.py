"""A dialog that shows every cell of one row, untruncated."""

from textual.app import ComposeResult
from textual.binding import Binding
from textual.screen import ModalScreen

from ..text import MUTED, lines, plain
from ..widgets.grid import Record
from ..widgets.panel import Panel


class RecordDialog(ModalScreen[None]):
    BINDINGS = [Binding("escape,enter,q", "dismiss", "Close")]

    def __init__(self, title: str, record: Record) -> None:
        super().__init__()
        self._title, self._record = title, record

    def compose(self) -> ComposeResult:
        panel = Panel(self._title).add_class("dialog")
        cells = (
            plain(f"{name}  ", "bold $text-primary")
            + (plain("null", MUTED) if cell is None else plain(cell))
            for name, cell in self._record.items()
        )
        panel.show(lines(*cells))
        yield panel
