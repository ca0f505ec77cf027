"""Text and numbers as a terminal may show them."""

import re
from decimal import ROUND_HALF_UP, Decimal

# Control characters, and the marks that would reorder the rest of a terminal's line.
_UNSAFE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
)


def printable(text: str) -> str:
    """With each character that a terminal would obey spelt out instead, as in `\\x1b`."""
    return _UNSAFE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def significant(score: float) -> str:
    """Scores range from 1e-9 to 1e6, so fixed decimals would show some as 0."""
    return f"{score:,.0f}" if 10_000 <= abs(score) < 1e15 else f"{score:.4g}"


def money(amount: Decimal | float | None, currency: str = "") -> str:
    return "" if amount is None else f"{cents(amount):,} {currency}".strip()


def cents(amount: Decimal | float) -> Decimal:
    """Rounded as invoices are: half a cent goes up."""
    return Decimal(str(amount)).quantize(Decimal("0.01"), ROUND_HALF_UP)


def counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def in_language(name: str, language: str | None) -> str:
    return f"{name} ({language})" if language else name


def command_in(language: str | None) -> str:
    """How a command on that language starts."""
    return f"corpusal --target {language}" if language else "corpusal"


def saving(share: float | None, absent: str = "–") -> str:
    """A loss has no bound, and beyond twice the words its size says little."""
    return absent if share is None else "<-100%" if share < -1 else f"{share:z.0%}"


def percent(share: float) -> str:
    return "<1%" if 0 < share < 0.005 else f"{share:.0%}"
