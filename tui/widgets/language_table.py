"""The target languages, side by side."""

from corpusal.corpus.records import Language
from corpusal.text.display import money

from ..text import WARNING, plain
from .grid import Column, Grid


class LanguageTable(Grid[Language]):
    def __init__(self) -> None:
        super().__init__(_COLUMNS, id="languages")
        self.titled("Languages").border_subtitle = "in sentences · L switches"

    def load(self, languages: list[Language], current: str | None) -> None:
        at = next((at for at, each in enumerate(languages) if each.target == current), 0)
        self.show(languages, cursor=None if self.has_focus else at)


_COLUMNS: list[Column[Language]] = [
    Column("Into", lambda each: plain(each.target, "bold"), 5, grow=1),
    Column("Labeled", lambda each: each.labeled.sentences, 9, right=True),
    Column("Pool", lambda each: each.pool.sentences, 10, right=True),
    Column("Pending", lambda each: each.pending.sentences, 7, right=True),
    Column("Held", lambda each: plain(f"{each.held:,}" * bool(each.held), WARNING), 5, right=True),
    Column("Rate", lambda each: "" if each.rate is None else f"{each.rate:f}", 6, right=True),
    Column("Weight", lambda each: f"{each.weight:f}", 6, right=True),
    Column("Committed", lambda each: money(each.cost), 10, right=True),
    Column("Next", lambda each: each.next_step.advice, 20, grow=8, needs=100),
]
