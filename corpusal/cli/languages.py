"""How several target languages are shown side by side."""

import textwrap
from collections.abc import Sequence

from corpusal.cli.output import say, say_table
from corpusal.metrics import label_of, places_for
from corpusal.planning.records import Language, LanguageShare, Split
from corpusal.settings import Settings
from corpusal.text.display import counted, money, percent

_WIDTH = 100


def say_languages(languages: Sequence[Language], settings: Settings) -> None:
    def score(value: float | None) -> str | None:
        return None if value is None else f"{value:.{places_for(settings.metric, value, 1)}f}"

    _say_columns(
        [each.target for each in languages],
        {
            "labeled": [f"{each.labeled.sentences:,}" for each in languages],
            "pending": [f"{each.pending.sentences:,}" for each in languages],
            "pool": [f"{each.pool.sentences:,}" for each in languages],
            "rate": [each.rate for each in languages],
            "weight": [each.weight for each in languages],
            "spent or ordered": [money(each.cost) or None for each in languages],
            "held rows": [each.held or None for each in languages],
            label_of(settings.metric): [score(each.score) for each in languages],
        },
    )
    if costs := [each.cost for each in languages if each.cost is not None]:
        budget = money(settings.budget, settings.currency)
        of = f", of a budget of {budget}" if budget else ""
        say("", f"In all {money(sum(costs[1:], costs[0]), settings.currency)}{of}.")
    for each in languages:
        say(
            *(f"{each.target}: order {o.reference} is OVERDUE since {o.due}." for o in each.overdue)
        )
    steps = {each.target: each.next_step for each in languages}
    if all(step.action == "select" for step in steps.values()):
        say("Next: split a budget between the languages: corpusal plan --words N")
    elif len(set(map(str, steps.values()))) == 1:
        say(f"Next: {languages[0].next_step}")
    else:
        say(*(f"Next in {target}: {step}" for target, step in steps.items()))


def say_split(split: Split) -> None:
    shares = split.shares
    sizes = [float(share.words if share.cost is None else share.cost) for share in shares]
    _say_columns(
        [share.target for share in shares],
        {
            "rate": [share.rate for share in shares],
            "weight": [share.weight for share in shares],
            "gain for the money": [None if s.gain is None else f"{s.gain:.2f}" for s in shares],
            "batch": [share.batch and share.batch.batch for share in shares],
            "sentences": [f"{share.sentences:,}" for share in shares],
            "words": [f"{share.words:,}" for share in shares],
            f"cost {split.currency}".strip(): [money(share.cost) or None for share in shares],
            "share": [percent(size / (sum(sizes) or 1)) for size in sizes],
            "coverage": [s.coverage and "{:.1f}% → {:.1f}%".format(*s.coverage) for s in shares],
        },
    )
    say("", textwrap.fill(split.reason, _WIDTH))
    say(*(f"{s.target} gets nothing: {s.why_none}." for s in shares if s.why_none))
    if split.caveat:
        say(textwrap.fill(split.caveat, _WIDTH), "", "With a part of the budget:")
        say(*(f"  {_describe_step(step, split.currency)}" for step in split.steps[:-1]))


def _describe_step(shares: Sequence[LanguageShare], currency: str) -> str:
    return "; ".join(
        f"{share.target} {money(share.cost, currency) or counted(share.words, 'word')}"
        + (f" (coverage {share.coverage[1]:.1f}%)" if share.coverage else "")
        for share in shares
        if share.words
    )


def _say_columns(targets: Sequence[str], columns: dict[str, Sequence[object]]) -> None:
    shown = {name: cells for name, cells in columns.items() if set(cells) != {None}}
    say_table(["", *shown], zip(targets, *shown.values(), strict=True), right=list(shown))
