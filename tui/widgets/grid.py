"""A table that draws only the rows in view.

Textual's DataTable builds and measures every cell first, which takes seconds for a batch of
100,000 sentences, and it cannot share the screen's width out between columns.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Generic, Protocol, Self, TypeVar

from textual import events
from textual.actions import SkipAction
from textual.binding import Binding
from textual.content import Content
from textual.geometry import Region, Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip
from textual.visual import Visual

from ..text import MUTED, fit_width, plain, value

if TYPE_CHECKING:
    import polars as pl

Row = TypeVar("Row")
Item = TypeVar("Item", covariant=True)
Record = dict[str, Any]

_GAP = 2
_STACK_BELOW = 150  # cells: in a narrower table, two sentences side by side cannot be read


class Rows(Protocol[Item]):
    def __len__(self) -> int: ...
    def __getitem__(self, index: int, /) -> Item: ...


@dataclass(frozen=True)
class FrameRows:
    """A frame's rows, each made only when it is drawn."""

    frame: pl.DataFrame

    def __len__(self) -> int:
        return self.frame.height

    def __getitem__(self, index: int, /) -> Record:
        return self.frame.row(index, named=True)


@dataclass(frozen=True)
class Column(Generic[Row]):
    title: str
    cell: Callable[[Row], object]  # whatever is not `Content` is shown as plain text
    width: int  # the minimum, if it grows
    grow: int = 0  # its share of the spare width
    right: bool = False
    needs: int = 0  # it is hidden in a table narrower than this
    arrow: str = ""  # after the title, on the column that the rows are sorted by
    under: str = ""  # a column's title: in a narrow table this one stands under that one


class Grid(ScrollView, Generic[Row], can_focus=True):
    COMPONENT_CLASSES = {"grid--header", "grid--cursor", "grid--stripe"}
    BINDINGS = [
        Binding("down,j", "move(1)", show=False),
        Binding("up,k", "move(-1)", show=False),
        Binding("pagedown,ctrl+d", "turn(1)", show=False),
        Binding("pageup,ctrl+u", "turn(-1)", show=False),
        Binding("home,g", "jump(False)", show=False),
        Binding("end,G", "jump(True)", show=False),
        Binding("left", "slide(-1)", show=False),
        Binding("right", "slide(1)", show=False),
        Binding("enter", "choose", show=False),
    ]

    @dataclass
    class Event(Message):
        grid: Grid[Any]

        @property
        def control(self) -> Grid[Any]:
            return self.grid

    class Moved(Event):
        """The cursor is on another row, or the rows are new."""

    class Chosen(Event):
        """Enter, or a double click."""

    @dataclass
    class HeaderClicked(Event):
        title: str

    def __init__(self, columns: Sequence[Column[Row]] = (), *, id: str | None = None) -> None:
        super().__init__(id=id)
        self.columns = columns
        self.rows: Rows[Row] = ()
        self.cursor = 0
        self._empty = "Reading …"
        self._placed: list[tuple[Column[Row], int]] = []
        self._lower: dict[str, Column[Row]] = {}  # by the title of the column above

    @property
    def current(self) -> Row | None:
        return self.rows[self.cursor] if len(self.rows) else None

    @property
    def row_height(self) -> int:
        return 2 if self._lower else 1

    @property
    def page_height(self) -> int:
        """In rows."""
        return max((self.scrollable_content_region.height - 1) // self.row_height, 1)

    def titled(self, title: str) -> Self:
        self.border_title = plain(title)
        return self.add_class("box")

    def show(
        self,
        rows: Rows[Row],
        *,
        columns: Sequence[Column[Row]] | None = None,
        cursor: int | None = None,
        shift: int = 0,
        empty: str = "",
    ) -> None:
        """Replace the rows, keeping the cursor's row in place. `shift` rows are new at the top."""
        self.rows, self._empty = rows, empty
        self.columns = self.columns if columns is None else columns
        self.cursor = max(min(self.cursor + shift if cursor is None else cursor, len(rows) - 1), 0)
        self._place_columns()
        top = self.scroll_y + shift * self.row_height
        self.scroll_to(y=top, animate=False, immediate=True, force=True)
        if cursor is not None:
            self._follow_cursor()
        self.post_message(self.Moved(self))

    def move_to(self, index: int) -> None:
        index = max(min(index, len(self.rows) - 1), 0)
        if index != self.cursor:
            self.cursor = index
            self.post_message(self.Moved(self))
            self.refresh()
        self._follow_cursor()

    def action_move(self, rows: int) -> None:
        self.move_to(self.cursor + rows)

    def action_turn(self, pages: int) -> None:
        rows = pages * self.page_height
        self.scroll_to(y=self.scroll_y + rows * self.row_height, animate=False, immediate=True)
        self.move_to(self.cursor + rows)

    def action_jump(self, to_end: bool) -> None:
        self.move_to(len(self.rows) if to_end else 0)

    def action_slide(self, direction: int) -> None:
        if not self.max_scroll_x:
            raise SkipAction  # the page may have a use for the key
        self.scroll_relative(x=direction * 12, animate=False, immediate=True)

    def action_choose(self) -> None:
        if len(self.rows):
            self.post_message(self.Chosen(self))

    def on_resize(self) -> None:
        self._place_columns()
        self._follow_cursor()

    def on_click(self, event: events.Click) -> None:
        if (spot := event.get_content_offset(self)) is None:
            return
        if spot.y == 0:
            edge = -self.scroll_offset.x
            for column, width in self._placed:
                if spot.x <= (edge := edge + width + _GAP):
                    self.post_message(self.HeaderClicked(self, column.title))
                    return
        elif (index := (self.scroll_offset.y + spot.y - 1) // self.row_height) < len(self.rows):
            self.move_to(index)
            if event.chain == 2:
                self.action_choose()

    def render_line(self, y: int) -> Strip:
        left, top = self.scroll_offset
        (index, is_lower), part = divmod(top + y - 1, self.row_height), None
        if y == 0 and len(self.rows):
            line, part = self._line(self._header), "grid--header"
        elif y > 0 and index < len(self.rows):
            row = self.rows[index]
            line = self._line(lambda column: self._cell(column, row, bool(is_lower)))
            part = "grid--cursor" if index == self.cursor else "grid--stripe" if index % 2 else None
        else:
            line = plain(f" {self._empty}" if y == 0 else "", MUTED)
        style = self.get_visual_style(part) if part else self.visual_style
        width = max(self.virtual_size.width, self.size.width)
        strip = Visual.to_strips(self, fit_width(line, width), width, 1, style)[0]
        return strip.crop_extend(left, left + self.size.width, style.rich_style)

    def _header(self, column: Column[Row]) -> str:
        lower = self._lower.get(column.title)
        return f"{column.title} / {lower.title}" if lower else column.title + column.arrow

    def _cell(self, column: Column[Row], row: Row, is_lower: bool) -> object:
        shown = self._lower.get(column.title) if is_lower else column
        return shown.cell(row) if shown else ""

    def _line(self, cell: Callable[[Column[Row]], object]) -> Content:
        cells = (fit_width(value(cell(c)), width, right=c.right) for c, width in self._placed)
        return Content(" " * _GAP).join(cells).pad_left(1)

    def _place_columns(self) -> None:
        room = self.size.width - self.styles.scrollbar_size_vertical
        columns = [column for column in self.columns if column.needs <= room]
        titles = {c.title for c in columns if c.title and room < _STACK_BELOW}
        self._lower = {c.under: c for c in columns if c.under in titles}
        columns = [self._widened(c) for c in columns if c.under not in titles]
        least = sum(column.width + _GAP for column in columns)
        spare, shares = max(room - least, 0), sum(column.grow for column in columns) or 1
        self._placed = [(c, c.width + spare * c.grow // shares) for c in columns]
        self.virtual_size = Size(
            least if len(self.rows) else 0, len(self.rows) * self.row_height + 1
        )
        self.refresh()

    def _widened(self, column: Column[Row]) -> Column[Row]:
        """The column, with room for the one under it too."""
        lower = self._lower.get(column.title, column)
        return replace(column, width=max(column.width, lower.width))

    def _follow_cursor(self) -> None:
        # The header hides the first line in view, so the line above the cursor's must show too.
        lines = Region(self.scroll_offset.x, self.cursor * self.row_height, 1, self.row_height + 1)
        self.scroll_to_region(lines, animate=False, immediate=True, force=True)
