"""Browsing and searching every sentence."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import HorizontalGroup
from textual.content import Content
from textual.timer import Timer
from textual.widgets import Input, Select

from corpusal.corpus.browsing import STATES
from corpusal.text.display import counted

from ..dialogs.confirm import ConfirmDialog
from ..dialogs.flagged import MaskDialog, RestoreDialog
from ..dialogs.translating import TranslateDialog
from ..tasks import action_worker, call, read_worker
from ..text import ERROR, MUTED, SUCCESS, join_with_dots, lines, plain, state
from ..widgets.form import Choice
from ..widgets.grid import Grid
from ..widgets.panel import Panel
from ..widgets.sentence_table import SentenceTable
from .base import Page

if TYPE_CHECKING:
    import polars as pl

_DEBOUNCE_SECONDS = 0.25
_ALL = 2**31  # more rows than a project has ids
_WHOLLY_PERSONAL = "SELECT origin FROM personal_files WHERE whole"
_ID = re.compile(r"#([0-9]{1,10})")


class CorpusPage(Page):
    LABEL = "Corpus"
    KEY = "6"
    ABOUT = "Search all sentences; restore or mask flagged ones."
    AUTO_FOCUS = "#sentences"
    BINDINGS = [
        Binding("slash", "search", "Search", tooltip="Search the text; #123 goes to an id"),
        Binding("s", "state", "State", tooltip="Show only the next state"),
        Binding("f", "flagged", "Flagged", tooltip="Show only flagged sentences, or all"),
        Binding("r", "restore", "Restore", tooltip="Clear this sentence's flag"),
        Binding("m", "mask", "Mask", tooltip="Offer this private sentence with placeholders"),
        Binding("R", "restore_found", "Restore all", show=False, tooltip="Restore all found"),
        Binding("M", "mask_found", "Mask all", show=False, tooltip="Mask all found"),
        Binding("p", "personal", "Personal", show=False, tooltip="Is its file about people?"),
        Binding("x", "exclude", "Exclude", tooltip="Neither buy this sentence nor train on it"),
        Binding("t", "translate", "Translate", tooltip="Type or correct the translation"),
    ]

    _typing: Timer | None = None
    _typed = ""

    @property
    def table(self) -> SentenceTable:
        return self.query_one(SentenceTable)

    def compose_page(self) -> ComposeResult:
        with HorizontalGroup(classes="toolbar"):
            yield Choice({"": "every state"} | {name: name for name in STATES}, id="state")
            yield Input(placeholder="/ search, or #id", compact=True, id="search")
        yield SentenceTable().titled("Sentences").add_class("home")
        yield Panel(id="sentence")

    def reload(self) -> None:
        self.table.reload(self._fetcher(self.table.search))

    @on(Input.Changed)
    def search_soon(self, event: Input.Changed) -> None:
        if self._typing:
            self._typing.stop()
        if event.value.strip() != self._typed:
            self._typing = self.set_timer(_DEBOUNCE_SECONDS, self._browse)

    @on(Input.Submitted)
    @on(Select.Changed)
    def search_now(self) -> None:
        if self._typing:
            self._typing.stop()
        self._browse()
        self.table.focus()

    @on(Grid.Moved)
    def describe(self) -> None:
        table, panel = self.table, self.query_one(Panel)
        self.refresh_bindings()
        if (row := table.current) is None:
            panel.show(Content(), "")
            return
        facts = join_with_dots(
            state(row["state"]),
            plain(row["flag"] or "", ERROR),
            counted(row["words"], "word"),
            f"{row['copies']:,} copies" if row["copies"] > 1 else None,
            row["origin"],
        )
        target = table.marked(row["target"], SUCCESS) if row["target"] else None
        text = lines(facts.stylize_before(MUTED), table.marked(row["source"]), target)
        panel.show(text, f"Sentence {row['id']}")

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        row = self.table.current if self.query(SentenceTable) else None
        states = {
            "restore": ("excluded",),
            "mask": ("excluded",),
            "exclude": ("pool", "labeled"),  # a pending one is rejected from its batch
            "translate": ("pending", "labeled"),
        }
        return action not in states or (row is not None and row["state"] in states[action]) or None

    def action_search(self) -> None:
        self.query_one(Input).focus()

    def action_state(self) -> None:
        self.query_one(Choice).step()

    def action_flagged(self) -> None:
        choice = self.query_one(Choice)
        choice.value = "" if choice.chosen == "excluded" else "excluded"

    @action_worker("Restoring")
    async def action_restore(self) -> None:
        if row := self.table.current:
            changed = await call(self.project.restore, f"id = {row['id']}")
            if changed:
                self.shell.say(f"Cleared the flag of sentence {row['id']}.")

    @action_worker("Masking")
    async def action_mask(self) -> None:
        if row := self.table.current:
            if await call(self.project.mask, f"id = {row['id']}"):
                self.shell.say(f"Sentence {row['id']} has a masked copy, and stays held back.")
            else:
                fault = f"Sentence {row['id']} is not flagged as private, or is masked already."
                self.shell.say(fault, severity="warning")

    @read_worker
    async def action_personal(self) -> None:
        if (row := self.table.current) is None:
            return
        origin = row["origin"]
        is_personal = origin in (await call(self.project.sql, _WHOLLY_PERSONAL))["origin"]

        def change() -> str:
            count = counted(self.project.set_personal(origin, not is_personal), "sentence")
            return f"Restored {count}." if is_personal else f"Held back {count}."

        if is_personal:
            title, effect = f"Is {origin} not about people?", "Its names can then go to a vendor."
        else:
            title = f"Is {origin} about people?"
            effect = "Each line that may hold a name, an address or a value is then held back."
        self.app.push_screen(ConfirmDialog(title, plain(effect), "Yes", change))

    def action_restore_found(self) -> None:
        self._ask_about_found(RestoreDialog)

    def action_mask_found(self) -> None:
        self._ask_about_found(MaskDialog)

    @read_worker
    async def _ask_about_found(self, dialog: type[RestoreDialog | MaskDialog]) -> None:
        """All the excluded sentences that the search and the state find, in view or not."""
        found = None
        if self.query_one(Choice).chosen in ("", "excluded"):
            search = self.table.search
            found = await call(self.project.sentences, search=search, state="excluded", limit=_ALL)
        if found is None or found.is_empty():
            self.shell.say("None of the sentences found is flagged.", severity="warning")
        elif self.is_active:
            self.app.push_screen(dialog(found.select("id", "flag")))

    @action_worker("Excluding")
    async def action_exclude(self) -> None:
        if row := self.table.current:
            await call(self.project.exclude, f"id = {row['id']}")
            self.shell.say(f"Excluded sentence {row['id']}. r restores it.")

    @on(Grid.Chosen)
    def action_translate(self) -> None:
        if (row := self.table.current) and self.check_action("translate", ()):
            self.app.push_screen(TranslateDialog(row["id"], row["source"], row["target"]))

    def _browse(self) -> None:
        search = self._typed = self.query_one(Input).value.strip()
        start = _ID.fullmatch(search)
        search = "" if start else search
        self.table.browse(self._fetcher(search), search, start=int(start[1]) if start else None)

    def _fetcher(self, search: str) -> Callable[..., pl.DataFrame]:
        only = self.query_one(Choice).chosen or None
        return partial(self.project.sentences, search=search, state=only)
