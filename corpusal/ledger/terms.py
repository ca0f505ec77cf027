"""The terms of a purchase: how much, from whom, at what rate."""

import json
from dataclasses import dataclass
from decimal import Decimal

from corpusal.errors import BudgetError, UsageError
from corpusal.options import PurchaseOptions
from corpusal.selection import Budget
from corpusal.selection.aim import stored_aim
from corpusal.selection.request import Request
from corpusal.settings import SETTINGS_FILE, Amount, Settings, parse_amount
from corpusal.store import Connection, Database


@dataclass(frozen=True)
class Terms:
    request: Request
    budget: Budget
    money: Decimal | None = None  # where the budget was given as a sum
    vendor: str | None = None
    rate: Decimal | None = None

    def to_json(self) -> str:
        return json.dumps(
            vars(self) | {"request": self.request.choices(), "budget": vars(self.budget)},
            default=str,
        )


def stored_terms(db: Connection, batch: int, *, with_aim: bool = False) -> Terms:
    query = "SELECT request, aim_id FROM private.batch WHERE experiment_id = 0 AND number = $batch"
    ((text, aim),) = db.rows(query, batch=batch)
    stored = json.loads(text)
    request = Request(**stored["request"], aimed_at=stored_aim(db, aim) if with_aim else None)
    money, rate = (
        None if stored[key] is None else Decimal(stored[key]) for key in ("money", "rate")
    )
    return Terms(request, Budget(**stored["budget"]), money, stored["vendor"], rate)


def agree_terms(database: Database, options: PurchaseOptions) -> Terms:
    if [options.words, options.sentences, options.money].count(None) != 2:
        raise UsageError("Give one budget: --words N, --sentences N or --money X.")
    rate = rate_of(database.settings, options.vendor, options.rate)
    money = None if options.money is None else parse_amount(options.money, "The sum")
    if money is None:
        budget = Budget.of(options.words, options.sentences)
    elif not rate:
        raise UsageError(f"A sum needs the price of a word: --rate, or rate in {SETTINGS_FILE}.")
    elif money < rate:
        raise BudgetError(f"{money} does not buy one word at {rate}.")
    else:
        budget = Budget(int(money // rate), "words")
    return Terms(Request.of(options, database), budget, money, options.vendor, rate)


def rate_of(settings: Settings, vendor: str | None, rate: Amount | None) -> Decimal | None:
    """The rate given, or the vendor's under [vendors], or the project's."""
    if vendor is not None and (not vendor.strip() or not vendor.isprintable()):
        raise UsageError(f"{vendor!r} cannot name a vendor.")
    if rate is None and vendor is not None:
        listed = settings.table("vendors")
        rate = listed.get(vendor)
        if listed and rate is None:
            raise UsageError(
                f"{vendor} is not under [vendors] in {SETTINGS_FILE}, which has"
                f" {', '.join(listed)}. Check the name, or give its rate."
            )
    if rate is None:
        return settings.rate
    return parse_amount(rate, f"The rate of {vendor}" if vendor else "The rate")
