"""The top bar: the pages' tabs, and the running task."""

from __future__ import annotations

from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.content import Content
from textual.widgets import Static

from corpusal.runtime.jobs import Progress
from corpusal.runtime.progress import Task

from ..shell import shell_of
from ..text import plain

_SHORT_LABELS, _ROOMY = {"Overview": "Home"}, 83  # so that all tabs fit into 80 columns
PAGE_KEYS = "1234567890$"
_SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


def describe_work(work: Task | Progress) -> Content:
    share = f"{work.done / work.total:.0%} " if work.total else ""
    return plain(f"● {share}{work.title}", "$text-accent")


class PageTab(Static):
    ALLOW_SELECT = False

    def __init__(self, key: str, label: str) -> None:
        super().__init__(id=f"tab-{label.lower()}")
        self.label, self._key = label, plain(key.translate(_SUPERSCRIPTS), "$text-accent")
        self.update(self._key + label)

    def fit(self, width: int) -> None:
        if self.label in _SHORT_LABELS:
            self.update(self._key + (self.label if width >= _ROOMY else _SHORT_LABELS[self.label]))

    def on_click(self) -> None:
        shell_of(self).action_go(self.label)


class TopBar(Horizontal):
    def __init__(self, current: str) -> None:
        super().__init__()
        self._current = current
        self._activity = Static(id="activity")

    def compose(self) -> ComposeResult:
        for key, label in zip(PAGE_KEYS, shell_of(self).PAGE_LABELS, strict=True):
            yield PageTab(key, label).set_class(self._current == label, "-current")
        yield self._activity

    def on_resize(self) -> None:
        for tab in self.query(PageTab):
            tab.fit(self.size.width)

    def show(self, activity: Content) -> None:
        if self._activity.content != activity:
            self._activity.update(activity, layout=False)
