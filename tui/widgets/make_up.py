"""What a batch consists of: by origin, by topic, and on aim."""

from __future__ import annotations

from collections.abc import Sequence

from textual.content import Content
from textual.widgets import Static

from corpusal.corpus.records import Batch, MakeUp, Part
from corpusal.project import Project
from corpusal.text.display import percent

from ..tasks import OneAtATime, read_worker
from ..text import MUTED, join_with_dots, lines, plain
from .bars import share_bar

_HEADING = "bold $text-primary"


class MakeUpLines(Static):
    """A line for each, cut off at the screen's edge. `in_full` has every part."""

    def __init__(self) -> None:
        super().__init__(id="make-up")
        self.in_full: Content | None = None
        self._reads = OneAtATime()

    def clear(self, reason: str = "") -> None:
        self.workers.cancel_node(self)
        self.in_full = None
        self.update(plain(reason, MUTED))

    @read_worker
    async def load(self, project: Project, batch: Batch) -> None:
        found = await self._reads.call(project.make_up, batch.batch, experiment=batch.experiment)
        self.in_full = _in_full(batch, found)
        rows = {
            "Origins": _in_a_line(found.origins),
            "Topics": _in_a_line(found.topics),
            "Aim": _aim(batch),
        }
        self.update(lines(*(plain(f"{name:<9}", _HEADING) + row for name, row in rows.items())))
        self.refresh_bindings()


def _aim(batch: Batch) -> Content:
    if batch.aim is None:
        return plain("None: chosen from the pool as it is.")
    share = f" An estimated {percent(batch.on_aim or 0)} of the words are on aim."
    return plain(f"{batch.aim}.{'' if batch.on_aim is None else share}")


def _in_a_line(parts: Sequence[Part]) -> Content:
    return join_with_dots(*(plain(f"{percent(p.share)} ", "bold") + plain(p.name) for p in parts))


def _in_full(batch: Batch, found: MakeUp) -> Content:
    def row(part: Part) -> Content:
        number = plain("" if part.topic is None else f"{part.topic:>2} ", MUTED)
        share = plain(f"{percent(part.share):>5} ")
        return Content.assemble(share, share_bar(part.share, 12), " ", number, plain(part.name))

    return lines(
        lines(plain("Aim", _HEADING), _aim(batch), ""),
        lines(plain("Words by origin", _HEADING), *map(row, found.origins), ""),
        lines(plain("Words by topic", _HEADING), *map(row, found.topics)),
    )
