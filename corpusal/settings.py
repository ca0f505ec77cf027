"""`corpusal.toml`: a project's languages, prices and defaults."""

import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal, InvalidOperation
from pathlib import Path
from typing import Any

from corpusal.errors import InputError, UsageError
from corpusal.validation import check_keys, validated

SETTINGS_FILE = "corpusal.toml"

Amount = Decimal | float | int | str

_LANGUAGE_CODE = re.compile(r"[A-Za-z]{2,3}([-_][A-Za-z0-9]{2,8})*(@[A-Za-z]+)?")
_LARGEST_AMOUNT = 10**12  # what the ledger's DECIMAL(18, 6) holds
_RATE_PLACES = 6
_KEYS = ("source", "target", "rate", "budget", "currency", "strategy", "metric", "case_fold")
_TABLES = ("vendors", "database", "engine", "strategies", "metrics", "oov", "private")


@dataclass(frozen=True)
class Settings:
    source: str
    target: str
    rate: Decimal | None = None  # price of one billed word
    budget: Decimal | None = None  # all that may be spent, pending batches included
    currency: str = ""
    strategy: str = "coverage"
    case_fold: bool = True
    tables: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    metric: str = "bleu"  # the one that curves lead with, and that is forecast

    def __post_init__(self) -> None:
        for code in (self.source, self.target):
            if not isinstance(code, str) or not _LANGUAGE_CODE.fullmatch(code):
                raise UsageError(f"{code!r} is not a language code; use one such as en or pt-BR.")
        if self.budget is not None and not self.rate:
            raise UsageError("An overall budget needs a rate, the price of one word.")

    def table(self, name: str) -> dict[str, Any]:
        """The `[name]` table, empty if absent. The part that it configures checks its keys."""
        return dict(self.tables.get(name, {}))


def parse_amount(value: Amount, name: str) -> Decimal:
    """An exact sum of money: in floats, 0.3 would not buy three words at 0.1."""
    try:
        amount = Decimal(str(value))
    except InvalidOperation:
        raise UsageError(f"{name} must be a number such as 0.12, not {value!r}.") from None
    if not amount.is_finite() or not 0 <= amount < _LARGEST_AMOUNT:
        raise UsageError(f"{name} must be from 0 up to a trillion, not {value}.")
    if amount != round(amount, _RATE_PLACES):
        raise UsageError(f"{name} may have at most {_RATE_PLACES} decimal places, not {value}.")
    return amount


def load_settings(folder: Path) -> Settings:
    path = folder / SETTINGS_FILE
    try:
        document = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        tables = {key: value for key, value in document.items() if isinstance(value, dict)}
        values = {key: value for key, value in document.items() if key not in tables}
        check_keys(values, _KEYS, "the file")
        check_keys(tables, _TABLES, "the file", "table")
        for name, table in tables.items():  # TOML puts a line into the table above it
            if name in ("vendors", "database", "metrics", "private") and (
                strays := table.keys() & set(_KEYS)
            ):
                raise UsageError(f"move {min(strays)} above [{name}], or it has no effect.")
        for key in ("source", "target"):
            if key not in values:
                raise UsageError(f'it needs a line such as {key} = "en".')
        for key in values.keys() & {"rate", "budget"}:
            values[key] = parse_amount(values[key], key)
        if isinstance(values.get("metric"), str):
            values["metric"] = values["metric"].lower()
        return validated(Settings, {**values, "tables": tables}, "the file")
    except (OSError, UnicodeError, tomllib.TOMLDecodeError, UsageError) as error:
        raise InputError(str(error), path) from None


def write_settings(settings: Settings, folder: Path) -> None:
    """Write a new project's file, with the unset keys as comments to fill in."""
    import tomlkit

    def line(key: str, value: object, example: object, meaning: str) -> str:
        shown = example if value is None else value
        text = format(shown, "f") if isinstance(shown, Decimal) else tomlkit.item(shown).as_string()
        return f"{'# ' if value is None else ''}{key} = {text}".ljust(26) + f" # {meaning}"

    lines = [
        line("source", settings.source, "", "fixed once text is added"),
        line("target", settings.target, "", "the language to translate into"),
        line("rate", settings.rate, Decimal("0.12"), "price of one source word"),
        line("budget", settings.budget, 5000, "all that may be spent, pending batches included"),
        line(
            "currency",
            settings.currency or None,
            "EUR",
            "shown beside sums; fixed by the first order",
        ),
        line("strategy", settings.strategy, "", "what `select` uses by default"),
        line("metric", None, "chrf", "what curves lead with, and `plan` forecasts"),
        line("case_fold", settings.case_fold, "", "n-grams ignore case; fixed once text is added"),
    ]
    tables = f"\n{tomlkit.dumps(settings.tables)}" if settings.tables else ""
    (folder / SETTINGS_FILE).write_text("\n".join(lines) + "\n" + tables, encoding="utf-8")
