"""A row of a list whose text wraps beside its badge, not under it."""

from dataclasses import dataclass

from textual.content import Content
from textual.css.styles import RulesMap
from textual.strip import Strip
from textual.style import Style
from textual.visual import RenderOptions, Visual


@dataclass
class HangingIndent(Visual):
    badge: Content
    text: Content

    def render_strips(
        self, width: int, height: int | None, style: Style, options: RenderOptions
    ) -> list[Strip]:
        lines = self.text.render_strips(self._beside(width), height, style, options)
        margin = self.badge.cell_length
        badge = self.badge.render_strips(margin, 1, style, options)[0]
        blank = Strip.blank(margin, style.rich_style)
        return [Strip.join([blank if n else badge, line]) for n, line in enumerate(lines)]

    def get_optimal_width(self, rules: RulesMap, container_width: int) -> int:
        return self.badge.cell_length + self.text.get_optimal_width(rules, container_width)

    def get_height(self, rules: RulesMap, width: int) -> int:
        return self.text.get_height(rules, self._beside(width))

    def _beside(self, width: int) -> int:
        return max(width - self.badge.cell_length, 1)
