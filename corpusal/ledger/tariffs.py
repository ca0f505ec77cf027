"""What a vendor charges, as `[vendors]` in corpusal.toml says."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from decimal import Decimal
from itertools import pairwise
from typing import Any

from corpusal.errors import UsageError
from corpusal.settings import SETTINGS_FILE, Amount, Settings, parse_amount
from corpusal.validation import check_keys

LOWEST_BAND = 50  # weaker matches are not looked for


@dataclass(frozen=True)
class Prices:
    rate: Decimal | None = None
    bands: Mapping[int, Decimal] = field(default_factory=dict)  # by lowest match: share of the rate
    minimum: Decimal | None = None  # of an order
    post_editing_rate: Decimal | None = None  # in place of the rate, for an order sent with drafts

    def band(self, match: int | None) -> int:
        return max((lowest for lowest in self.bands if lowest <= (match or 0)), default=0)

    def share(self, match: int | None) -> Decimal:
        return self.bands.get(self.band(match), Decimal(1))


def vendor_prices(
    settings: Settings, vendor: str | None, rate: Amount | None
) -> tuple[str | None, Prices]:
    """The vendor's name as `[vendors]` spells it, and its prices. A given `rate` comes first."""
    prices, vendor = Prices(settings.rate), settings.vendor if vendor is None else vendor
    if vendor is not None:
        if not (vendor := vendor.strip()) or not vendor.isprintable():
            raise UsageError(f"{vendor!r} cannot name a vendor.")
        listed = settings.table("vendors")
        vendor = next((name for name in listed if is_same_vendor(name, vendor)), vendor)
        if vendor in listed:
            prices = _listed_prices(listed[vendor], prices, f"[vendors.{vendor}]")
        elif listed and rate is None:
            raise UsageError(
                f"{vendor} is not under [vendors] in {SETTINGS_FILE}, which has"
                f" {', '.join(listed)}. Check the name, or give its rate."
            )
    if rate is not None:
        name = f"The rate of {vendor}" if vendor else "The rate"
        prices = replace(prices, rate=parse_amount(rate, name))
    if prices.rate is None and prices != Prices():
        raise UsageError(f"[vendors.{vendor}] needs a rate, the price of one word.")
    return vendor, prices


def is_same_vendor(name: str | None, other: str | None) -> bool:
    return (name or "").strip().casefold() == (other or "").strip().casefold()


def _listed_prices(entry: Any, default: Prices, place: str) -> Prices:
    table = dict(entry) if isinstance(entry, Mapping) else {"rate": entry}
    check_keys(table, vars(default), place)
    bands = _bands(table.pop("bands", {}), f"{place}: bands")
    sums = {key: parse_amount(value, f"{place}: {key}") for key, value in table.items()}
    return replace(default, bands=bands, **sums)


def _bands(table: Any, name: str) -> dict[int, Decimal]:
    if not isinstance(table, Mapping) or not all(
        key.isdecimal() and LOWEST_BAND <= int(key) <= 100 for key in table
    ):
        raise UsageError(
            f"{name} must give a share for each lowest match, from {LOWEST_BAND} to 100, as in"
            " { 95 = 0.3, 75 = 0.6 }."
        )
    bands = {int(key): parse_amount(table[key], name) for key in sorted(table, key=int)}
    if any(better > worse for worse, better in pairwise([Decimal(1), *bands.values()])):
        raise UsageError(
            f"{name} must be shares of the rate, such as 0.3 for 30%, and a better match cannot"
            " cost more than a worse one."
        )
    return bands
