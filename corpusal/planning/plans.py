"""`corpusal plan`: what each further part of a budget would bring. Nothing is bought."""

from collections.abc import Iterator, Sequence
from dataclasses import astuple, dataclass, replace
from decimal import Decimal
from itertools import accumulate, pairwise

import numpy as np
from numpy.typing import NDArray

from corpusal.corpus.screening import keep_screened
from corpusal.errors import CancelledError, CorpusalError, UsageError
from corpusal.ledger.buying import check_picks
from corpusal.ledger.orders import budget_left, committed_in_all
from corpusal.ledger.pricing import band_shares, priced_picks
from corpusal.ledger.purchases import Purchase, agree_purchase
from corpusal.ledger.question import open_question
from corpusal.ledger.tariffs import vendor_prices
from corpusal.metrics import METRIC_LABELS, label_of
from corpusal.options import PlanOptions, PurchaseOptions
from corpusal.planning.advice import FEWEST_MODELS, Trend, find_trend, remember_plan, suggest
from corpusal.planning.records import Plan, PlanPoint, Suggestion
from corpusal.runtime import progress
from corpusal.selection import Context
from corpusal.selection.trial import Trial
from corpusal.settings import Settings
from corpusal.store import Connection, Database, find_experiment, redo_if_stale
from corpusal.text.display import counted, money, percent

_STRATEGY = "coverage"
_PARTS = 10
_RANDOM_DRAWS = 5
_LEAST_BEND = 0.12  # of the whole gain: how far a curve must rise above its chord to flatten
_BATCHES = 4  # suggested ones, that a plan with no budget looks ahead
_LEAST_GAIN = 2.0  # points of coverage that are worth a purchase
_FEW_LINES = 200  # held out


@dataclass(frozen=True)
class _Bought:
    """Sentences in the order of buying. Each array starts before the first of them."""

    words: NDArray[np.int64]
    on_aim: NDArray[np.float64] | None  # words, as estimated
    coverage: NDArray[np.float64]

    @classmethod
    def of(cls, trial: Trial, positions: NDArray[np.int64]) -> "_Bought":
        candidates = trial.scoring.candidates
        words, chances = candidates.words[positions], candidates.aim_chances()
        on_aim = None if chances is None else np.append(0, (words * chances[positions]).cumsum())
        return cls(np.append(0, words.cumsum()), on_aim, trial.coverage(positions))

    def within(self, words: float) -> int:
        """How many of the sentences so many words buy."""
        return int(self.words.searchsorted(words, "right")) - 1

    def share_on_aim(self, first: int, last: int) -> float | None:
        if self.on_aim is None or first == last:
            return None
        return float(
            (self.on_aim[last] - self.on_aim[first]) / (self.words[last] - self.words[first])
        )


def plan(database: Database, options: PlanOptions) -> Plan:
    if options.words is not None and options.money is not None:
        raise UsageError("Give one budget: --words N or --money X.")
    return redo_if_stale(lambda: _plan(database, options))


def conclusion(database: Database) -> str:
    """That of `plan` with no options, or why there is none. The suggested batch stays as it is."""
    settings = database.settings
    with database.reading() as db:
        committed, question = committed_in_all(db), open_question(db, database)
    if settings.budget is not None and committed + (settings.rate or 0) > settings.budget:
        return "Buy no more: the budget is spent."
    if question:
        return f"Say what you want translated, with `corpusal aim`: {question}."
    try:
        with progress.without_notes():
            return redo_if_stale(lambda: _plan(database, PlanOptions(), remember=False)).conclusion
    except CancelledError:
        raise
    except CorpusalError as error:
        return f"There is no plan. {error}"


def _plan(database: Database, options: PlanOptions, *, remember: bool = True) -> Plan:
    settings, metric = database.settings, (options.metric or database.settings.metric).lower()
    keep_screened(database)
    with database.reading() as db:
        _check_metric(db, settings, metric)
        live, trend = find_experiment(db), find_trend(db, metric)
        committed = committed_in_all(db)
        query = "SELECT coalesce(sum(words), 0)::BIGINT FROM private.sentence WHERE state = 'pool'"
        pool_words = db.value(query)
        is_unsaid = options.words is None and options.money is None
        if is_unsaid:
            first = suggest(db, database, pool_words, committed)
            options = _with_budget(options, settings, committed, first)
    given = {key: value for key, value in vars(options).items() if key != "metric"}
    purchase = agree_purchase(database, PurchaseOptions(_STRATEGY, **given))
    with progress.task("Planning"):
        trial = Trial.of(Context(database, live, purchase.request))
        curve = _curve(trial, purchase, trend)
    flattens_at = _flattening(curve)
    with database.reading() as db:
        live.check_unmoved(db)
        if remember and options.where is None and options.like is None and options.aim:
            end = _last_on_aim(curve) or (curve[-1] if _stops_short(curve, purchase) else curve[0])
            remember_plan(db, database, purchase.budget.amount, flattens_at or 0, end.words)
        suggestion = suggest(db, database, pool_words, committed)
    suggestion = _within_plan(suggestion, curve, flattens_at, purchase)
    aim = purchase.request.aimed_at
    left = None if settings.budget is None else budget_left(settings.budget, committed)
    conclusion = _conclude(curve, flattens_at, suggestion, settings.currency)
    if is_unsaid and settings.budget is None and not suggestion.stop:
        conclusion += (
            f" No budget is set, so the plan is for {_size(curve[-1], settings.currency)}."
        )
    return Plan(
        curve=tuple(curve),
        aim="the pool as it is" if aim is None else aim.description,
        held_out=trial.held_out,
        currency=settings.currency,
        flattens_at=flattens_at,
        metric=None if curve[0].forecast is None else metric,
        suggestion=suggestion,
        findings=tuple(_findings(curve, flattens_at, purchase, left, settings.currency)),
        limits=tuple(_limits(trial, trend, metric, settings, purchase)),
        conclusion=conclusion,
    )


def _check_metric(db: Connection, settings: Settings, metric: str) -> None:
    stored = (name for (name,) in db.rows("SELECT DISTINCT metric FROM private.quality ORDER BY 1"))
    own = map(str.lower, settings.table("metrics"))
    known = list(dict.fromkeys([*METRIC_LABELS, *own, *stored, settings.metric]))
    if metric not in known:
        raise UsageError(f"There is no metric {metric!r}. Choose from {', '.join(known)}.")


def _with_budget(
    options: PlanOptions, settings: Settings, committed: Decimal, first: Suggestion
) -> PlanOptions:
    """What is left of the overall budget, or else a few batches."""
    rate = vendor_prices(settings, options.vendor, options.rate)[1].rate
    if settings.budget is not None and rate and settings.budget - committed >= 100 * rate:
        return replace(options, money=settings.budget - committed)
    return replace(options, words=_BATCHES * max(first.words, 100))


def _curve(trial: Trial, purchase: Purchase, trend: Trend | None) -> list[PlanPoint]:
    scoring, prices = trial.scoring, purchase.prices
    picks = priced_picks(scoring, purchase) if prices.bands else scoring.pick(purchase.budget)
    check_picks(scoring, picks, purchase.budget)
    shares = band_shares(scoring, picks, prices) if prices.bands else [Decimal(1)] * picks.num_rows
    billed = [Decimal(0), *accumulate(map(Decimal.__mul__, shares, picks["words"].to_pylist()))]
    ours = _Bought.of(trial, scoring.candidates.ids.searchsorted(picks["sentence_id"].to_numpy()))
    total = int(ours.words[-1])
    draws = [_random_purchase(trial, total, seed) for seed in range(_RANDOM_DRAWS)]

    points, before = [], 0
    for count in sorted({ours.within(total * part / _PARTS) for part in range(_PARTS + 1)}):
        words, cost = int(ours.words[count]), None
        if prices.rate is not None:
            cost = max(billed[count] * prices.rate, prices.minimum or Decimal(0)) * bool(count)
        spans = [(draw, draw.within(ours.words[before]), draw.within(words)) for draw in draws]
        by_chance = [s for draw, *span in spans if (s := draw.share_on_aim(*span)) is not None]
        forecast: tuple[float, ...] = ()
        if trend is not None and trend.words + words <= trend.reach:
            forecast = astuple(trend.curve.score(trend.words + words))
        points.append(
            PlanPoint(
                words,
                count,
                cost,
                ours.share_on_aim(before, count),
                float(ours.coverage[count]),
                float(np.mean(by_chance)) if by_chance else None,
                float(np.mean([draw.coverage[last] for draw, _, last in spans])),
                *forecast,
            )
        )
        before = count
    return points


def _random_purchase(trial: Trial, words: int, seed: int) -> _Bought:
    candidates = trial.scoring.candidates
    rows = np.flatnonzero(~candidates.near_copy)
    rows = np.random.default_rng(seed).choice(rows, min(words, len(rows)), replace=False)
    return _Bought.of(trial, rows[candidates.words[rows].cumsum() <= words])


def _flattening(curve: Sequence[PlanPoint]) -> int | None:
    """The point that stands highest above the line from the first part's end to the last's.

    The first part is left aside: it buys the commonest words, and would dwarf any later bend.
    """
    first, last = curve[1], curve[-1]
    if last.coverage == first.coverage:
        return first.words if curve[0].coverage < first.coverage and first is not last else None

    def bend(point: PlanPoint) -> float:
        gained = (point.coverage - first.coverage) / (last.coverage - first.coverage)
        return gained - (point.words - first.words) / (last.words - first.words)

    knee = max(curve[1:], key=bend)
    return knee.words if bend(knee) >= _LEAST_BEND else None


def _last_on_aim(curve: Sequence[PlanPoint]) -> PlanPoint | None:
    """The point after which most of what is bought is off aim, if there is one."""
    least = (curve[1].on_aim or 0) / 2  # the estimate errs low, so it is set against its start
    ends = (a for a, b in pairwise(curve) if b.on_aim is not None and b.on_aim < least)
    return next(ends, None)


def _stops_short(curve: Sequence[PlanPoint], purchase: Purchase) -> bool:
    return curve[-1].words < 0.9 * purchase.budget.amount - 50


def _size(point: PlanPoint, currency: str) -> str:
    cost = "" if point.cost is None else f" ({money(point.cost, currency)})"
    return counted(point.words, "word") + cost


def _end(curve: Sequence[PlanPoint], knee: int | None) -> PlanPoint:
    """Where returns flatten or the text on aim runs out, unless too little is gained by then."""
    last = curve[-1]
    end = min(knee or last.words, (_last_on_aim(curve) or last).words)
    point = next(point for point in curve if point.words == end)
    return last if point.coverage - curve[0].coverage < _LEAST_GAIN else point


def _within_plan(
    suggestion: Suggestion, curve: Sequence[PlanPoint], knee: int | None, purchase: Purchase
) -> Suggestion:
    """No more than `_conclude` says to buy."""
    end, reason = _end(curve, knee), "the part of this plan that is worth buying first"
    if end.coverage - curve[0].coverage < _LEAST_GAIN and curve[0].forecast is None:
        end, reason = curve[1], "a small part of this plan, to see what it brings"
    most = purchase.budget.amount if end is curve[-1] else end.words
    fits = suggestion.stop or suggestion.words <= most
    return suggestion if fits else Suggestion(end.words, reason)


def _conclude(
    curve: Sequence[PlanPoint], knee: int | None, suggestion: Suggestion, currency: str
) -> str:
    """How much of the budget to spend. Measured quality outranks coverage."""
    if suggestion.stop:
        return str(suggestion)
    first, point, last = curve[0], _end(curve, knee), curve[-1]
    rise = f"coverage from {first.coverage:.1f}% to {point.coverage:.1f}%"
    if point.coverage - first.coverage < _LEAST_GAIN:
        if first.forecast is not None:
            return f"Go by the forecast, as coverage hardly moves. {suggestion}"
        return (
            f"Do not commit this budget yet: {_size(last, currency)} would only take {rise}."
            " Aim at text that your labeled text lacks, or buy a small batch and evaluate it first."
        )
    if point is last:
        return f"Buy all {_size(last, currency)}, a batch at a time: they take {rise}."
    rest = counted(last.words - point.words, "word")
    if last.cost is not None and point.cost is not None:
        rest = money(last.cost - point.cost, currency)
    return (
        f"Buy {_size(point, currency)}, which take {rise}. Keep the other {rest} until you have"
        f" evaluated those: it would add {last.coverage - point.coverage:.1f} points."
    )


def _findings(
    curve: Sequence[PlanPoint],
    knee: int | None,
    purchase: Purchase,
    left: Decimal | None,
    currency: str,
) -> Iterator[str]:
    first, last = curve[0], curve[-1]

    def size(point: PlanPoint) -> str:
        return _size(point, currency)

    def rate(start: PlanPoint, end: PlanPoint) -> str:
        points = 1000 * (end.coverage - start.coverage) / (end.words - start.words)
        return f"{float(f'{points:.2g}'):,g}"

    if last.coverage == first.coverage:
        yield "Coverage does not rise at all: what can be bought adds nothing to the held-out text."
    elif knee is None:
        yield f"Each 1,000 words add {rate(first, last)} points of coverage, on average."
    else:
        point = next(point for point in curve if point.words == knee)
        share = (point.coverage - first.coverage) / (last.coverage - first.coverage)
        yield (
            f"Returns flatten at {size(point)}, which bring {percent(share)} of the gain in"
            f" coverage for {percent(knee / last.words)} of the words. Each 1,000 words add"
            f" {rate(first, point)} points before it, and {rate(point, last)} after."
        )
    if _stops_short(curve, purchase):
        yield f"The pool has only {size(last)} that the batch could take."
    if on_aim := _last_on_aim(curve):
        yield f"The text on aim runs out: after {size(on_aim)}, most of what is bought is off it."
    if left is not None and last.cost is not None and last.cost > left:
        yield f"Only {money(left, currency)} is left of the overall budget."


def _limits(
    trial: Trial, trend: Trend | None, metric: str, settings: Settings, purchase: Purchase
) -> Iterator[str]:
    whence = "drawn from the pool" if trial.is_from_pool else "of the aim's sample"
    apart = " that the plan neither seeks nor buys" * trial.is_unseen
    rough = " So few give a rough figure." * (trial.held_out < _FEW_LINES)
    yield (
        "Coverage is the share of 1- to 3-grams that the labeled text would hold, in"
        f" {counted(trial.held_out, 'line')} {whence}{apart}.{rough}"
        " It is not quality: a pretrained model knows much of the rest, and one example may not"
        " teach a phrase."
    )
    yield "Returns always fall as you buy. Where they flatten is judged against this budget."
    if trend is None:
        yield (
            f"There is no forecast of {label_of(metric)} until {FEWEST_MODELS} models of"
            " one system, with different amounts of bought text, have been evaluated."
        )
    else:
        yield (
            f"The forecast carries on the trend of {trend.models} models on {trend.test_set}, up to"
            f" {trend.reach:,} words bought in all. It takes later words to be chosen and"
            " translated as the earlier ones were, and cannot know what a point is worth to you."
            " On simulated curves it was too hopeful, more so further ahead."
        )
    if trend is not None and trend.unmeasured:
        yield f"It starts after {trend.unmeasured:,} words that are bought, but not yet measured."
    if trend is not None and metric != settings.metric:
        yield f"The suggested batch goes by {label_of(settings.metric)}, the project's `metric`."
    if purchase.request.aimed_at is not None:
        yield "The share on aim is a cautious estimate. Read a batch before you pay for it."
    if settings.strategy != _STRATEGY:
        yield f"The plan is of the strategy {_STRATEGY}, while `select` uses {settings.strategy}."
