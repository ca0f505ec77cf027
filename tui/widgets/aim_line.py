"""The line that says what a project's purchases aim at."""

from textual.widgets import Static

from corpusal.corpus.records import Status

from ..text import MUTED, WARNING, lines, plain


class AimLine(Static):
    def show(self, status: Status, remark: str | None = None) -> None:
        aim = plain(f"{status.aim.description}.")
        line = plain("Aim: ", "bold") + (plain("not set.", WARNING) if status.aim_question else aim)
        self.update(lines(line, plain(remark, MUTED) if remark else None))
