"""The bottom bar, which lists the active key bindings.

Textual's Footer mounts a widget for each key whenever the focus moves, which makes the page lag.
"""

from textual import events
from textual.content import Content
from textual.style import Style
from textual.widget import Widget

from ..text import MUTED, plain


class KeyBar(Widget):
    ALLOW_SELECT = False

    def on_mount(self) -> None:
        self.screen.bindings_updated_signal.subscribe(self, lambda _: self.refresh())

    def render(self) -> Content:
        keys: dict[str, Content] = {}
        for _, binding, enabled, _ in self.screen.active_bindings.values():
            if binding.show and binding.description and binding.action not in keys:
                key = plain(
                    self.app.get_key_display(binding), "bold $text-accent" if enabled else MUTED
                )
                label = plain(f" {binding.description}", "" if enabled else MUTED)
                press = Style.from_meta({"key": binding.key})
                keys[binding.action] = (key + label).stylize(press)
        shown = list(keys.values())
        while (bar := Content("  ").join(shown)).cell_length > self.size.width and shown[1:]:
            del shown[-2]  # the last is the help, which lists the rest
        return bar

    def on_click(self, event: events.Click) -> None:
        if key := event.style.meta.get("key"):
            self.app.simulate_key(key)
