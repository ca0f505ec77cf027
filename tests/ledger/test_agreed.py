"""A line costs what it was agreed at, whatever is set, sent or removed afterwards."""

from decimal import Decimal

import polars as pl
import pytest

from corpusal import Project
from corpusal.errors import BudgetError, UsageError

NORTH = "[vendors.north]\nrate = 0.10\npost_editing_rate = 0.04\n"
DRAFTS = ["id\tdraft", *(f"{id}\tUn borrador {name}" for id, name in enumerate("abcde", 1))]


def reopened(project, old, new):
    settings = project.folder / "corpusal.toml"
    assert old in settings.read_text()
    settings.write_text(settings.read_text().replace(old, new))
    return Project(project.folder)


def table(path):
    return pl.read_csv(path, separator="\t")


def test_another_currency_does_not_relabel_the_bill(pooled, cli):
    project = pooled('currency = "EUR"')
    project.select("random", sentences=5)
    with pytest.raises(UsageError, match=r'orders are in EUR.*currency = "JPY"'):
        reopened(project, 'currency = "EUR"\n', 'currency = "JPY"\n')
    project = reopened(project, '"JPY"', '"EUR"')
    cli("order", "currency", "CHF")
    assert "1.50 CHF" in cli("status").stdout
    assert project.order(1).currency == "CHF"


def test_orders_take_the_first_currency_that_is_named(sent):
    assert reopened(sent, '# currency = "EUR"', 'currency = "USD"').order(1).currency == "USD"
    with pytest.raises(UsageError, match="orders are in USD"):
        reopened(sent, "USD", "EUR")


def test_an_order_with_no_rate_does_not_follow_later_ones(pooled, answer, tmp_path, cli):
    project = reopened(pooled(), "rate = 0.10", "# no rate")
    project.select("random", sentences=2)
    project.export(tmp_path / "out.tsv")
    project.import_translations(answer("out.tsv", "back.tsv"))
    project = reopened(project, "# no rate", "rate = 5\nbudget = 100")
    assert (project.status().spent, project.spending()["cost"].item()) == (0, None)
    assert "No sum has the 6 words that were ordered at no rate" in cli("status").stdout
    with pytest.raises(BudgetError, match="order set ORDER --rate"):
        project.select("random", sentences=1)
    cli("order", "set", 1, "--rate", "0.2")
    assert project.status().spent == Decimal("1.2")
    assert "keeps that" in cli("order", "set", 1, "--rate", "0.1", code=1).stderr


def test_drafts_after_sending_do_not_lower_the_price(pooled, write, tmp_path, notes):
    project = pooled(tables=NORTH)
    project.select("random", sentences=3, vendor="north")
    project.export(tmp_path / "out.tsv")
    (quote,) = project.export(tmp_path / "again.tsv", drafts=write("mt.tsv", DRAFTS)).quotes
    assert quote.cost == project.order(1).quoted_cost == Decimal("0.9")
    assert "--for-drafts" in notes.text


def test_a_refilled_row_with_no_draft_costs_the_full_rate(pooled, write, tmp_path, cli):
    project = pooled(tables=NORTH)
    project.select("random", sentences=3, vendor="north")
    project.export(tmp_path / "input.txt", for_drafts=True)
    assert project.order(1).state == "draft"
    project.export(tmp_path / "out.tsv", drafts=write("mt.tsv", DRAFTS))
    project.reject(1, project.selections()["sentence_id"][:1])
    shown = cli("export", "-o", tmp_path / "again.tsv").stdout
    assert table(tmp_path / "again.tsv")["draft"].is_not_null().to_list() == [True, True, False]
    assert project.order(1).quoted_cost == 6 * Decimal("0.04") + 3 * Decimal("0.10")
    assert [" ".join(line.split()) for line in shown.splitlines() if line.startswith("    ")] == [
        "drafts 6 × 0.04",
        "new words 3 × 0.10",
    ]
    with pytest.raises(UsageError, match="no room for their drafts"):
        project.export(tmp_path / "again.txt")


@pytest.mark.parametrize(
    ("options", "matches", "cost"),
    [({}, [60, None, 75], "0.85"), ({"bare": True}, None, "1.3")],
)
def test_a_row_is_priced_at_the_match_that_its_file_shows(
    pooled, write, tmp_path, options, matches, cost
):
    project = pooled(tables="[vendors.north]\nrate = 0.10\nbands = { 60 = 0.5 }")
    project.add_labeled(
        write("memory.tsv", ["en\tes", "Please check the old valve\tRevise la válvula"])
    )
    lines = ["Please check the new pump", "Rinse every filter twice", "Rinse every filter daily"]
    project.add_pool(write("more.txt", lines))
    project.import_scores("listed", write("scores.csv", ["id,score", "7,3", "8,2", "9,1"]))
    project.select("listed", sentences=3, vendor="north")
    (quote,) = project.export(tmp_path / "out.tsv", **options).quotes
    sent = table(tmp_path / "out.tsv")
    assert quote.cost == project.order(1).quoted_cost == Decimal(cost)
    if matches:
        assert sent["match"].to_list() == matches
        assert sent["match_source"][2] == "Rinse every filter twice"


def test_what_was_typed_before_sending_is_not_owed_to_the_vendor(pooled):
    project = pooled(tables="[vendors.north]\nrate = 0.10\nminimum = 40")
    project.select("random", sentences=5, vendor="north")
    project.enter_translations({1: "Abre la puerta"})
    project.cancel(1)
    assert project.status().spent == 0
    assert project.status().labeled.sentences == 1
    project.refuse([1])
    assert (project.status().pool.sentences, project.check().problems) == (5, ())


def test_removing_a_return_keeps_its_bill(sent, answer):
    sent.import_translations(back := answer("out.tsv", "back.tsv"))
    sent.remove(back, with_translations=True)
    status = sent.status()
    assert (status.spent, status.labeled.sentences, status.pool.sentences) == (Decimal("1.2"), 0, 5)
    assert sent.check().problems == ()
    sent.import_translations(back)
    assert (sent.status().spent, sent.status().labeled.sentences) == (Decimal("1.2"), 4)


def test_held_work_of_a_cancelled_batch_is_not_ordered_again(sent, answer, notes):
    sent.import_translations(answer("out.tsv", "back.tsv", {1: "Abre la puerta 17 {x}"}))
    sent.cancel(1)
    assert "is held, for 1 sentence" in notes.text
    sent.select("random", sentences=5)
    assert sorted(sent.selections()["sentence_id"]) == [2, 3, 4, 5]
    sent.refuse([1])
    assert sent.status().pool.sentences == 1
