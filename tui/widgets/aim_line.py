"""The line that says what a project's purchases aim at."""

from textual.widgets import Static

from corpusal.corpus.records import Status

from ..text import MUTED, lines, plain


class AimLine(Static):
    def show(self, status: Status, remark: str | None = None) -> None:
        line = plain("Aim: ", "bold") + plain(f"{status.aim.description}.")
        self.update(lines(line, plain(remark, MUTED) if remark else None))
