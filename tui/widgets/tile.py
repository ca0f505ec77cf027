"""One headline number."""

from textual.app import ComposeResult
from textual.containers import HorizontalGroup, VerticalGroup
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Digits, Static

from ..text import MUTED, plain
from .bars import share_bar


class Tile(VerticalGroup):
    """A count with a share bar. It uses large digits if the screen has room."""

    def __init__(self, title: str) -> None:
        super().__init__(id=title.lower(), classes="box")
        self.border_title = title

    def compose(self) -> ComposeResult:
        with HorizontalGroup(classes="large"):
            yield Digits("")
            yield Static(classes="unit")
        yield Static(classes="count")
        yield Static(classes="more")
        yield _Share()

    def show(self, count: int, unit: str, more: str, share: float) -> None:
        self.query_one(Digits).update(f"{count:,}")
        self.query_one(".count", Static).update(
            plain(f"{count:,}", "bold") + plain(f" {unit}", MUTED)
        )
        self.query_one(".unit", Static).update(plain(unit))
        self.query_one(".more", Static).update(plain(more, MUTED))
        self.query_one(_Share).show(share)


class _Share(Widget):
    _share = 0.0

    def show(self, share: float) -> None:
        self._share = share
        self.refresh()

    def render(self) -> Content:
        return share_bar(self._share, self.size.width, "")
