"""A dialog that shows every cell of one row, untruncated."""

from ..text import MUTED, lines, plain
from ..widgets.grid import Record
from .reading import ReadingDialog


class RecordDialog(ReadingDialog):
    def __init__(self, title: str, record: Record) -> None:
        cells = (
            plain(f"{name}  ", "bold $text-primary")
            + (plain("null", MUTED) if cell is None else plain(cell))
            for name, cell in record.items()
        )
        super().__init__(title, lines(*cells))
