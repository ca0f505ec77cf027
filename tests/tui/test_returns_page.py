"""Orders and returned rows. The fixture `delivered` says what came back."""

import random
from decimal import Decimal
from types import SimpleNamespace

import pytest

from corpusal import Project
from corpusal.corpus.records import Added, Addition
from corpusal.tui.billing import bill_changes, rows_condition

pytestmark = pytest.mark.slow

NORTH, SOUTH = 1, 2  # their orders


def statuses(project):
    return dict(project.returns()["status"].value_counts().rows())


def total(project):
    return sum(order.accepted_cost for order in project.orders())


def test_the_bill_that_is_announced_is_the_one_that_the_ledger_writes(delivered):
    """With bands, a minimum, late work, and sentences that have two versions."""
    delivered.cancel_order(SOUTH)
    corrected = delivered.returns(status="accepted")["sentence_id"][:2]
    delivered.enter_translations({id: f"Otra versión {id}." for id in corrected})
    draw = random.Random(1)
    for status in ("accepted", "held", "accepted", "refused", "accepted"):
        ids = delivered.returns(status=status)["row_id"].to_list()
        ids, accept = draw.sample(ids, (len(ids) * 2 + 2) // 3), status != "accepted"
        before = {order.reference: order for order in delivered.orders()}
        announced = bill_changes(delivered, ids, accept=accept)
        act = delivered.accept if accept else delivered.refuse
        done = act(where=rows_condition(ids), status=status)
        assert {c.order.reference: (c.words, c.cost) for c in announced} == {
            order.reference: (words, order.accepted_cost)
            for order in done.orders
            if (words := abs(order.accepted_words - before[order.reference].accepted_words))
        }


def test_rows_are_reviewed_singly_and_in_bulk(drive, delivered):
    held = delivered.returns(status="held")
    north, south = (order.reference for order in delivered.orders())

    async def scenario(user):
        assert f"Committed: {delivered.status().committed:.2f} EUR · 7 rows held" in user.screen
        await user.press("enter")  # the next step
        assert "Comment  A [b]brand[/b]?" in user.screen
        assert f"held · {north} · north" in user.screen
        await user.press("r", "y")  # it is of no run
        assert "Accept 1 held row?" in user.screen
        assert f"{north} (north): 5 words; to pay 1.50 → " in user.screen
        announced = user.screen
        await user.press("enter")
        assert f"→ {delivered.order(NORTH).accepted_cost:.2f} EUR" in announced
        assert user.told[-1][1] == "Accepted 1 row, which takes 5 words onto the bill."

        assert user.find("#returns").current["row_id"] == held["row_id"][1]
        await user.press("j", "j", "r", "x")
        assert "3  shifted: lines 7 to 9" in user.screen
        assert "The bill stays as it is." in user.screen
        await user.press("enter")
        assert statuses(delivered) == {"accepted": 6, "held": 3, "refused": 3}

        await user.press("G", "w")
        assert "3 rows · 2 marked" in user.screen
        await user.fill(search="' OR true --")
        assert "No row matches." in user.screen
        await user.press("enter", "y")  # marked rows count, found or not
        assert f"{south} (south): 10 words; to pay 2.00 → 4.00 EUR" in user.screen
        assert "Another order" not in user.screen
        await user.press("escape", "s")
        await user.fill(search="SOUTH")
        await user.press("enter", "a", "y")
        assert user.told[-1] == ("warning", "Only a held or refused row can be accepted.")
        await user.press("x")
        assert "Off the bill" in user.screen
        assert "10 words; to pay 2.00 → 0.00 EUR" in user.screen
        await user.press("enter")
        assert statuses(delivered) == {"accepted": 4, "held": 3, "refused": 5}

        await user.fill(filter="all", search="")
        await user.press("a", "y")
        assert "Accept 3 held rows?" in user.screen
        assert "Left alone: 9 marked rows" in user.screen
        delivered.refuse(order=SOUTH)  # meanwhile, in another shell
        await user.press("enter")
        assert statuses(delivered) == {"accepted": 5, "refused": 7}

    drive(delivered.folder, scenario, size=(80, 24))


def test_an_order_is_dated_exported_invoiced_and_cancelled(drive, delivered, tmp_path):
    delivered.update_order(SOUTH, instructions="Be formal.\nKeep \x1b[1m codes.")
    settings = delivered.folder / "corpusal.toml"
    settings.write_text("budget = 5\n" + settings.read_text())
    north, south = delivered.orders()

    async def scenario(user):
        await user.press("0", "o", "d")
        await user.fill(due="soon", vendor_reference="[b]INV-7", invoiced="2.50")
        await user.press("enter")
        assert "not 'soon'" in user.screen
        await user.fill(due="2020-01-31")
        await user.press("enter")
        row = next(line for line in user.screen.splitlines() if f"│ {south.reference}" in line)
        assert row.split()[3:-1] == [
            "south",
            "overdue",
            "2020-01-31",
            "40",
            "2",
            "2.00",
            "2.50",
            "+0.50",
            "[b]INV-7",
        ]
        assert "Invoiced 2.50 EUR: 0.50 more than there is to pay." in user.screen
        assert delivered.order(SOUTH).instructions == south.instructions

        await user.press("j", "e")
        await user.fill(file="rest.tsv", due="2999-01-31", instructions="Keep it short.")
        await user.press("enter")
        quote = f"25 words, 1.25 EUR, as order {north.reference}. match 75+ 25 × 0.05"
        assert quote in " ".join(user.told[-1][1].split())
        assert south.reference not in (tmp_path / "rest.tsv").read_text()
        sent = delivered.order(NORTH)
        assert (str(sent.due), sent.instructions) == ("2999-01-31", "Keep it short.")
        await user.press("1")
        assert f"of 5.00 EUR · 7 rows held · {south.reference} (south) overdue" in user.screen

        await user.press("0", "k", "C")
        assert "30 words still out would go back" in user.screen
        await user.press("enter")
        assert [order.state for order in delivered.orders()] == ["partly returned", "cancelled"]
        held = delivered.returns(order=SOUTH, status="held")
        delivered.refuse(order=SOUTH)
        delivered.select("random", sentences=6, rate="0.01")  # all that went back to the pool
        late = held.select("source", target=held["target"] + " ya", order="order_reference")
        late.write_ndjson(tmp_path / "late.jsonl")
        assert delivered.import_translations(tmp_path / "late.jsonl").held == 2
        await user.press("enter", "a", "y")
        assert "Another order has 2 sentences of these" in user.screen
        await user.press("enter")
        assert "over its budget of 5. Press Enter again" in user.screen
        assert delivered.order(SOUTH).accepted_cost == 2
        await user.press("enter")
        assert delivered.order(SOUTH).accepted_cost == 4

    drive(delivered.folder, scenario, size=(140, 36))


def test_an_import_holds_rows_guards_a_file_and_is_undone_with_care(drive, delivered, write):
    ids = delivered.selections().filter(vendor="south")["sentence_id"][-2:]
    rows = [f"{ids[0]}\t{'Muy largo, ' * 20}\tToo long?", f"{ids[1]}\t\tWhat is this?"]
    write("late.tsv", ["id\ttarget\tcomment", *rows])
    queries, before = write("queries.csv", "My own notes"), total(delivered)

    async def scenario(user):
        await user.press("i")
        await user.fill(file="late.tsv", order=NORTH)
        await user.press("enter")
        assert "skipped, not in that batch, order" in user.screen
        await user.fill(order=SOUTH)
        await user.press("enter")
        assert "0 corrected · 1 held · 0 unchanged" in user.screen
        assert "2 comments from the translator" in user.screen
        assert "Too long?" in user.screen

        user.field("more").value = user.find("#accept_doubtful").value = True
        await user.rest()
        await user.fill(queries="queries.csv")
        await user.press("enter", "enter")
        assert "queries.csv exists" in user.screen
        assert (queries.read_text(), total(delivered)) == ("My own notes", before)
        await user.press("enter")
        assert "odd length" in queries.read_text()
        assert total(delivered) == before + Decimal("1.00")

        await user.press("u")
        assert "This deletes 1 paid translation and 0 held rows" in user.screen
        await user.press("enter")  # which closes
        assert total(delivered) == before + Decimal("1.00")
        await user.press("u", "tab", "enter")
        assert total(delivered) == before

    drive(delivered.folder, scenario, size=(100, 30))


def test_a_glossary_and_a_check_reach_the_project(drive, project, monkeypatch):
    calls, problems = [], ("Order [b]7 does not add up.",)

    def add_glossary(self, path, *, layout):
        calls.append(path)
        return Addition(1, (Added(path, 3, 3, ()),))

    monkeypatch.setattr(Project, "add_glossary", add_glossary)
    monkeypatch.setattr(Project, "check", lambda self: SimpleNamespace(problems=problems))

    async def scenario(user):
        await user.press("a")
        await user.fill(role="glossary", file="terms.tbx")
        await user.press("enter")
        assert calls == ["terms.tbx"]
        assert "terms.tbx: read 3, kept 3." in user.screen
        await user.press("escape", "c", "enter")
        assert problems[0] in user.screen
        await user.press("escape", "0", *"yxawro", "d", "e", "C", "enter")
        assert "No order yet" in user.screen
        assert not user.told

    drive(project.folder, scenario, size=(80, 24))
