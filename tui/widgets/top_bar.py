"""The top bar: the pages' tabs, the running task and the language."""

from __future__ import annotations

from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.content import Content
from textual.widgets import Static

from corpusal.runtime.jobs import Progress
from corpusal.runtime.progress import Task

from ..shell import shell_of
from ..text import plain

_SHORT_LABELS = {"Overview": "Home"}  # so that all tabs fit into 80 columns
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

    def shorten(self, is_short: bool) -> None:
        text = self._key + (_SHORT_LABELS.get(self.label, self.label) if is_short else self.label)
        if self.content != text:
            self.update(text)

    def on_click(self) -> None:
        shell_of(self).action_go(self.label)


class LanguageTag(Static):
    ALLOW_SELECT = False

    def on_click(self) -> None:
        shell_of(self).action_language()


class TopBar(Horizontal):
    def __init__(self, current: str) -> None:
        super().__init__()
        self._current = current
        self._activity = Static(id="activity")

    def compose(self) -> ComposeResult:
        for label, key in shell_of(self).PAGE_KEYS.items():
            yield PageTab(key, label).set_class(self._current == label, "-current")
        yield self._activity
        yield LanguageTag()

    def on_resize(self) -> None:
        self._fit_tabs()

    def _fit_tabs(self) -> None:
        if not self.query(LanguageTag):  # not composed yet
            return
        tabs, hidden = self.query(PageTab), shell_of(self).hidden_tabs
        tag, language = self.query_one(LanguageTag), shell_of(self).language
        text = plain(f" {language} " if language else "")
        if tag.content != text:
            tag.update(text)
        wanted = len(text) + sum(len(tab.label) + 2 for tab in tabs if tab.label not in hidden)
        for tab in tabs:
            tab.display = tab.label not in hidden
            tab.shorten(wanted > self.size.width)

    def show(self, activity: Content) -> None:
        self._fit_tabs()
        if self._activity.content != activity:
            self._activity.update(activity, layout=False)
