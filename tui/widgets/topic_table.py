"""The pool's topics with their shares, to be ticked."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from textual.content import Content

from corpusal.corpus.records import Topic
from corpusal.text.display import percent

from ..text import MUTED, plain
from .bars import share_bar
from .grid import Column, Grid

_BAR = 10  # cells
_ROOM_FOR_BARS = 130


class TopicTable(Grid[Topic]):
    def __init__(self) -> None:
        super().__init__(id="topics")
        self.ticked: set[int] = set()
        self._topics: Sequence[Topic] = ()

    def load(self, topics: Sequence[Topic], batch: int | None) -> None:
        # When the text changes, a number may pass to another topic, which the user did not tick.
        before = {(each.topic, each.words) for each in self._topics}
        self.ticked &= {each.topic for each in topics if (each.topic, each.words) in before}
        self._topics = topics
        columns: list[Column[Topic]] = [
            Column("", self._box, 3),
            Column("#", lambda topic: plain(topic.topic, MUTED), 2, right=True),
            *self._share("Pool", lambda topic: topic.pool, "$primary"),
            *self._share("Labeled", lambda topic: topic.labeled, "$success"),
            *self._share("Aim", lambda topic: topic.aim, "$accent"),
            *self._share(f"Batch {batch}", lambda topic: topic.batch, "$warning"),
            Column("Telling words", lambda topic: ", ".join(topic.words), 20, grow=1),
        ]
        self.show(topics, columns=columns, empty="No topics yet. Add text on the Overview page.")
        self._show_ticks()

    def tick(self) -> None:
        if topic := self.current:
            self.ticked ^= {topic.topic}
            self._show_ticks()
            self.action_move(1)

    def untick_all(self) -> None:
        self.ticked = set()
        self._show_ticks()

    def _show_ticks(self) -> None:
        share = sum(each.pool for each in self._topics if each.topic in self.ticked)
        summary = f"{len(self.ticked)} ticked · {percent(share)} of the pool"
        self.border_subtitle = summary if self.ticked else ""
        self.refresh()

    def _box(self, topic: Topic) -> Content:
        is_ticked = topic.topic in self.ticked
        return plain("[x]", "bold $text-accent") if is_ticked else plain("[ ]", MUTED)

    def _share(
        self, title: str, of: Callable[[Topic], float | None], colour: str
    ) -> list[Column[Topic]]:
        """A percentage, and a bar that is full for the largest. Nothing if all are nil."""
        if not (most := max((of(topic) or 0 for topic in self._topics), default=0)):
            return []

        def number(topic: Topic) -> Content:
            return plain(percent(of(topic) or 0), "" if of(topic) else MUTED)

        def bar(topic: Topic) -> Content:
            return share_bar((of(topic) or 0) / most, _BAR, colour)

        return [
            Column(title, number, max(len(title), 4), right=True),
            Column("", bar, _BAR, needs=_ROOM_FOR_BARS),
        ]
