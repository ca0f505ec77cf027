"""Turning users' text into `Content` safely. All text on the screen goes through here."""

import re
from datetime import UTC, datetime
from decimal import Decimal

from textual.content import Content

from corpusal.text.display import printable, significant

SUCCESS, WARNING, ERROR, MUTED = "$text-success", "$text-warning", "$text-error", "$foreground 60%"

_STATE_STYLES = {
    **dict.fromkeys(("labeled", "returned", "closed", "done", "accepted"), SUCCESS),
    **dict.fromkeys(("pending", "draft", "sent", "partly returned", "cancelling", "held"), WARNING),
    **dict.fromkeys(("excluded", "rejected", "failed", "died", "refused", "overdue"), ERROR),
    **dict.fromkeys(("pool", "starting", "running"), "$text-primary"),
    **dict.fromkeys(("dev", "test"), "$text-secondary"),
}
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\U00010800-\U00010fff]")
_LEFT_TO_RIGHT_MARK = "\u200e"


def plain(text: object, style: str = "") -> Content:
    """`text` as it stands: never read as markup, and with terminal codes spelt out.

    Textual reads a bare `str` as markup, so `[sic]` would vanish and `[/b]` would crash it.
    """
    return Content.styled(printable(str(text)).replace("\t", " "), style)


def state(name: str) -> Content:
    """The state of a sentence, a batch, an order, a returned row or a job, in its colour."""
    return plain(name, _STATE_STYLES.get(name, MUTED))


def value(cell: object) -> Content:
    """A number, a time or a text, as a table shows it."""
    if isinstance(cell, Content):
        return cell
    if isinstance(cell, bool):
        return plain(str(cell).lower())
    if isinstance(cell, int | Decimal):
        return plain(f"{cell:,}")
    if isinstance(cell, float):
        return plain(significant(cell))
    if isinstance(cell, datetime):
        return plain(cell.isoformat(" ", "seconds"))
    return plain("" if cell is None else str(cell).replace("\n", "↵"))


def fit_width(content: Content, width: int, *, right: bool = False) -> Content:
    """Exactly `width` cells wide, whatever the script."""
    content = content.truncate(width, ellipsis=True)
    gap = width - content.cell_length
    if _RIGHT_TO_LEFT.search(content.plain):
        # Or a terminal that reorders such text would draw the next column into it.
        content = content.append_text(_LEFT_TO_RIGHT_MARK)
    return content.pad_left(gap) if right else content.pad_right(gap)


def local_time(moment: datetime) -> str:
    """The database's times are in UTC, with no zone attached."""
    return f"{moment.replace(tzinfo=moment.tzinfo or UTC).astimezone():%b %d %H:%M}"


def join_with_dots(*parts: Content | str | None) -> Content:
    return plain(" · ", MUTED).join(value(part) for part in parts if part)


def lines(*parts: Content | str | None) -> Content:
    return Content("\n").join(
        part if isinstance(part, Content) else plain(part) for part in parts if part is not None
    )
