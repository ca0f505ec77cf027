"""The help dialog, which lists the current page's key bindings."""

from collections.abc import Iterable, Mapping, Sequence

from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content
from textual.screen import ModalScreen

from ..text import MUTED, lines, plain
from ..widgets.panel import Panel

_EVERYWHERE = (
    ("[ ]", "The previous or the next page"),
    ("j k ↓ ↑", "Move by a row; PgDn, PgUp by a screen; g, G to the ends"),
    ("tab", "The next field or panel"),
    ("esc", "Leave a text field, or close a dialog"),
    ("^p", "Find any command, or a theme"),
    ("^t", "Light or dark"),
    ("q", "Quit; jobs go on running"),
)


class HelpDialog(ModalScreen[None]):
    BINDINGS = [Binding("escape,question_mark,q,f1", "dismiss", "Close")]

    def __init__(self, label: str, keys: Sequence[Binding], pages: Mapping[str, str]) -> None:
        """`label` and `keys` are the current page's; `pages` has a line for each page's key."""
        super().__init__()
        self._label, self._keys, self._pages = label, keys, pages

    def compose(self) -> ComposeResult:
        yield Panel("Keys").add_class("dialog")

    def on_mount(self) -> None:
        own = [(self.app.get_key_display(b), b.tooltip or b.description) for b in self._keys]
        panel = self.query_one(Panel)
        panel.border_subtitle = plain("esc closes", MUTED)
        panel.show(
            lines(
                _section(self._label, own),
                "",
                _section("Everywhere", _EVERYWHERE),
                "",
                _section("Pages", self._pages.items()),
            )
        )


def _section(title: str, keys: Iterable[tuple[str, str]]) -> Content:
    rows = (plain(f"{key:>8}  ", "bold $text-accent") + plain(does) for key, does in keys)
    return lines(plain(title, "bold"), *rows)
