"""The strategies, each with a line on what it does and a mark if it cannot run."""

from __future__ import annotations

from collections.abc import Sequence

from textual.binding import Binding
from textual.content import Content

from corpusal.corpus.records import StrategyInfo

from ..text import MUTED, WARNING, plain
from .grid import Column, Grid


class StrategyList(Grid[StrategyInfo]):
    """Chooses the one under the cursor, or with `several`, those that are ticked."""

    BINDINGS = [Binding("space", "tick", "Tick")]

    def __init__(self) -> None:
        super().__init__(
            [
                Column("Strategy", self._name_cell, 13),
                Column("What it does", self._summary_cell, 10, grow=1),
            ],
            id="strategies",
        )
        self.several = False
        self._ticked = {"random", "coverage"}

    @property
    def chosen(self) -> list[StrategyInfo]:
        if not self.several:
            return [self.current] if self.current else []
        infos = (self.rows[row] for row in range(len(self.rows)))
        return [info for info in infos if info.name in self._ticked]

    def offer(self, infos: Sequence[StrategyInfo], default: str, *, several: bool) -> None:
        wanted = self.current.name if self.current else default
        self.several = several
        at = next((row for row, info in enumerate(infos) if info.name == wanted), 0)
        self.show(infos, cursor=at, empty="This job has no strategy.")
        self.refresh_bindings()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "tick" or self.several

    def action_tick(self) -> None:
        if self.several and self.current:
            self._ticked ^= {self.current.name}
            self.show(self.rows)

    def action_choose(self) -> None:
        """Enter or a double click ticks, or else goes on to the fields."""
        if self.several:
            self.action_tick()
        else:
            self.screen.focus_next()

    def _name_cell(self, info: StrategyInfo) -> Content:
        marks = "□■" if self.several else "○●"
        is_chosen = info in self.chosen
        return Content.assemble(
            plain(f"{marks[is_chosen]} ", "$text-accent" if is_chosen else MUTED),
            plain(info.name, MUTED if info.lacks else "bold"),
            plain(" !" if info.lacks else "", WARNING),
        )

    def _summary_cell(self, info: StrategyInfo) -> Content:
        return plain(info.summary, MUTED if info.lacks else "")
