"""One sentence at a time: a key puts each of its translations in a cluster, or discards it."""

from __future__ import annotations

import getpass
import os
from contextlib import suppress
from dataclasses import replace

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import HorizontalGroup
from textual.widgets import OptionList, Select, Static

from corpusal.errors import CorpusalError
from corpusal.oov.records import DISCARDED, RankingTask
from corpusal.text.display import counted

from ...tasks import action_worker, call, read_worker
from ...text import MUTED, join_with_dots, plain
from ...widgets.form import Choice
from ..base import Page
from .dialogs import RankerDialog, SampleDialog
from .hanging_indent import HangingIndent
from .marking import badge, marked_differences, marked_source
from .queue import RankQueue

_QUESTION = "How well is the marked word's meaning kept? 1 is best; tie freely"
_NOTHING = (
    "When the model meets a word that it never saw, the out-of-vocabulary expert tries related"
    " words that it knows. It learns which to choose from your rankings.\n\n"
    "There is nothing to rank yet. With a model trained, press s to draw a batch."
)


class RankingPage(Page):
    LABEL = "Rank"
    KEY = "8"
    HIDDEN_UNTIL_USED = True
    ABOUT = "Rank translations of unknown words, and train the expert."
    AUTO_FOCUS = "#translations"
    BINDINGS = [
        Binding("1", "rank(1)", "Cluster", key_display="1-4", tooltip="A cluster; 1 is the best"),
        *(Binding(str(rank), f"rank({rank})", show=False) for rank in (2, 3, 4)),
        Binding("x,5", f"rank({DISCARDED})", "Discard", tooltip="Discard it as useless"),
        Binding("X", "discard_rest", "Rest", tooltip="Discard all that have no rank yet"),
        Binding("u,backspace", "rank(None)", "Clear", show=False, tooltip="Take the rank back"),
        Binding("n,right", "turn(1)", "Next", tooltip="The next sentence"),
        Binding("p,left", "turn(-1)", "Back", tooltip="The sentence before"),
        Binding("j", "move(1)", show=False),
        Binding("k", "move(-1)", show=False),
        Binding("r", "name_ranker", "Ranker", tooltip="Rank under another name"),
        Binding("s", "sample", "Sample", tooltip="Draw a batch to rank"),
        Binding("t", "train", "Train", tooltip="Train the expert on all the rankings"),
    ]

    def __init__(self) -> None:
        super().__init__()
        self.ranker = _login_name()
        self._sentences: list[RankingTask] = []
        self._at = 0
        self._showing: tuple[int, str] | None = None  # the batch, and whose ranks
        self._batch_count = 0
        self._keys = 0  # ranks given so far
        self._queue = RankQueue()

    @property
    def sentence(self) -> RankingTask | None:
        return self._sentences[self._at] if self._sentences else None

    @property
    def translations(self) -> OptionList:
        return self.query_one("#translations", OptionList)

    def compose_page(self) -> ComposeResult:
        with HorizontalGroup(classes="toolbar"):
            yield Choice(id="batch")
            yield Static(id="tally")
        yield Static(id="source", classes="box")
        yield OptionList(id="translations", classes="box home")

    @on(Select.Changed)
    def choose(self) -> None:
        self.reload()
        self.translations.focus()

    @read_worker
    async def reload(self) -> None:
        keys, ranker, choice = self._keys, self.ranker, self.query_one("#batch", Choice)
        await call(self._queue.flush, self.project)
        batches = await call(self.project.oov_batches)
        titles = {str(each.batch): f"Batch {each.batch} · {each.purpose}" for each in batches}
        newest = str(batches[-1].batch) if len(batches) > self._batch_count else None
        choice.offer(titles or {"": "No batches"}, newest)
        self._batch_count, number = len(batches), int(choice.chosen or 0)
        sentences = await call(self.project.oov_tasks, number, ranker=ranker) if batches else []
        is_new = self._showing != (number, ranker) or len(sentences) != len(self._sentences)
        if keys != self._keys and not is_new:
            return  # the screen is ahead of what was read, and another reload follows the save
        self._showing, self._sentences = (number, ranker), sentences
        if is_new:
            self._at = self._next_unfinished(0) or 0
        self._draw(None if is_new else self.translations.highlighted)
        self.refresh_bindings()

    def on_unmount(self) -> None:
        with suppress(CorpusalError):
            self._queue.flush(self.project)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        """With nothing to rank, the digits turn the pages as they do elsewhere."""
        return bool(self._sentences) or action not in ("rank", "discard_rest", "turn", "move")

    def action_rank(self, rank: int | None) -> None:
        if self.sentence and (at := self.translations.highlighted) is not None:
            self._set_ranks(
                {self.sentence.translations[at].id: rank}, at if rank is None else at + 1
            )

    def action_discard_rest(self) -> None:
        if self.sentence and not self.sentence.is_done:
            rest = (each.id for each in self.sentence.translations if each.rank is None)
            self._set_ranks(dict.fromkeys(rest, DISCARDED), 0)

    def action_turn(self, by: int) -> None:
        self._at = max(0, min(self._at + by, len(self._sentences) - 1))
        self._draw(None)

    def action_move(self, by: int) -> None:
        listed = self.translations
        listed.highlighted = ((listed.highlighted or 0) + by) % listed.option_count

    def action_name_ranker(self) -> None:
        def rename(name: str) -> None:
            self.ranker = name
            self.reload()

        self.app.push_screen(RankerDialog(self.ranker, rename))

    def action_sample(self) -> None:
        self.app.push_screen(SampleDialog())

    @action_worker("Training the expert")
    async def action_train(self) -> None:
        await call(self._queue.flush, self.project)
        weights = await call(self.project.oov_train)
        self.shell.say(
            f"Round {weights.round} is learned from {counted(weights.sentences, 'sentence')}."
            " Use it with `corpusal translate --oov-expert`."
        )

    def _set_ranks(self, ranks: dict[int, int | None], cursor: int) -> None:
        before = self._sentences[self._at]
        ranked = (replace(each, rank=ranks.get(each.id, each.rank)) for each in before.translations)
        after = self._sentences[self._at] = replace(before, translations=tuple(ranked))
        self._keys += 1
        self._queue.put(self._showing[1] if self._showing else self.ranker, ranks)
        self._save()
        if after.is_done and not before.is_done:
            if (following := self._next_unfinished(self._at)) is not None:
                self._at = following
                self._draw(None)
                return
            self.shell.say("The batch is ranked. Press t to train the expert.")
        self._draw(cursor if cursor < len(after.translations) else None)

    @action_worker("Saving")
    async def _save(self) -> None:
        await call(self._queue.flush, self.project)

    def _next_unfinished(self, start: int) -> int | None:
        order = [*range(start, len(self._sentences)), *range(start)]
        return next((at for at in order if not self._sentences[at].is_done), None)

    def _draw(self, cursor: int | None) -> None:
        """With no cursor given, it goes to the first translation that lacks a rank."""
        source, listed = self.query_one("#source", Static), self.translations
        done = sum(each.is_done for each in self._sentences)
        tally = f"{done:,} of {len(self._sentences):,} ranked" if self._sentences else None
        self.query_one("#tally", Static).update(join_with_dots(tally, f"as {self.ranker}"))
        if (sentence := self.sentence) is None:
            source.border_title = listed.border_title = None
            source.update(plain(_NOTHING, MUTED))
            listed.clear_options()
            return
        source.border_title = plain(f"Sentence {self._at + 1} of {len(self._sentences)}")
        source.update(marked_source(sentence))
        listed.border_title = plain(_QUESTION)
        ranks = [each.rank for each in sentence.translations]
        texts = marked_differences([each.text for each in sentence.translations])
        scrolled = listed.scroll_y
        listed.set_options(
            HangingIndent(badge(rank) + " ", text.stylize("dim") if rank == DISCARDED else text)
            for rank, text in zip(ranks, texts, strict=True)
        )
        if cursor is None:
            cursor = ranks.index(None) if None in ranks else 0
        else:
            listed.scroll_to(y=scrolled, animate=False, immediate=True, force=True)
        listed.highlighted = cursor


def _login_name() -> str:
    with suppress(OSError, KeyError):
        return os.environ.get("CORPUSAL_RANKER", "").strip() or getpass.getuser()
    return "anonymous"
