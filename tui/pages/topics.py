"""What the pool holds, and aiming purchases at a part of it."""

from __future__ import annotations

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import HorizontalGroup
from textual.content import Content
from textual.widgets import Select

from corpusal.errors import EmptyPoolError
from corpusal.text.display import counted

from ..dialogs.aiming import AimDialog
from ..tasks import OneAtATime, action_worker, call, read_worker
from ..text import MUTED, lines, plain
from ..widgets.aim_line import AimLine
from ..widgets.form import Choice
from ..widgets.grid import Grid
from ..widgets.panel import Panel
from ..widgets.topic_table import TopicTable
from .base import Page


class TopicsPage(Page):
    LABEL = "Topics"
    KEY = "9"
    ABOUT = "What the pool holds; choose the text to aim at."
    AUTO_FOCUS = "#topics"
    BINDINGS = [
        Binding("space", "tick", "Tick", tooltip="Tick a topic to buy from"),
        Binding("a", "aim", "Aim at ticked", tooltip="Aim at the ticked topics, or at this one"),
        Binding("s", "sample", "Other aim", tooltip="Aim at a sample, files or a condition"),
        Binding("c", "clear", "Clear aim", tooltip="Go back to the dev sets, or the whole pool"),
        Binding("comma", "step(-1)", "Earlier", show=False, tooltip="The batch before"),
        Binding("full_stop", "step(1)", "Later", show=False, tooltip="The batch after"),
    ]

    def __init__(self) -> None:
        super().__init__()
        self._has_stored_aim = False
        self._latest_batch: str | None = None
        self._reads = OneAtATime()

    @property
    def table(self) -> TopicTable:
        return self.query_one(TopicTable)

    def compose_page(self) -> ComposeResult:
        with HorizontalGroup(classes="toolbar"):
            yield AimLine()
            yield Choice(id="batch")
        yield TopicTable().titled("Shares of words").add_class("home")
        yield Panel(id="examples")

    @on(Select.Changed)
    def choose(self) -> None:
        self.reload()
        self.table.focus()

    @read_worker
    async def reload(self) -> None:
        """Storing new topics changes the project, so one more reload follows, which only reads."""
        project, choice = self.project, self.query_one(Choice)
        status, batches = await call(lambda: (project.status(), project.batches()))
        self._has_stored_aim = status.aim.is_stored
        self.query_one(AimLine).show(status)
        titles = {str(batch.batch): f"Batch {batch.batch} · {batch.state}" for batch in batches}
        latest = next(reversed(titles), None)
        choice.offer(titles or {"": "No batches"}, None if latest == self._latest_batch else latest)
        self._latest_batch = latest
        number = int(choice.chosen) if batches else None
        try:
            self.table.load(await self._reads.call(project.topics, batch=number), number)
        except EmptyPoolError:
            self.table.load([], None)

    @on(Grid.Moved)
    def describe(self) -> None:
        self.refresh_bindings()
        panel = self.query_one(Panel)
        if (topic := self.table.current) is None:
            panel.show(Content(), "")
            return
        examples = (plain("· ", MUTED) + plain(example) for example in topic.examples)
        title = f"Topic {topic.topic} · {counted(topic.sentences, 'sentence')} in the pool"
        panel.show(lines(plain(", ".join(topic.words), "bold"), *examples), title)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action in ("tick", "aim"):
            return bool(self.query(TopicTable) and self.table.current) or None
        if action == "clear":
            return self._has_stored_aim or None
        return True

    def action_tick(self) -> None:
        self.table.tick()

    def action_step(self, by: int) -> None:
        self.query_one(Choice).step(by)

    @action_worker("Aiming")
    async def action_aim(self) -> None:
        if topic := self.table.current:
            aim = await call(self.project.aim, topics=sorted(self.table.ticked) or [topic.topic])
            self.shell.say(f"New batches aim at {aim.description}.")

    def action_sample(self) -> None:
        self.app.push_screen(AimDialog())

    @action_worker("Aiming")
    async def action_clear(self) -> None:
        aim = await call(self.project.clear_aim)
        self.table.untick_all()
        self.shell.say(f"New batches aim at {aim.description}.")
