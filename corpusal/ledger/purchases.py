"""A purchase as it is asked for: how much, from whom, at what rate."""

import json
from dataclasses import dataclass, field
from decimal import Decimal

from corpusal.errors import BudgetError, UsageError
from corpusal.ledger.question import check_answered
from corpusal.ledger.tariffs import Prices, vendor_prices
from corpusal.options import PurchaseOptions
from corpusal.selection import Budget
from corpusal.selection.aim import stored_aim
from corpusal.selection.request import Request
from corpusal.selection.requirements import make_request
from corpusal.settings import SETTINGS_FILE, parse_sum
from corpusal.store import Connection, Database


@dataclass(frozen=True)
class Purchase:
    request: Request
    budget: Budget
    money: Decimal | None = None  # where the budget was given as a sum
    vendor: str | None = None
    prices: Prices = field(default_factory=Prices)

    def to_json(self) -> str:
        """All but the vendor and prices, which belong to the batch's orders."""
        stored = {"request": self.request.choices(), "budget": vars(self.budget)}
        return json.dumps(stored | {"money": self.money}, default=str)


def stored_purchase(db: Connection, batch: int, *, with_aim: bool = False) -> Purchase:
    query = "SELECT request, aim_id FROM private.batch WHERE experiment_id = 0 AND number = $batch"
    ((text, aim),) = db.rows(query, batch=batch)
    stored = json.loads(text)
    request = Request(**stored["request"], aimed_at=stored_aim(db, aim) if with_aim else None)
    money = None if stored["money"] is None else Decimal(stored["money"])
    return Purchase(request, Budget(**stored["budget"]), money)


def agree_purchase(database: Database, options: PurchaseOptions) -> Purchase:
    if [options.words, options.sentences, options.money].count(None) != 2:
        raise UsageError("Give one budget: --words N, --sentences N or --money X.")
    vendor, prices = vendor_prices(database.settings, options.vendor, options.rate)
    rate = prices.rate
    money = None if options.money is None else parse_sum(options.money, "The sum")
    if money is None:
        budget = Budget.of(options.words, options.sentences)
    elif not rate:
        raise UsageError(f"A sum needs the price of a word: --rate, or rate in {SETTINGS_FILE}.")
    elif money < (prices.minimum or 0):
        raise BudgetError(f"{money} is less than {vendor}'s minimum of {prices.minimum}.")
    elif money < rate:
        raise BudgetError(f"{money} does not buy one word at {rate}.")
    else:
        budget = Budget(int(money // rate), "words")
    request = make_request(options, database)
    check_answered(database, request)
    return Purchase(request, budget, money, vendor, prices)
