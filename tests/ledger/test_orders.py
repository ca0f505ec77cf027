"""Each returned row is billed to the order that it answers."""

from datetime import date, timedelta
from decimal import Decimal

import pytest

from corpusal.errors import BudgetError, UsageError

WEST = {1: "Abra la puerta", 2: "Cierre la ventana"}


def bills(project):
    return {order.vendor: order.accepted_cost for order in project.orders()}


@pytest.fixture
def reordered(pooled, tmp_path, once):
    """Two sentences went to south, were called off, and went to west at twice the rate."""

    def make():
        project = pooled()
        for vendor, rate in (("south", "0.1"), ("west", "0.2")):
            project.select("random", sentences=2, where="id <= 2", vendor=vendor, rate=rate)
            project.export(tmp_path / f"{vendor}.tsv")
            if vendor == "south":
                project.cancel(1)

    return once(make)


@pytest.mark.parametrize("turns", [("south", "west"), ("west", "south")])
def test_the_same_text_from_two_vendors_goes_to_each_ones_order(reordered, answer, turns):
    for vendor in turns:
        reordered.import_translations(answer(f"{vendor}.tsv", "in.tsv", {"west": WEST}.get(vendor)))
    assert bills(reordered) == {"south": 0, "west": Decimal("1.2")}
    assert reordered.sql("SELECT target, vendor FROM translations ORDER BY sentence_id").rows() == [
        (target, "west") for target in WEST.values()
    ]
    held = reordered.returns(status="held")
    assert set(held["vendor", "problem"].rows()) == {("south", "came after it was called off")}


def test_a_file_with_no_reference_is_not_billed_on_a_guess(reordered, answer):
    back = answer("west.tsv", "in.tsv", without="order")
    south, west = (order.reference for order in reordered.orders())
    (skipped,) = reordered.import_translations(back).skipped
    assert (
        skipped.reason == f"went out in {south} of south and {west} of west: say which with --order"
    )
    assert reordered.import_translations(back, vendor="WEST").accepted == 2
    assert reordered.import_translations(back).unchanged == 2
    assert bills(reordered) == {"south": 0, "west": Decimal("1.2")}


def test_a_file_is_not_taken_under_another_name_or_from_another_project(reordered, answer):
    back = answer("south.tsv", "in.tsv")
    for claim in ({"vendor": "west"}, {"order": 2}, {"batch": 2}):
        assert "of south" in reordered.import_translations(back, **claim).skipped[0].reason
    back.write_text(back.read_text().replace("ORD1-", "ORD9-"))
    assert "not of this project" in reordered.import_translations(back).skipped[0].reason
    assert reordered.returns().is_empty()


@pytest.mark.parametrize(
    "name", ["a.csv", "a.xlsx", "a.jsonl", "a.parquet", "a.xlf", "a.xlf2", "a.tmx", "a.en"]
)
def test_every_format_carries_its_order(reordered, tmp_path, name):
    result = reordered.import_translations(*reordered.fill(tmp_path / name, batch=2).files)
    assert (result.accepted, bills(reordered)["west"]) == (2, Decimal("1.2"))


def test_a_batch_that_never_went_out_is_never_billed(pooled, write):
    project = pooled()
    project.select("random", sentences=1, where="id = 1")
    project.cancel(1)
    back = write("in.tsv", ["id\ttarget", "1\tAbre la puerta"])
    assert project.import_translations(back).skipped[0].reason == "called off before it went out"
    project.select("random", sentences=1, where="id = 1", vendor="north")
    project.import_translations(back, vendor="North")
    assert bills(project) == {None: 0, "north": Decimal("0.3")}


def test_late_work_leaves_a_draft_test_batch(sent, answer, tmp_path):
    sent.cancel(1)
    sent.select(sentences=5, purpose="test")
    sent.import_translations(answer("out.tsv", "late.tsv", {1: "Abre la puerta"}))
    sent.accept([1])
    assert sent.selections(2).filter(sentence_id=1)["state"].item() == "withdrawn"
    assert sent.import_translations(*sent.export(tmp_path / "test.tsv").files).action is None
    assert [order.accepted_words for order in sent.orders()] == [3, 0]


def test_one_vendors_part_is_cancelled_and_its_late_work_waits_for_the_user(
    pooled, answer, tmp_path
):
    project = pooled("budget = 1.20")
    project.select("random", sentences=4, where="id <= 4")
    project.split_batch(1, {"north": None, "south": None})
    project.export(tmp_path / "south.tsv", vendor="south")
    with pytest.raises(UsageError, match="nothing out with west, but with north, south"):
        project.cancel(1, vendor="west")
    assert project.cancel(1, vendor="South").words == 6
    assert [order.state for order in project.orders()] == ["draft", "cancelled"]
    project.select("random", sentences=1, where="id = 5")

    assert project.import_translations(answer("south.tsv", "late.tsv")).held == 2
    status = project.status()
    assert (status.words_bought, status.spent, status.committed, status.held) == (
        0,
        0,
        Decimal("0.9"),
        2,
    )
    with pytest.raises(BudgetError, match=r"would cost 1\.50, over its budget of 1\.2"):
        project.accept()
    assert project.accept(over_budget=True).words == project.status().words_bought == 6


def test_an_order_is_overdue_until_it_is_back_and_its_invoice_is_compared(sent, answer):
    from typer.testing import CliRunner

    from corpusal.cli import app

    def cli(*words):
        return CliRunner().invoke(app, ["-C", str(sent.folder), *words]).output

    assert not sent.update_order(1, due=date.today() + timedelta(2)).overdue
    assert "--due takes a date" in cli("order", "set", "1", "--due", "31/01/2020")
    cli(
        "order",
        "set",
        "ord1",
        "--due",
        "2020-01-31",
        "--invoiced",
        "1.5",
        "--vendor-reference",
        "X9",
    )
    assert "OVERDUE since 2020-01-31" in cli("status")
    sent.import_translations(answer("out.tsv", "in.tsv"))
    assert not sent.status().overdue
    assert "invoiced 1.50 as X9, 0.30 more than there is to pay" in cli("batch", "invoice")
    assert "closed" in cli("order", "list")


def test_paying_two_vendors_for_one_sentence_is_said(reordered, answer, notes):
    reordered.import_translations(answer("south.tsv", "in.tsv"))
    reordered.accept([1])
    assert f"1 of these sentences are in order {reordered.order(2).reference} too" in notes.text


def test_held_work_is_not_overdue_and_stays_in_its_order(pooled, write):
    project = pooled()
    project.select("random", sentences=2, where="id <= 2")
    assert [o.reference[:4] for o in project.split_batch(1, {"a": 1, "b": 1})] == ["ORD1", "ORD2"]
    first = project.selections()["sentence_id"][0]
    assert project.update_order(1, due="2020-01-31").overdue
    project.import_translations(write("in.tsv", ["id\ttarget", f"{first}\tTODO"]), order=1)
    project.split_batch(1, {"c": 1})
    assert (project.order(1).held, project.order(1).pending_words) == (1, 3)
    assert not project.order(1).overdue


def test_a_bought_test_set_goes_to_no_later_vendor(pooled, tmp_path):
    project = pooled()
    project.select(sentences=1, purpose="test", where="id = 1", vendor="west")
    project.enter_translations({1: "Abre la puerta"})
    project.select("random", sentences=2, vendor="south")
    assert project.export(tmp_path / "out.tsv", since=1).sentences == 2
    assert "puerta" not in (tmp_path / "out.tsv").read_text()


@pytest.mark.parametrize("budget", [{"sentences": 4}, {"money": "1.2"}])
def test_a_refill_does_not_spend_a_cancelled_part(pooled, budget):
    project = pooled()
    project.select("random", **budget)
    project.split_batch(1, {"north": None, "south": None})
    project.cancel(1, vendor="south")
    assert project.reject(1, project.selections()["sentence_id"][:1]).sentences == 2


def test_a_file_that_only_one_order_can_answer_is_all_that_orders(sent, answer, tmp_path):
    sent.cancel(1)
    sent.select("random", sentences=5)
    sent.export(tmp_path / "again.tsv")
    sent.import_translations(answer("out.tsv", "late.tsv"))
    assert sent.import_translations(answer("again.tsv", "in.tsv", without="order")).accepted == 5
