"""One budget for all the target languages."""

from typing import Any

from textual.app import ComposeResult
from textual.widgets import Static

from corpusal.corpus.records import Split
from corpusal.project import Project
from corpusal.text.display import counted, money

from ..tasks import call
from ..text import MUTED, lines, plain
from ..widgets.form import choice_field, text_field, tick_field
from .form import FormDialog


class ShareDialog(FormDialog):
    """It first shows the split, and buys when it is asked again with the same values."""

    ACTION = "Show the split"

    def __init__(self) -> None:
        super().__init__("Buy for all languages")
        self._shown: dict[str, Any] | None = None

    def compose_fields(self) -> ComposeResult:
        yield Static("Each sentence goes to the language where it gains most.", classes="lead")
        yield text_field("amount", "Budget")
        yield choice_field("unit", "In", {"money": "money", "words": "words of all languages"})
        yield tick_field("same", "Buy the same sentences in all")

    async def submit(self) -> None:
        form, unit = self.form, self.form.choice("unit")
        amount = form.whole_number("amount") if unit == "words" else form.required("amount")
        budget: dict[str, Any] = {unit: amount}
        whole = await call(Project, self.project.folder, timeout=self.shell.timeout)
        if self._shown == budget or form.ticked("same"):
            split = await call(whole.select_all, same=form.ticked("same"), **budget)
            self.finish("\n".join(["The batches are open.", *_describe(split)]))
            return
        split, self._shown = await call(whole.plan_all, **budget), budget
        self.report(lines(*map(plain, _describe(split)), plain(split.reason, MUTED)))
        self.label_submit("Open the batches")


def _describe(split: Split) -> list[str]:
    return [
        f"{share.target}: nothing, as {share.why_none}."
        if share.why_none
        else ", ".join(filter(None, (f"{share.target}: {counted(share.words, 'word')}", cost)))
        for share in split.shares
        for cost in [money(share.cost, split.currency)]
    ]
