"""`corpusal.toml`: a project's languages, prices and defaults."""

import re
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal, InvalidOperation
from pathlib import Path
from typing import Any

from corpusal.errors import InputError, UsageError
from corpusal.validation import check_keys, ungrouped_decimal, validated

SETTINGS_FILE = "corpusal.toml"

Amount = Decimal | float | int | str

_LANGUAGE_CODE = re.compile(r"[A-Za-z]{2,3}([-_][A-Za-z0-9]{2,8})*(@[A-Za-z]+)?")
_LARGEST_AMOUNT = 10**12  # what the ledger's DECIMAL(18, 6) holds
_RATE_PLACES = 6
_GROUPED_OR_NOT = re.compile(r"([1-9][0-9]{0,2})[.,]([0-9]{3})")
_KEYS = ("source", "target", "rate", "budget", "currency", "strategy", "metric", "case_fold")
_TABLES = ("vendors", "database", "engine", "strategies", "metrics", "oov", "private", "languages")
_LANGUAGE_KEYS = ("rate", "weight", "vendor", "vendors", "engine")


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
    several: tuple[str, ...] = ()  # all the target languages, if there are more than one
    weight: Decimal = Decimal(1)  # of this language's gains, when one budget is split
    vendor: str | None = None  # this language's usual one

    def __post_init__(self) -> None:
        for code in (self.source, *self.targets):
            if not isinstance(code, str) or not _LANGUAGE_CODE.fullmatch(code):
                raise UsageError(f"{code!r} is not a language code; use one such as en or pt-BR.")
        if len(set(map(_folded, self.targets))) < len(self.targets):
            raise UsageError(f"A target language stands twice in {', '.join(self.targets)}.")
        check_keys(self.table("languages"), self.targets, "[languages]", "target language")
        rates = [self._own(code).get("rate", self.rate) for code in self.targets]
        if self.budget is not None and not all(rates):
            raise UsageError("An overall budget needs a rate, the price of one word.")

    @property
    def targets(self) -> tuple[str, ...]:
        return self.several or (self.target,)

    def in_language(self, target: str) -> "Settings":
        """With what `[languages.TARGET]` says in place of what holds for all."""
        code = next((code for code in self.targets if _folded(code) == _folded(target)), None)
        if code is None:
            raise UsageError(
                f"The project translates into {', '.join(self.targets)}, and not into {target}."
                " `corpusal add language` adds one."
            )
        own, tables = self._own(code), dict(self.tables)
        if engine := own.pop("engine", None):
            tables["engine"] = self.table("engine") | engine
        if vendors := own.pop("vendors", None):
            listed = self.table("vendors")
            tables["vendors"] = listed | {
                name: _as_prices(listed.get(name, {})) | _as_prices(entry)
                for name, entry in vendors.items()
            }
        return replace(self, target=code, tables=tables, **own)

    def _own(self, code: str) -> dict[str, Any]:
        place, own = f"[languages.{code}]", self.table("languages").get(code, {})
        if not isinstance(own, Mapping):
            raise UsageError(f"{place} must be a table, with lines such as rate = 0.12.")
        check_keys(own, _LANGUAGE_KEYS, place)
        for key, kind in {"vendor": str, "vendors": Mapping, "engine": Mapping}.items():
            if key in own and not isinstance(own[key], kind):
                raise UsageError(f"{place}: {key} must be a {'name' if kind is str else 'table'}.")
        sums = own.keys() & {"rate", "weight"}
        return {**own, **{key: parse_amount(own[key], f"{place}: {key}") for key in sums}}

    def table(self, name: str) -> dict[str, Any]:
        """The `[name]` table, empty if absent. The part that it configures checks its keys."""
        return dict(self.tables.get(name, {}))


def _folded(code: str) -> str:
    return code.lower().replace("_", "-")


def _as_prices(entry: Any) -> dict[str, Any]:
    return dict(entry) if isinstance(entry, Mapping) else {"rate": entry}


def parse_targets(targets: str | Sequence[str]) -> dict[str, Any]:
    """The fields `target` and `several`, from a list or from codes with commas between."""
    codes = [code.strip() for code in targets.split(",")] if isinstance(targets, str) else targets
    if not isinstance(codes, Sequence) or not codes:
        raise UsageError(f"{targets!r} is not a language code; use one such as en or pt-BR.")
    return {"target": codes[0], "several": tuple(codes) if len(codes) > 1 else ()}


def parse_amount(value: Amount, name: str) -> Decimal:
    """An exact sum of money: in floats, 0.3 would not buy three words at 0.1."""
    try:
        amount = Decimal(ungrouped_decimal(str(value), name))
    except InvalidOperation:
        raise UsageError(f"{name} must be a number such as 0.12, not {value!r}.") from None
    if not amount.is_finite() or not 0 <= amount < _LARGEST_AMOUNT:
        raise UsageError(f"{name} must be from 0 up to a trillion, not {value}.")
    if amount != round(amount, _RATE_PLACES):
        raise UsageError(f"{name} may have at most {_RATE_PLACES} decimal places, not {value}.")
    return amount


def parse_sum(value: Amount, name: str) -> Decimal:
    """An amount that is not a rate. Much of the world writes five thousand as 5.000."""
    if isinstance(value, str) and (found := _GROUPED_OR_NOT.fullmatch(value.strip())):
        whole, rest = found.groups()
        decimals = rest[:2] if rest.endswith("0") else f"{rest}0"  # three would be refused again
        raise UsageError(
            f"{name} is ambiguous as {value!r}, since its mark may separate thousands or decimals."
            f" Write {whole}{rest} or {whole}.{decimals}, whichever you mean."
        )
    return parse_amount(value, name)


def load_settings(folder: Path) -> Settings:
    path = folder / SETTINGS_FILE
    try:
        return parse_settings(path.read_text(encoding="utf-8-sig"))
    except (OSError, UnicodeError, tomllib.TOMLDecodeError, UsageError) as error:
        raise InputError(str(error), path) from None


def parse_settings(text: str) -> Settings:
    document = tomllib.loads(text)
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
    values |= parse_targets(values["target"])
    return validated(Settings, {**values, "tables": tables}, "the file")


def write_settings(settings: Settings, folder: Path) -> None:
    """Write a new project's file, with the unset keys as comments to fill in."""
    import tomlkit

    def line(key: str, value: object, example: object, meaning: str) -> str:
        shown = example if value is None else value
        text = format(shown, "f") if isinstance(shown, Decimal) else tomlkit.item(shown).as_string()
        return f"{'# ' if value is None else ''}{key} = {text}".ljust(26) + f" # {meaning}"

    lines = [
        line("source", settings.source, "", "fixed once text is added"),
        line("target", ",".join(settings.targets), "", "to translate into; see `add language`"),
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
