"""Why one sentence was picked."""

from __future__ import annotations

import asyncio
import threading
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, TypeVar

from textual.app import ComposeResult
from textual.containers import HorizontalGroup, VerticalScroll
from textual.content import Content
from textual.widgets import Label, Static

from corpusal.corpus.records import Batch
from corpusal.ledger.picks import Neighbour, Rank
from corpusal.text.display import counted, money, significant

from ..highlighting import NEW, with_ngrams
from ..tasks import call, read_worker
from ..text import MUTED, SUCCESS, join_with_dots, lines, plain, state
from .bars import share_bar
from .grid import Record
from .panel import Panel

if TYPE_CHECKING:
    from corpusal.project import Project

Found = TypeVar("Found")

_PARTS = ("Source", "Target", "Model", "New", "Ranks", "Nearest")
_DEBOUNCE_SECONDS = 0.2  # that the cursor stays on a row before the database is asked about it


def marked_source(pick: Record, most: int | None = None) -> Content:
    """The pick's source with its new n-grams highlighted: all, or the `most` commonest."""
    ngrams = [new["ngram"] for new in pick["new_ngrams"] or ()]
    return with_ngrams(pick["source"] or "", ngrams[:most])


class PickDetail(VerticalScroll):
    BINDINGS = Panel.BINDINGS

    def __init__(self) -> None:
        super().__init__(id="detail", classes="box")
        self._pick: Record | None = None
        self._one_query = threading.Lock()

    def compose(self) -> ComposeResult:
        for part in _PARTS:
            with HorizontalGroup(id=part.lower(), classes="part"):
                yield Label(part)
                yield Static(classes="text")

    def clear(self) -> None:
        self._pick, self.border_title = None, ""
        self._add(dict.fromkeys(_PARTS))

    def explain(self, project: Project, batch: Batch, pick: Record) -> None:
        if pick == self._pick:
            return
        self._pick = pick
        self.border_title = plain(f"Pick {pick['rank']:,} · sentence {pick['sentence_id']}")
        self.scroll_home(animate=False)
        self._add(dict.fromkeys(_PARTS) | _stored_parts(pick, project.settings.currency))
        self._look_up(project, batch, pick)

    def add_draft(self, sentence: int, draft: str) -> None:
        if self._pick and self._pick["sentence_id"] == sentence:
            self._add({"Model": plain(draft)})

    @read_worker
    async def _look_up(self, project: Project, batch: Batch, pick: Record) -> None:
        await asyncio.sleep(_DEBOUNCE_SECONDS)

        def ask(method: Callable[..., Found]) -> Found | None:
            # A query cannot be called off, so on a large corpus they would pile up.
            with self._one_query:
                if self._pick is not pick:
                    return None
                return method(batch.batch, pick["sentence_id"], experiment=batch.experiment)

        if ranks := await call(ask, project.ranks):
            self._add({"Ranks": _ranks(ranks, batch)})
        if not pick.get("nearest") and (neighbour := await call(ask, project.nearest_labeled)):
            self._add({"Nearest": _neighbour(neighbour)})

    def _add(self, parts: Mapping[str, Content | None]) -> None:
        for name, content in parts.items():
            part = self.get_child_by_id(name.lower())
            part.display = content is not None
            if content is not None:
                part.query_one(".text", Static).update(content)


def _stored_parts(pick: Record, currency: str) -> dict[str, Content]:
    """The parts of the panel that need no further query."""
    copies = pick.get("copies") or 1
    facts = join_with_dots(
        state(pick["state"]),
        f"score {significant(pick['score'])}",
        counted(pick["words"], "word"),
        money(pick["cost"], currency),
        f"{pick['match']}% match" if pick["match"] else None,
        f"{copies:,} copies" if copies > 1 else None,
        pick["vendor"],
        pick["origin"],
        "off aim" if pick["on_aim"] is False else None,
    )
    parts = {"Source": lines(marked_source(pick), facts.stylize_before(MUTED))}
    if pick["target"]:
        parts["Target"] = plain(pick["target"], SUCCESS)
    if pick.get("hypothesis"):
        parts["Model"] = plain(pick["hypothesis"])
    if pick["new_ngrams"]:
        parts["New"] = join_with_dots(
            *(
                plain(n["ngram"].replace(" ", "\u00a0"), NEW)
                + plain(f"\u00a0×{n['pool']:,}", MUTED)
                for n in pick["new_ngrams"]
            )
        )
    if pick.get("nearest"):
        cosine = plain(f"  labeled, cosine\u00a0{pick['nearest_cosine']:.2f}", MUTED)
        parts["Nearest"] = plain(pick["nearest"]) + cosine
    return parts


def _neighbour(neighbour: Neighbour) -> Content:
    shared = plain(f"  labeled, shares\u00a0{neighbour.overlap:.0%}", MUTED)
    target = plain(neighbour.target, MUTED) if neighbour.target else None
    return lines(plain(neighbour.source) + shared, target)


def _ranks(ranks: list[Rank], batch: Batch) -> Content:
    name_width = max(len(rank.strategy) for rank in ranks)
    digits = max(len(f"{rank.rank:,}") for rank in ranks)
    rows = [
        Content.assemble(
            plain(f"{rank.strategy:<{name_width}} "),
            share_bar(1 - (rank.rank - 1) / rank.scored, 10),
            plain(f" {rank.rank:>{digits},}"),
            plain(f" of {rank.scored:,}", MUTED),
            plain(f" at batch {rank.iteration + 1}" * (rank.iteration != batch.iteration), MUTED),
        )
        for rank in ranks
    ]
    if len(ranks) == 1 and batch.experiment == "live":
        rows.append(plain("Score with others first to compare.", MUTED))
    return lines(*rows)
