"""Seeded runs of random actions bill no word twice, and none to the wrong order.

Every delivered text is new, and the machine notes which order's vendor wrote it. From that and the
user's own decisions it keeps the bill that each order should have, whatever wrong ids, changed
settings, removals and swapped databases come between.
"""

import os
import random
import shutil
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from itertools import product

import polars as pl
import pytest

from corpusal import Project
from corpusal.errors import BudgetError, DamageError, EmptyPoolError, InputError, UsageError

RATES = {"north": Decimal("0.10"), "south": Decimal("0.25")}
SOURCES = ["red door", "the old window", "a green book", "big song", "my new little house", "sea"]
STEPS = 10
FIRST, RUNS = (
    int(os.environ.get(f"CORPUSAL_TEST_{name}", n)) for name, n in (("SEED", 0), ("RUNS", 2))
)

STATE = """
SELECT
    (SELECT list(struct_pack(order_reference, sentence_id, state, words)) FROM selections),
    (SELECT list(struct_pack(reference, vendor, accepted_words, accepted_cost)) FROM orders),
    (SELECT list(struct_pack(order_reference, sentence_id, target, status, vendor)) FROM returns),
    (SELECT list(target) FROM translations)
"""


class NothingToActOnError(Exception):
    pass


@dataclass
class Delivery:
    order: str
    path: object
    is_named: bool  # whether the file still has its order column
    rows: list  # of (sentence id, target, whether it is doubtful)


class Ledger:
    def __init__(self, project, folder, seed):
        self.project, self.folder, self.draw = project, folder, random.Random(seed)
        self.exports = {}  # by order: the file that went out
        self.sent = set()  # of (order, sentence id)
        self.deliveries = []
        self.author = {}  # by target: its order
        self.billed = set()  # of (order, sentence id)
        self.allowed_late = set()  # those accepted after they were called off, or erased
        self.words = ("".join(letters) for letters in product("bcdlmpst", "aeiou", "lnrs", "ao"))
        self.strays = set()  # the targets that came with wrong ids
        self.rates = dict(RATES)  # in the settings, as they now are
        self.agreed = {}  # by order: its rate
        self.fork = None  # the database of a copy that went its own way
        self.done = Counter()
        self.check()

    def step(self):
        self.project = Project(self.project.folder, target=self.project.target)
        actions = {
            self.order: 3, self.deliver: 6, self.repeat: 2, self.untouched: 1, self.cancel: 3,
            self.reject: 1, self.accept: 2, self.refuse: 2, self.misnumber: 2,
            self.change_settings: 1, self.remove: 1, self.swap: 1,
        }  # fmt: skip
        try:
            (action := self.draw.choices([*actions], actions.values())[0])()
            self.done[action.__name__] += 1
        except NothingToActOnError:
            self.step()
        else:
            self.check()

    def order(self):
        """Select, and mostly send. The pool is small, so that a freed sentence is picked again."""
        owned = {id for (_, id), state in self.lines.items() if state in ("pending", "returned")}
        if len(owned) == len(SOURCES) and not self.erased:
            raise NothingToActOnError
        purpose = self.draw.choice(["training", "training", "test"])
        with suppress(EmptyPoolError, BudgetError):
            self.project.select(
                "random", sentences=3, purpose=purpose, vendor=self.draw.choice([*RATES])
            )
            self.done[purpose] += 1
            if self.draw.random() < 0.7:
                self.send(self.project.orders()[-1].reference)

    def send(self, order):
        path = self.folder / f"{order}.jsonl"
        self.project.export(path, order=order)
        self.exports[order] = pl.read_ndjson(path).select("id", "source", "target", "order")
        self.sent |= {(order, id) for id in self.exports[order]["id"]}

    def deliver(self):
        order = self.draw.choice([*self.exports])
        sent = self.exports[order].sample(self.draw.randint(1, self.exports[order].height), seed=0)
        rows = []
        for id in sent["id"]:
            is_doubtful = self.draw.random() < 0.2
            rows.append((id, f"la {next(self.words)}" + " {x}" * is_doubtful, is_doubtful))
            self.author[rows[-1][1]] = order
        is_named = self.draw.random() < 0.7
        back = sent.with_columns(target=pl.Series([target for _, target, _ in rows]))
        path = self.folder / f"back-{len(self.deliveries)}.jsonl"
        (back if is_named else back.drop("order")).write_ndjson(path)
        self.deliveries.append(Delivery(order, path, is_named, rows))
        self.take(self.deliveries[-1])

    def repeat(self):
        if not self.deliveries:
            raise NothingToActOnError
        self.take(self.draw.choice(self.deliveries))

    def take(self, delivery):
        own = self.vendors[delivery.order]
        # Only a file that names its order can be found out when it is put down to another vendor.
        vendor = self.draw.choice(
            [None, own, own.title(), *RATES.keys() - {own}][: 3 + delivery.is_named]
        )
        whole = Project(self.project.folder)  # with no language named, if it has several
        if whole.target is None and not delivery.is_named:
            with pytest.raises(InputError, match="does not say whether"):
                whole.import_translations(delivery.path)
        taker = whole if delivery.is_named else self.project
        result = taker.import_translations(delivery.path, vendor=vendor)
        if vendor is not None and vendor.lower() != own:
            self.done["misattributed"] += 1
            assert result.action is None
            return
        skipped = {line: skip.reason for skip in result.skipped for line in skip.lines}
        for line, (id, target, is_doubtful) in enumerate(delivery.rows, 1):
            if "say which" in skipped.get(line, ""):
                assert not delivery.is_named
                assert sum(id == sent for _, sent in self.sent) > 1
                self.done["ambiguous"] += 1
            elif target not in self.statuses:
                is_late = self.lines[delivery.order, id] not in ("pending", "returned")
                self.done["late"] += is_late
                if not is_late and not is_doubtful:
                    self.billed.add((delivery.order, id))

    def untouched(self):
        """Export an open order, which may be a draft, and import that file as it is."""
        if not (orders := self.open_orders()):
            raise NothingToActOnError
        with suppress(UsageError):  # all of it may have been translated since
            self.send(order := self.draw.choice(orders))
            assert self.project.import_translations(self.folder / f"{order}.jsonl").action is None

    def cancel(self):
        if not (orders := self.open_orders()):
            raise NothingToActOnError
        self.project.cancel_order(self.draw.choice(orders))

    def reject(self):
        if not (pending := [line for line, state in self.lines.items() if state == "pending"]):
            raise NothingToActOnError
        order, id = self.draw.choice(pending)
        self.project.reject(self.project.order(order).batch, [id], refill=False)

    def accept(self):
        if not (held := self.rows_that_are("held")):
            raise NothingToActOnError
        order, id = line = self.draw.choice(held)
        self.project.accept([id], order=order)
        self.billed.add(line)
        if self.lines[line] not in ("pending", "returned"):
            self.allowed_late.add(line)

    def refuse(self):
        status = self.draw.choice(["held", "accepted"])
        if not (rows := self.rows_that_are(status)):
            raise NothingToActOnError
        order, id = line = self.draw.choice(rows)
        self.project.refuse([id], order=order, status=status)
        if status == "accepted":
            self.billed.remove(line)

    def misnumber(self):
        """A file of ids alone, which number its rows or belong to translated sentences."""
        translated = sorted({id for _, id in self.rows_that_are("accepted")})
        ids = translated[:2] if translated and self.draw.random() < 0.7 else [0, 1, 2]
        targets = [f"el {next(self.words)}" for _ in ids]
        path = self.folder / f"stray-{len(self.strays)}.jsonl"
        pl.DataFrame({"id": ids, "target": targets}).write_ndjson(path)
        self.strays.update(targets)
        result = self.project.import_translations(path, accept_doubtful=self.draw.random() < 0.5)
        assert (result.accepted, result.corrected) == (0, 0)
        if result.held:
            self.project.refuse(where=f"origin = '{path.name}'", status="held")

    def change_settings(self):
        self.rates |= {vendor: rate + Decimal("0.01") for vendor, rate in self.rates.items()}
        write_settings(self.project, "JPY", self.rates)
        with pytest.raises(UsageError, match="orders are in EUR"):
            Project(self.project.folder)
        write_settings(self.project, "EUR", self.rates)

    def remove(self):
        if not (taken := [d for d in self.deliveries if d.rows[0][1] in self.statuses]):
            raise NothingToActOnError
        self.project.remove(self.draw.choice(taken).path, with_translations=True)

    def swap(self):
        """First a copy goes its own way. Later its database is put in the project's place."""
        database = self.project.folder / "corpusal.duckdb"
        if self.fork is None:
            fork = Project(shutil.copytree(self.project.folder, self.folder / "fork"))
            for copy, amounts in ((fork, range(self.draw.randint(1, 3))), (self.project, [9])):
                for amount in amounts:
                    copy.update_order(self.draw.choice([*self.exports]), invoiced=amount)
            self.fork = fork.folder / database.name
            if self.draw.random() < 0.5:
                return
        ours = database.rename(self.folder / "ours.duckdb")
        shutil.copy(self.fork, database)
        with pytest.raises(DamageError):
            Project(self.project.folder)
        if self.draw.random() < 0.5:
            ours.replace(database)
        else:
            assert Project.recover(self.project.folder).after.problems == ()
            self.done["recovered"] += 1

    def open_orders(self):
        return [*dict.fromkeys(o for (o, _), state in self.lines.items() if state == "pending")]

    def rows_that_are(self, wanted):
        return [(order, id) for order, id, _, status, _ in self.rows if status == wanted]

    def check(self):
        *lists, translations = (cell or [] for cell in self.project.sql(STATE).row(0))
        lines, orders, rows = ([tuple(each.values()) for each in cell] for cell in lists)
        # References are random, so sort by the number in them, to keep a seed's run the same.
        number = lambda row: (int((row[0] or "ORD0-0000")[3:-5]), *map(str, row[1:]))  # noqa: E731
        self.lines = {(order, id): state for order, id, state, _ in sorted(lines, key=number)}
        self.vendors = {order: vendor for order, vendor, *_ in orders}
        self.agreed = {
            order: self.rates[name] for order, name in self.vendors.items()
        } | self.agreed
        assert not self.strays & set(translations), "a wrong id was trusted"
        rows = [row for row in rows if row[2] not in self.strays]
        self.rows = sorted(rows, key=number)
        self.erased = self.billed - set(self.rows_that_are("accepted"))
        assert not self.erased or self.done["remove"], "billed for nothing"
        self.allowed_late |= self.erased  # their sentences may be bought anew
        self.statuses = {target: status for _, _, target, status, _ in rows}

        for order, _, target, status, vendor in rows:
            if status != "skipped":
                assert (order, vendor) == (self.author[target], self.vendors[order]), "wrong order"
        assert set(translations) == {
            t for t, status in self.statuses.items() if status == "accepted"
        }
        assert {line for line, state in self.lines.items() if state == "returned"} == self.billed
        words = {(order, id): count for order, id, _, count in lines}
        for order, _, accepted, cost in orders:
            due = sum(words[line] for line in self.billed if line[0] == order)
            assert (accepted, cost) == (due, due * self.agreed[order])
        bought = [line for line, state in self.lines.items() if state in ("pending", "returned")]
        times = Counter(id for order, id in bought if (order, id) not in self.allowed_late)
        assert max(times.values(), default=1) == 1, "bought twice"
        for order, id in bought:
            is_unsent = (order, id) not in self.sent
            is_owned = any(id == paid for _, paid in self.billed - self.erased)
            assert not (is_unsent and is_owned), "owned already"


def write_settings(project, currency, rates):
    folder, targets = project.folder, ",".join(project.targets)
    lines = ['source = "en"', f'target = "{targets}"', f'currency = "{currency}"', "[vendors]"]
    lines += [f"{name} = {rate}" for name, rate in rates.items()]
    lines += ["[database]", "threads = 1"]  # more only wait for each other, on six sentences
    (folder / "corpusal.toml").write_text("\n".join(lines))


@pytest.fixture(scope="module", params=["es", "es,fr,it"])
def start(request, tmp_path_factory):
    """A project whose first batch, in each language, is shared between two vendors."""
    folder = tmp_path_factory.mktemp("ledger")
    write_settings(Project.create(folder / "p", source="en", target=request.param), "EUR", RATES)
    project, ledgers = Project(folder / "p"), {}
    (folder / "pool.txt").write_text("\n".join(SOURCES))
    project.add_pool(folder / "pool.txt")
    for view in map(project.in_language, project.targets):
        view.select("random", sentences=5, vendor="north")
        view.split_batch(1, dict.fromkeys(RATES))
        ledger = ledgers[view.target] = Ledger(view, folder, 0)
        for order in view.orders():
            ledger.send(order.reference)
    return project.folder, ledgers


@pytest.fixture
def copied(start, tmp_path):
    yield Project(shutil.copytree(start[0], tmp_path / "p"))
    shutil.rmtree(tmp_path)  # a thousand of them would fill a disk


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(FIRST, FIRST + RUNS))
def test_no_word_is_billed_twice_or_to_the_wrong_order(start, copied, record_property, seed):
    """Each language has a record of its own, and all are checked after every step of any."""
    ledgers, rates, draw = [], dict(RATES), random.Random(seed)
    for target, begun in start[1].items():
        (folder := copied.folder.parent / target).mkdir()
        ledger = Ledger(copied.in_language(target), folder, f"{seed} {target}")
        ledger.exports, ledger.sent, ledger.rates = begun.exports.copy(), begun.sent.copy(), rates
        ledgers.append(ledger)
    for _ in range(STEPS):
        (acting := draw.choice(ledgers)).step()
        for other in ledgers:
            if other is not acting:
                other.check()
    assert copied.check().problems == ()  # the sums, the counts and the second copy
    record_property("covered", dict(sum((each.done for each in ledgers), Counter())))  # --junit-xml
