"""One budget for several target languages.

A pick changes the gains of its own language only. So the greedy over pairs of a sentence and a
language, by weight × gain / price, is each language's own sequence of picks, merged in that order.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property
from itertools import accumulate

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from corpusal.corpus.holdout import free_set_name
from corpusal.corpus.screening import keep_screened
from corpusal.errors import BudgetError, EmptyPoolError, UsageError
from corpusal.ledger.buying import check_budget, check_picks, store_batch
from corpusal.ledger.orders import budget_left, committed_in_all
from corpusal.ledger.pricing import band_shares, priced_picks
from corpusal.ledger.purchases import Purchase, agree_purchase
from corpusal.ledger.records import Batch
from corpusal.options import PlanOptions, PurchaseOptions, SelectAllOptions
from corpusal.planning.records import LanguageShare, Split
from corpusal.runtime import progress
from corpusal.selection import Budget, Context
from corpusal.selection.choosing import Scoring, score_pool
from corpusal.selection.trial import Trial
from corpusal.settings import SETTINGS_FILE
from corpusal.store import Database, find_experiment, redo_if_stale
from corpusal.store.lost_files import require_lost_files
from corpusal.text.display import money

_STRATEGY = "coverage"  # whose gains are counted in source n-grams, and so compare
_FIRST_PART = 10  # a language's promise is judged by what a tenth of the budget would gain there
_STEPS = 4  # of a plan
_NOTHING = "the others gain more for the money"


@dataclass(frozen=True, eq=False)
class _Offer:
    """What all of the budget would buy in one language, best first."""

    database: Database
    purchase: Purchase
    scoring: Scoring
    picks: pa.Table
    shares: Sequence[Decimal]  # of the rate, that each pick is billed at

    @property
    def target(self) -> str:
        return self.database.settings.target

    @cached_property
    def words(self) -> NDArray[np.int64]:
        """Of the first 0, 1, 2 … picks, as are `amounts` and `sizes`."""
        return np.append(0, self.picks["words"].to_numpy().cumsum())

    @cached_property
    def amounts(self) -> list[Decimal]:
        billed = map(Decimal.__mul__, self.shares, self.picks["words"].to_pylist())
        return [
            (self.purchase.prices.rate or 0) * words for words in (Decimal(0), *accumulate(billed))
        ]

    @cached_property
    def sizes(self) -> Sequence[Decimal | int]:
        """In the budget's unit."""
        if self.purchase.money is not None:
            return self.amounts
        is_words = self.purchase.budget.unit == "words"
        return [*map(int, self.words)] if is_words else range(len(self.words))

    @cached_property
    def worth(self) -> NDArray[np.float64]:
        """Each pick's weighted gain for the money. It never rises, so the order is kept."""
        weight, rate = self.database.settings.weight, self.purchase.prices.rate
        gains = np.minimum.accumulate(self.picks["score"].to_numpy())
        return np.asarray(gains * float(weight / (rate or 1)))

    def gain(self, count: int) -> float:
        """Of the first picks in all, weighted."""
        rate = float(self.purchase.prices.rate or 1)
        return float(self.worth[:count] @ np.diff(self.words)[:count]) * rate

    def promise(self) -> float:
        first = max(int(self.words.searchsorted(self.words[-1] / _FIRST_PART)), 1)
        return float(np.average(self.worth[:first], weights=np.diff(self.words)[:first]))

    def cost(self, count: int) -> Decimal | None:
        prices = self.purchase.prices
        if prices.rate is None:
            return None
        return max(self.amounts[count], prices.minimum or Decimal(0)) * bool(count)


def select_all(database: Database, options: SelectAllOptions) -> Split:
    """Open a batch in each language that gets a share: all of them, or none."""
    for_test = options.purpose == "test"
    options = replace(options, strategy="random") if for_test else options
    same = options.same or for_test
    if not same and (options.strategy or database.settings.strategy) != _STRATEGY:
        raise UsageError(
            f"Only the gains of {_STRATEGY} compare between languages. For another strategy, name"
            " a language with --target, or buy the same sentences in all with --same."
        )

    def score(context: Context) -> Scoring:
        return score_pool(replace(context, cluster=options.cluster))

    def attempt() -> Split:
        agreed, reasons = _agree(database, options)
        with database.reading() as db:
            standing = {own.language: find_experiment(own) for own in db.languages()}
        if same:
            offers = _same_offers(agreed, score, in_all=for_test)
            counts = _same_counts(offers)
        else:
            offers = _offers(agreed, score, reasons)
            counts = _split(offers, _size(offers[0].purchase), reasons)
        if 0.9 * float(_size(offers[0].purchase)) > 50 + _spent(offers, counts):
            progress.note("The budget is not used up: the pool has no more that could be bought.")
        batches: dict[str, Batch] = {}
        with database.writing() as db:
            for own in db.languages():
                standing[own.language].check_unmoved(own)
            name = options.name
            if for_test and name is None:  # the same in all
                name = max(free_set_name(own, "test") or "" for own in db.languages())
            for offer, count in zip(offers, counts, strict=True):
                if count:
                    batches[offer.target] = store_batch(
                        db.in_language(offer.target),
                        offer.database.settings,
                        offer.scoring,
                        _purchase_of_share(offer, count),
                        offer.picks.slice(0, count),
                        for_test=for_test,
                        test_set=name,
                    )
        shares = [
            replace(share, batch=batch, cost=batch.cost) if batch else share
            for share in _shares(database, offers, counts, reasons, same=same)
            for batch in [batches.get(share.target)]
        ]
        reason = _explain_same(offers[0]) if same else _explain(shares)
        return Split(tuple(shares), reason, database.settings.currency)

    with progress.task("Choosing the batches"):
        return redo_if_stale(attempt)


def plan_all(database: Database, options: PlanOptions) -> Split:
    """How `select_all` would split the budget and each part of it, and what that would cover."""
    budget = database.settings.budget
    if options.words is None and options.money is None and budget is not None:
        with database.reading() as db:
            options = replace(options, money=budget_left(budget, committed_in_all(db)))
    if (options.words is None) == (options.money is None):
        raise UsageError("Give one budget to split: --words N or --money X.")
    given = {key: value for key, value in vars(options).items() if key != "metric"}
    trials: dict[str, Trial] = {}

    def score(context: Context) -> Scoring:
        trial = trials[context.database.settings.target] = Trial.of(context)
        return trial.scoring

    def attempt() -> Split:
        agreed, reasons = _agree(database, PurchaseOptions(_STRATEGY, **given), buys=False)
        offers, curves = _offers(agreed, score, reasons), {}
        for offer in offers:
            picked = offer.scoring.candidates.ids.searchsorted(
                offer.picks["sentence_id"].to_numpy()
            )
            curves[offer.target] = trials[offer.target].coverage(picked)
        steps = []
        for step in range(1, _STEPS + 1):
            own_reasons = dict(reasons)
            counts = _split(offers, _size(offers[0].purchase) * step / Decimal(_STEPS), own_reasons)
            covered = {
                offer.target: (float(curves[offer.target][0]), float(curves[offer.target][count]))
                for offer, count in zip(offers, counts, strict=True)
            }
            shares = _shares(database, offers, counts, own_reasons)
            steps.append(tuple(replace(s, coverage=covered.get(s.target)) for s in shares))
        return Split(steps[-1], _explain(steps[-1]), database.settings.currency, tuple(steps))

    with progress.task("Planning"):
        return redo_if_stale(attempt)


Agreed = list[tuple[Database, Purchase]]
Scorer = Callable[[Context], Scoring]


def _agree(
    database: Database, options: PurchaseOptions, *, buys: bool = True
) -> tuple[Agreed, dict[str, str]]:
    """Each language's purchase for the whole budget; and why the others can get none of it."""
    keep_screened(database)
    agreed, reasons = [], {}
    for own in database.languages():
        try:
            if own.settings.weight:
                agreed.append((own, agree_purchase(own, options)))
            else:
                reasons[own.settings.target] = "its weight is 0"
        except BudgetError as error:
            reasons[own.settings.target] = str(error).rstrip(".")
    if not agreed:
        raise BudgetError(f"Nothing can be bought. {_listed(reasons)}")
    if len({not purchase.prices.rate for _, purchase in agreed}) > 1:
        raise UsageError(
            f"Only some languages have a rate, so they do not compare. Give each one in"
            f" {SETTINGS_FILE}, as rate under [languages.{agreed[-1][0].settings.target}]."
        )
    with database.reading() as db:
        if buys:
            require_lost_files(db)
        if buys and options.money is not None:
            check_budget(db, agreed[0][0].settings, agreed[0][1])
    return agreed, reasons


def _offer(
    own: Database, purchase: Purchase, score: Scorer, earlier: Sequence[_Offer] = ()
) -> _Offer:
    corpus = earlier[0].scoring.candidates.context.focus.corpus if earlier else None
    with progress.task(f"Choosing for {own.settings.target}"), progress.without_notes():
        scoring = score(replace(Context.live(own, purchase.request), corpus=corpus))
        picks = priced_picks(scoring, purchase)
        check_picks(scoring, picks, purchase.budget)
    prices = purchase.prices
    shares = band_shares(scoring, picks, prices) if prices.bands else [Decimal(1)] * len(picks)
    return _Offer(own, purchase, scoring, picks, shares)


def _offers(agreed: Agreed, score: Scorer, reasons: dict[str, str]) -> list[_Offer]:
    offers: list[_Offer] = []
    for own, purchase in agreed:
        try:
            offers.append(_offer(own, purchase, score, offers))
        except (EmptyPoolError, BudgetError) as error:
            reasons[own.settings.target] = str(error).split(". ")[0].rstrip(".")
    if not offers:
        raise EmptyPoolError(f"Nothing can be bought. {_listed(reasons)}")
    return offers


def _size(purchase: Purchase) -> Decimal | int:
    return purchase.budget.amount if purchase.money is None else purchase.money


def _spent(offers: Sequence[_Offer], counts: Sequence[int]) -> float:
    return sum(float(offer.sizes[count]) for offer, count in zip(offers, counts, strict=True))


def _split(offers: Sequence[_Offer], size: Decimal | int, reasons: dict[str, str]) -> list[int]:
    """How many picks each gets. One that would stay under its vendor's minimum gets none."""
    rivals = [*offers]

    def gain_without(dropped: _Offer) -> float:
        rest = [offer for offer in rivals if offer is not dropped]
        return sum(map(_Offer.gain, rest, _merge(rest, size)))

    while True:
        counts = dict(zip(rivals, _merge(rivals, size), strict=True))
        short = [
            offer
            for offer, count in counts.items()
            if 0 < offer.amounts[count] < (offer.purchase.prices.minimum or 0)
        ]
        if not short or len(rivals) == 1:
            return [counts.get(offer, 0) for offer in offers]
        rivals.remove(last := max(short, key=gain_without))
        reasons[last.target] = (
            f"its share, {money(last.amounts[counts[last]])}, is under {last.purchase.vendor}'s"
            f" minimum of {money(last.purchase.prices.minimum)}"
        )


def _merge(offers: Sequence[_Offer], left: Decimal | int) -> list[int]:
    """A language stops at its first pick that does not fit. Equal picks are taken in turns."""
    owners = np.concatenate([np.full(len(offer.worth), at) for at, offer in enumerate(offers)])
    ranks = np.concatenate([np.arange(len(offer.worth)) for offer in offers])
    order = np.lexsort((ranks, -np.concatenate([offer.worth for offer in offers])))
    counts = [0] * len(offers)
    for at, rank in zip(owners[order].tolist(), ranks[order].tolist(), strict=True):
        size = offers[at].sizes[rank + 1] - offers[at].sizes[rank]
        if rank == counts[at] and size <= left:
            counts[at], left = rank + 1, left - size
    return counts


def _same_offers(agreed: Agreed, score: Scorer, *, in_all: bool) -> list[_Offer]:
    """The picks of the language with the least labeled text, first. Each other one has those
    that it lacks, at its full rate; with `in_all`, only those that all lack are left."""
    ordered = sorted(agreed, key=lambda each: _labeled(each[0]))
    lead = _offer(*ordered[0], score)
    query = "SELECT id FROM private.sentence WHERE state = 'pool' AND id IN (FROM picked)"
    ids, lacks = lead.picks.select(["sentence_id"]), []
    for own, _ in ordered:
        with own.reading() as db:
            lacking = db.arrow(query, picked=ids)["id"].to_numpy()
        lacks.append(np.isin(ids["sentence_id"].to_numpy(), lacking))
    picks = lead.picks.select([name for name in lead.picks.column_names if name != "memory_match"])
    return [
        _Offer(own, purchase, lead.scoring, own_picks, [Decimal(1)] * len(own_picks))
        for (own, purchase), lacking in zip(ordered, lacks, strict=True)
        for own_picks in [picks.filter(np.all(lacks, axis=0) if in_all else lacking)]
    ]


def _same_counts(offers: Sequence[_Offer]) -> list[int]:
    """Down to the last rank that the budget covers in all languages, minimums included."""
    ranks, purchase = [offer.picks["rank"].to_numpy() for offer in offers], offers[0].purchase
    for last in ranks[0][::-1]:
        counts = [int(own.searchsorted(last, "right")) for own in ranks]
        sizes = (
            offer.sizes[count] if purchase.money is None else offer.cost(count) or 0
            for offer, count in zip(offers, counts, strict=True)
        )
        if sum(sizes) <= _size(purchase):
            return counts
    raise BudgetError("The budget does not buy one sentence in all languages, at their minimums.")


def _purchase_of_share(offer: _Offer, count: int) -> Purchase:
    """The batch's own budget, within which it is refilled."""
    purchase = offer.purchase
    if purchase.money is None:
        return replace(purchase, budget=Budget(int(offer.sizes[count]), purchase.budget.unit))
    budget = Budget(int(offer.words[count]), "words")
    return replace(purchase, budget=budget, money=offer.cost(count))


def _labeled(database: Database) -> int:
    with database.reading() as db:
        return int(db.value("SELECT count(*) FROM private.sentence WHERE in_owned > 0"))


def _shares(
    database: Database,
    offers: Sequence[_Offer],
    counts: Sequence[int],
    reasons: dict[str, str],
    *,
    same: bool = False,
) -> Iterator[LanguageShare]:
    best = 0 if same else max(offer.promise() for offer in offers)
    found = {offer.target: (offer, count) for offer, count in zip(offers, counts, strict=True)}
    for own in database.languages():
        target, weight = own.settings.target, own.settings.weight
        if target not in found:
            yield LanguageShare(target, own.settings.rate, weight, why_none=reasons[target])
            continue
        offer, count = found[target]
        why_none = reasons.get(
            target, "it owns or has ordered those sentences" if same else _NOTHING
        )
        yield LanguageShare(
            target,
            offer.purchase.prices.rate,
            weight,
            count,
            int(offer.words[count]),
            offer.cost(count),
            offer.promise() / best if best else None,
            None if count else why_none,
        )


def _explain(shares: Sequence[LanguageShare]) -> str:
    rule = (
        "Each sentence went where it adds the most new, frequent n-grams for the money, times the"
        " language's weight."
    )
    rated = sorted((share for share in shares if share.gain), key=lambda share: share.gain or 0)
    if len(rated) < 2 or (times := (rated[-1].gain or 0) / (rated[0].gain or 1)) < 1.05:
        return rule
    return (
        f"{rule} The first words gain {times:,.1f} times as much in {rated[-1].target} as in"
        f" {rated[0].target}, and gains fall as a language's labeled text grows."
    )


def _explain_same(lead: _Offer) -> str:
    return (
        f"The sentences were chosen for {lead.target}, which has the least labeled text. Each"
        " language orders those that it lacks."
    )


def _listed(reasons: dict[str, str]) -> str:
    return " ".join(f"{target}: {reason}." for target, reason in reasons.items())
