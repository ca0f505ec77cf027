"""One budget for all the target languages."""

from typing import Any

from textual import on
from textual.app import ComposeResult
from textual.widgets import Checkbox, Input, Select, Static

from corpusal.corpus.records import Split
from corpusal.errors import AimNeededError
from corpusal.project import Project
from corpusal.text.display import counted, money

from ..tasks import call
from ..text import MUTED, lines, plain
from ..widgets.form import choice_field, text_field, tick_field
from .aiming import AimDialog
from .form import FormDialog

_OPEN = "Open the batches"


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

    @on(Input.Changed)
    @on(Checkbox.Changed)
    @on(Select.Changed)
    def start_over(self) -> None:
        self._shown = None
        self.label_submit(_OPEN if self.form.ticked("same") else self.ACTION)

    async def submit(self) -> None:
        whole = await call(self.shell.open_whole)
        try:
            await self._split(whole)
        except AimNeededError:
            views = map(whole.in_language, whole.targets)
            questions = await call(lambda: [view.status().aim_question for view in views])
            self.report(plain("Nothing was bought. Press Enter again once the aim is set.", MUTED))
            self.app.push_screen(AimDialog(next(filter(None, questions), None)))

    async def _split(self, whole: Project) -> None:
        form, unit = self.form, self.form.choice("unit")
        amount = form.whole_number("amount") if unit == "words" else form.required("amount")
        budget: dict[str, Any] = {unit: amount}
        if self._shown == budget or form.ticked("same"):
            split = await call(whole.select_all, same=form.ticked("same"), **budget)
            self.finish("\n".join(["The batches are open.", *_describe(split)]))
            return
        split, self._shown = await call(whole.plan_all, **budget), budget
        self.report(lines(*_describe(split), split.caveat, plain(split.reason, MUTED)))
        self.label_submit(_OPEN)


def _describe(split: Split) -> list[str]:
    return [
        f"{share.target}: nothing, as {share.why_none}."
        if share.why_none
        else ", ".join(filter(None, (f"{share.target}: {counted(share.words, 'word')}", cost)))
        for share in split.shares
        for cost in [money(share.cost, split.currency)]
    ]
