"""The terms of a purchase: how much, from whom, at what rate."""

import json
from dataclasses import asdict, dataclass
from decimal import Decimal
from typing import Self

from corpusal.errors import BudgetError, UsageError
from corpusal.selection import Budget
from corpusal.selection.request import Request
from corpusal.settings import SETTINGS_FILE, Amount, Settings, parse_amount


@dataclass(frozen=True)
class Terms:
    request: Request
    budget: Budget
    money: Decimal | None = None  # where the budget was given as a sum
    vendor: str | None = None
    rate: Decimal | None = None

    def to_json(self) -> str:
        return json.dumps(asdict(self), default=str)

    @classmethod
    def from_json(cls, text: str) -> Self:
        stored = json.loads(text)
        request = Request(**{**stored["request"], "sample": tuple(stored["request"]["sample"])})
        money, rate = (
            None if stored[key] is None else Decimal(stored[key]) for key in ("money", "rate")
        )
        return cls(request, Budget(**stored["budget"]), money, stored["vendor"], rate)


def agree_terms(
    settings: Settings,
    request: Request,
    *,
    words: int | None = None,
    sentences: int | None = None,
    money: Amount | None = None,
    vendor: str | None = None,
    rate: Amount | None = None,
) -> Terms:
    if [words, sentences, money].count(None) != 2:
        raise UsageError("Give one budget: --words N, --sentences N or --money X.")
    agreed = rate_of(settings, vendor, rate)
    if money is not None:
        money = parse_amount(money, "The sum")
        if not agreed:
            raise UsageError(
                f"A sum needs the price of a word: --rate, or rate in {SETTINGS_FILE}."
            )
        if money < agreed:
            raise BudgetError(f"{money} does not buy one word at {agreed}.")
        return Terms(request, Budget(int(money // agreed), "words"), money, vendor, agreed)
    amount = sentences if words is None else words
    if amount is None or amount != int(amount) or amount < 1:
        raise UsageError(f"The budget must be a whole number from 1 up, not {amount}.")
    budget = Budget(int(amount), "sentences" if words is None else "words")
    return Terms(request, budget, None, vendor, agreed)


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
