"""The bottom bar, which lists the active key bindings.

Textual's Footer mounts a widget for each key whenever the focus moves, which makes the page lag.
"""

from textual import events
from textual.content import Content
from textual.style import Style
from textual.widget import Widget

from ..text import MUTED, plain

_ACTIVITY_WIDTH = 18


class KeyBar(Widget):
    ALLOW_SELECT = False

    _activity = Content()

    def show(self, activity: Content) -> None:
        """At the right, in place of as many keys as it takes."""
        if activity != self._activity:
            self._activity = activity
            self.refresh()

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
        activity = self._activity.truncate(_ACTIVITY_WIDTH, ellipsis=True)
        room = self.size.width - (activity.cell_length + 2 if activity else 0)
        while (bar := Content("  ").join(shown)).cell_length > room and shown[1:]:
            del shown[-2]  # the last is the help, which lists the rest
        return bar + activity.pad_left(self.size.width - bar.cell_length - activity.cell_length)

    def on_click(self, event: events.Click) -> None:
        if key := event.style.meta.get("key"):
            self.app.simulate_key(key)
