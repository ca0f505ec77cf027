"""Bands, minimums and post-editing rates, against sums worked out by hand."""

import random
from decimal import Decimal

import pytest

from corpusal import Project
from corpusal.errors import BudgetError, UsageError
from corpusal.ledger.tariffs import vendor_prices
from corpusal.settings import Settings, parse_amount, parse_sum
from corpusal.text.display import money

NORTH = "[vendors.north]\nrate = 0.10\nbands = { 95 = 0.3, 75 = 0.6 }\n"
LONG = "the quick brown fox jumps over one lazy dog and then runs far away from all those angry old"


def priced(project, tables):
    with (project.folder / "corpusal.toml").open("a") as settings:
        settings.write(tables)
    return Project(project.folder)


def test_words_are_billed_by_band(project, write, tmp_path):
    project = priced(project, f"[vendors]\nsouth = 0.2\n{NORTH}")
    project.add_labeled(
        write("l.tsv", [f"{LONG} farmers\tel zorro", "press the red button\tpulsa"])
    )
    pool = [
        f"{LONG} hens",
        "press the blue button",
        "we sell fresh fish here",
        "we sell fresh bread here",
    ]
    project.add_pool(write("u.txt", pool))
    batch = project.select("random", sentences=4, vendor="North")
    matches = dict(project.selections().select("source", "match").rows())
    # 19 of 20 words; 3 of 4; and 4 of 5, for whichever of the last two comes later in the order
    assert [matches[pool[0]], matches[pool[1]], *sorted(map(matches.get, pool[2:]))] == [
        95,
        75,
        0,
        80,
    ]
    cost = Decimal("0.10") * (20 * Decimal("0.3") + (4 + 5) * Decimal("0.6") + 5)
    (quote,) = project.export(tmp_path / "out.tsv").quotes
    assert batch.cost == quote.cost == project.status().committed == cost
    assert [(band.match, band.quoted_words) for band in quote.bands] == [(95, 20), (75, 9), (0, 5)]
    project.enter_translations(
        {3: "el rápido zorro marrón salta sobre un perro y huye de las gallinas"}
    )
    (order,) = project.invoice()
    assert (order.vendor, order.accepted_cost) == ("north", Decimal("0.6"))
    assert [band.accepted_words for band in order.bands] == [20, 0, 0]


def test_a_row_costs_more_once_the_row_that_it_matched_is_in_another_order(project, write):
    project = priced(project, NORTH + NORTH.replace("north", "south"))
    project.add_pool(write("u.txt", ["we sell fresh fish here", "we sell fresh bread here"]))
    assert project.select("random", sentences=2, vendor="north").cost == Decimal("0.8")
    orders = project.split_batch(1, {"north": None, "south": None})
    assert [order.quoted_cost for order in orders] == [Decimal("0.5")] * 2


def test_a_minimum_is_charged_once_there_is_something_to_pay(pooled, tmp_path):
    project = pooled(tables="[vendors.north]\nminimum = 40\n")
    with pytest.raises(BudgetError, match="less than north's minimum"):
        project.select(money=39, vendor="north")
    assert project.select("random", sentences=2, vendor="north").cost == 40
    assert project.export(tmp_path / "out.tsv").quotes[0].is_minimum
    assert project.order(1).accepted_cost == 0
    project.import_translations(*project.fill(tmp_path / "in.tsv").files)
    assert project.order(1).accepted_cost == project.status().spent == 40
    project.select("random", sentences=1, vendor="north")
    assert project.cancel(2).cost == 0


@pytest.mark.parametrize(
    ("extra", "rate", "held"), [("post_editing_rate = 0.06", "0.06", 0), ("", "0.1", 1)]
)
def test_drafts_are_priced_and_judged_by_the_kind_of_order(
    pooled, answer, tmp_path, monkeypatch, extra, rate, held
):
    project = pooled(tables=f"[vendors.north]\n{extra}\n")
    project.select("random", sentences=1, where="id = 1", vendor="north")
    monkeypatch.setattr(project, "translate", lambda sources: ["Abre la puerta"])
    (quote,) = project.export(tmp_path / "out.tsv", with_draft=True).quotes
    assert quote.cost == 3 * Decimal(rate)
    assert project.import_translations(answer("out.tsv", "in.tsv")).held == held


def test_money_buys_the_cheaper_of_two_like_gains(project, write):
    project = priced(project, NORTH)
    project.add_labeled(write("l.tsv", ["aa bb cc dd\tuno", "ff ee gg hh ee ff gg ee\tdos"]))
    # Each has one new word, the second a slightly commoner one; but the first is a 75% match.
    project.add_pool(write("u.txt", ["aa bb cc xx"] * 5 + ["ee ff gg yy"] * 6))
    for budget, first in (({"words": 4}, "ee ff gg yy"), ({"money": "0.4"}, "aa bb cc xx")):
        batch = project.select(vendor="north", **budget)
        assert project.selections()["source"].to_list() == [first]
        project.cancel(batch.batch)


@pytest.mark.slow
@pytest.mark.parametrize(("strategy", "seed"), [("coverage", 0), ("random", 1), ("dwds", 2)])
def test_money_is_spent_nearly_all_and_never_exceeded(project, write, strategy, seed):
    draw = random.Random(seed)
    words = ["".join(draw.choices("abcdefgh", k=4)) for _ in range(300)]
    stems = [draw.sample(words, 7) for _ in range(40)]
    project = priced(project, NORTH)
    project.add_labeled(write("l.tsv", [f"{' '.join(stem)} end\tfin" for stem in stems[:20]]))
    project.add_pool(
        write(
            "u.txt", [" ".join([*stem, word]) for stem in stems for word in draw.sample(words, 4)]
        )
    )
    batch = project.select(strategy, money=20, vendor="north")
    assert 19 < batch.cost <= 20 and batch.words > 200
    assert 19 < project.reject(1, project.selections()["sentence_id"][:3]).cost <= 20


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ({"rate": 0.1, "minimun": 4}, "Did you mean minimum"),
        ({"rate": 0.1, "bands": {"95": 30}}, "such as 0.3 for 30%"),
        ({"rate": 0.1, "bands": {"95": 0.6, "75": 0.3}}, "cannot cost more"),
        ({"rate": 0.1, "bands": {"fuzzy": 0.6}}, "from 50 to 100"),
        ({"minimum": 4}, "needs a rate"),
        ("ten cents", "must be a number"),
        ("1,19.40", "must be a number"),
        ("1,199", "ambiguous .* Write 1199 or 1.199, whichever"),
        ("0,140", "ambiguous .* For decimals, write 0.140"),
        ("1.199,40", "ambiguous .* For decimals, write 1199.40"),
    ],
)
def test_wrong_prices_are_named(entry, message):
    with pytest.raises(UsageError, match=message):
        vendor_prices(Settings("en", "es", tables={"vendors": {"north": entry}}), "north", None)


@pytest.mark.parametrize("typed", ["5.000", " 5,000"])
def test_a_sum_that_may_be_in_thousands_is_refused(sent, tmp_path, typed):
    for give in (
        lambda: sent.select(money=typed),
        lambda: sent.update_order(1, invoiced=typed),
        lambda: Project.create(tmp_path / "other", source="en", target="es", budget=typed),
    ):
        with pytest.raises(UsageError, match=r"ambiguous .* Write 5000 or 5\.00, whichever"):
            give()
    assert sent.update_order(1, invoiced=1.125).invoiced == Decimal("1.125")


@pytest.mark.parametrize("typed", ["1.125", "1,125"])
def test_the_advice_on_an_ambiguous_sum_keeps_its_value(typed):
    with pytest.raises(UsageError, match=r"Write 1125 or 1\.1250, whichever"):
        parse_sum(typed, "The sum")
    assert parse_sum("1.1250", "The sum") == Decimal("1.125")


@pytest.mark.parametrize("amount", ["1199.40", "1000000", "0.12"])
def test_a_printed_sum_is_read_back(amount):
    assert parse_amount(money(Decimal(amount)), "The sum") == Decimal(amount)
