"""The API for scoring the pool and choosing from it."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any

from corpusal.corpus.records import Batch, Scored, StrategyInfo
from corpusal.errors import UsageError
from corpusal.project.base import AnyPath, ProjectBase, layout_or_default
from corpusal.settings import Amount

if TYPE_CHECKING:
    from corpusal.formats import Layout
    from corpusal.runtime.executor import Executor
    from corpusal.selection.request import Request


class SelectionActions(ProjectBase):
    def strategies(self) -> list[StrategyInfo]:
        """Every strategy, with what it lacks to run on this project now."""
        from corpusal.ledger.scoring import describe_strategies

        return describe_strategies(self._database)

    def score(
        self,
        strategy: str | None = None,
        *,
        options: Mapping[str, Any] | None = None,
        seed: int = 0,
        where: str | None = None,
        like: AnyPath | None = None,
        shortlist: int | None = None,
        shortlist_by: str = "coverage",
        cluster: str | None = None,
    ) -> Scored:
        """Score the pool and store the scores. The arguments are those of `select`."""
        from corpusal.ledger.scoring import score

        request = self._request(strategy, options, seed, where, like, shortlist, shortlist_by)
        with _cluster(cluster) as executor:
            return score(self._database, request, executor)

    def import_scores(
        self, strategy: str, path: AnyPath, *, layout: Layout | None = None
    ) -> Scored:
        """Store a table of `id` and `score` under a name that `select` then takes as a strategy."""
        from corpusal.ledger.scoring import import_scores

        table = Path(path).expanduser()
        return import_scores(self._database, strategy, table, layout_or_default(layout))

    def select(
        self,
        strategy: str | None = None,
        *,
        words: int | None = None,
        sentences: int | None = None,
        money: Amount | None = None,
        options: Mapping[str, Any] | None = None,
        seed: int = 0,
        where: str | None = None,
        like: AnyPath | None = None,
        shortlist: int | None = None,
        shortlist_by: str = "coverage",
        near_copies: bool = False,
        purpose: str = "training",
        name: str | None = None,
        vendor: str | None = None,
        rate: Amount | None = None,
        cluster: str | None = None,
    ) -> Batch:
        """Open a batch within one budget: `words`, `sentences` or `money`.

        `options` override the strategy's settings. `where` is an SQL condition on `sentences`.
        `like` is a file with a sample of the text to serve. `shortlist` applies the strategy to
        only that many sentences, chosen by `shortlist_by`. `purpose="test"` buys a random test set,
        called `name`, that is never trained on.
        """
        from corpusal.ledger.buying import open_batch
        from corpusal.ledger.terms import agree_terms

        if purpose not in ("training", "test"):
            raise UsageError(f"A batch is for training or for test, not for {purpose!r}.")
        for_test = purpose == "test"
        if for_test and (strategy not in (None, "random") or like or shortlist):
            raise UsageError("A test set is drawn at random: a strategy would bias it.")
        if name is not None and not for_test:
            raise UsageError("--name is the name of a test set; it goes with --for test.")
        strategy = "random" if for_test else strategy
        request = self._request(
            strategy, options, seed, where, like, shortlist, shortlist_by, near_copies
        )
        amounts = {"words": words, "sentences": sentences}
        terms = agree_terms(
            self.settings, request, **amounts, money=money, vendor=vendor, rate=rate
        )
        with _cluster(cluster) as executor:
            return open_batch(
                self._database, terms, for_test=for_test, test_set=name, executor=executor
            )

    def _request(
        self,
        strategy: str | None,
        options: Mapping[str, Any] | None,
        seed: int,
        where: str | None,
        like: AnyPath | None,
        shortlist: int | None,
        shortlist_by: str,
        near_copies: bool = False,
    ) -> Request:
        from corpusal.selection.request import Request

        sample: tuple[str, ...] = ()
        if like is not None:
            from corpusal.selection.sample import read_sample

            sample = read_sample(Path(like).expanduser(), self.settings)
        name = strategy or self.settings.strategy
        return Request(
            name, dict(options or {}), seed, where, sample, shortlist, shortlist_by, near_copies
        )


def _cluster(address: str | None) -> AbstractContextManager[Executor | None]:
    if address is None:
        return nullcontext()
    from corpusal.runtime.executors import open_executor

    return open_executor(address)
