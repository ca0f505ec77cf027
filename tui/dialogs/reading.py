"""A text that is too long for its place on the page."""

from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content
from textual.screen import ModalScreen

from ..text import MUTED, plain
from ..widgets.panel import Panel


class ReadingDialog(ModalScreen[None]):
    BINDINGS = [Binding("escape,enter,q", "dismiss", "Close")]

    def __init__(self, title: str, text: Content) -> None:
        super().__init__()
        self._title, self._text = title, text

    def compose(self) -> ComposeResult:
        yield Panel(self._title).add_class("dialog")

    def on_mount(self) -> None:
        panel = self.query_one(Panel)
        panel.border_subtitle = plain("esc closes", MUTED)
        panel.show(self._text)
