"""How many words to buy next, and why. `status`, `plan` and the TUI all ask here."""

from __future__ import annotations

import json
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING

from corpusal.ledger.orders import budget_left
from corpusal.metrics import label_of, lower_is_better, places_for
from corpusal.planning.records import Suggestion
from corpusal.runtime.files import replacing
from corpusal.store import Connection, Database, find_experiment, read_sql
from corpusal.store.aims import describe_aim
from corpusal.text.display import counted

if TYPE_CHECKING:
    from corpusal.metrics.forecast import LearningCurve

FEWEST_MODELS = 3  # for a forecast
_REACH = 4  # times the words of the last model
_MOST_WORDS, _FEWEST_WORDS = 50_000, 100  # of a batch that nothing has been measured for
_BUDGET_PARTS, _POOL_PARTS = 5, 10


@dataclass(frozen=True)
class Trend:
    """One metric of one system on one test set, against the words bought."""

    metric: str
    test_set: str
    lower_is_better: bool
    models: int
    last_score: float
    last_step: int  # words between the last two models
    words: int  # bought for training by now, or ordered
    unmeasured: int  # of those, the words that the last model did not have
    curve: LearningCurve

    @property
    def reach(self) -> int:
        """The most words that there is a forecast for. Further out it would be a guess."""
        return _REACH * (self.words - self.unmeasured)

    def doubt(self, more: int) -> str | None:
        """Why so many more words would bring no gain that can be told from nothing, if so."""
        gain, sign = self.curve.gain(self.words, self.words + more), (-1) ** self.lower_is_better
        worst, best = sorted((sign * gain.low, sign * gain.high))
        if best < 0:
            return "which is for the worse"
        if worst <= 0:
            return "which cannot be told from nothing"
        if abs(gain.value) <= self.curve.resolution:
            least = self._shown(self.curve.resolution)
            return f"and a test set of this size cannot tell under {least} from nothing"
        return None

    def describe(self, more: int) -> str:
        gain = self.curve.gain(self.words, self.words + more)
        value, low, high = (self._shown(each, "+") for each in vars(gain).values())
        after = f", after {self.unmeasured:,} not yet measured," * bool(self.unmeasured)
        return (
            f"{counted(more, 'more word')}{after} should change {label_of(self.metric)} on"
            f" {self.test_set} by {value} ({low} to {high})"
        )

    def _shown(self, change: float, sign: str = "") -> str:
        return f"{change:{sign}z.{places_for(self.metric, self.last_score, 1)}f}"


def find_trend(db: Connection, metric: str) -> Trend | None:
    """Of the system that was measured last, if it has enough models of different sizes."""
    query = "SELECT count(*) FROM private.quality WHERE metric = $metric"
    if db.value(query, metric=metric) < FEWEST_MODELS:  # as in most projects, at no cost
        return None
    points = db.rows(read_sql("ledger/trend"), metric=metric)
    if len(points) < FEWEST_MODELS:
        return None
    import numpy as np

    from corpusal.metrics.forecast import LearningCurve

    test_sets, signatures, words, scores, draws = zip(*points, strict=True)
    query = """
        SELECT coalesce(sum(l.words), 0)::BIGINT
        FROM private.ledger l JOIN private.batch b ON b.experiment_id = 0 AND b.number = l.batch
        WHERE l.experiment_id = 0 AND l.bought AND b.test_set IS NULL
    """
    bought = max(db.value(query), words[-1])
    return Trend(
        metric,
        test_sets[0],
        lower_is_better(metric, signatures[-1]),
        len(points),
        scores[-1],
        words[-1] - words[-2],
        bought,
        bought - words[-1],
        LearningCurve(np.array(words, np.float64), np.array(scores), np.array(draws)),
    )


def suggest(db: Connection, database: Database, pool_words: int, committed: Decimal) -> Suggestion:
    settings = database.settings
    planned, flat_from, on_aim = _last_plan(db, database)
    limits = [(pool_words, "all that is left of the pool")]
    if on_aim:
        limits.append((on_aim, "about all the text on aim that the last plan found"))
    sizes = [
        (_MOST_WORDS, "enough to measure what it brings before you buy more"),
        (
            max(pool_words // _POOL_PARTS, _FEWEST_WORDS),
            "a tenth of the pool, to see what it brings",
        ),
    ]
    if settings.budget is not None and settings.rate:
        left = budget_left(settings.budget, committed)
        limits.append((int(left // settings.rate), "all that is left of the budget"))
        part = max(int(settings.budget / _BUDGET_PARTS // settings.rate), _FEWEST_WORDS)
        sizes.append((part, "a fifth of the budget, to see what it brings before you spend more"))
    words, reason = min(sizes)
    if 0 < flat_from < words <= planned // 2:  # a small plan bends early, whatever the text
        words, reason = flat_from, "where returns flatten in the last plan"
    most, why = min(limits)
    if most and (trend := find_trend(db, settings.metric)):
        # A sliver that came back late must not make the next batch a sliver.
        step = _rounded(max(trend.last_step, trend.words // (trend.models - 1)))
        doubt = trend.doubt(step)
        if doubt and trend.doubt(max(min(2 * step, most), step)):
            return Suggestion(min(step, most), f"{trend.describe(step)}, {doubt}", True)
        words = 2 * step if doubt else step
        reason = trend.describe(_rounded(words))
    return Suggestion(most, why) if most < words else Suggestion(_rounded(words), reason)


def remember_plan(
    db: Connection, database: Database, words: int, flat_from: int, on_aim: int
) -> None:
    """Where returns flatten, and where the text on aim ends; each is 0 if not within `words`."""
    with suppress(OSError):  # advice is not worth failing for
        _plan_file(database).parent.mkdir(exist_ok=True)
        with replacing(_plan_file(database)) as draft:
            draft.write_text(json.dumps([_state(db), words, flat_from, on_aim]), encoding="utf-8")


def _last_plan(db: Connection, database: Database) -> tuple[int, int, int]:
    """What `remember_plan` was told; zeros if the project has changed since."""
    with suppress(OSError, ValueError, TypeError):
        state, words, flat_from, on_aim = json.loads(_plan_file(database).read_bytes())
        if state == _state(db):
            return int(words), int(flat_from), int(on_aim)
    return 0, 0, 0


def _plan_file(database: Database) -> Path:
    return database.folder / "cache" / f"{database.own('plan')}.json"


def _state(db: Connection) -> list[object]:
    aim = db.value("SELECT aim_id FROM private.project")
    return [find_experiment(db).revision, aim, describe_aim(db).kind]


def _rounded(words: int) -> int:
    """Down, to two figures."""
    unit: int = 10 ** max(len(str(words)) - 2, 0)
    return words // unit * unit
