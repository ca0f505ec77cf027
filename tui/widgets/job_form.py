"""The form of one kind of job, built from its declarations in `corpusal.options`."""

from __future__ import annotations

import shlex
from collections.abc import Iterator
from typing import Any

from textual.widget import AwaitMount
from textual.widgets import Input

from corpusal.options import JOB_OPTIONS, Declared, declared, split_names

from ..text import plain
from .form import Choice, Field, Form, choice_field, path_field, text_field, tick_field

BUDGET_UNITS = ("words", "sentences", "money")  # options that share the one Budget field
STRATEGY_OPTIONS = ("strategy", "strategies")  # options that the strategy list fills in

# Only an order: these come first, and all other options follow as they are declared.
_COMMON = ("preset", "rounds", "seeds", "train", "vendor", "rate", "purpose", "name")


class JobForm(Form):
    """It is empty until `build`, since mounting every job's fields would slow the page's start."""

    def __init__(self, action: str) -> None:
        super().__init__()
        self.action = action
        self.options = {each.name: each for each in declared(JOB_OPTIONS[action])}
        self._units = [name for name in BUDGET_UNITS if name in self.options]
        self.wanted_words = 0  # for the budget, whatever it holds now
        self._suggested = ""
        self._mounting: AwaitMount | None = None

    async def build(self) -> None:
        self._mounting = self._mounting or self.mount_all(list(self._fields()))
        await self._mounting

    def suggest(self, presets: tuple[str, ...], words: int, currency: str) -> None:
        """Fill in what depends on the project: its engine's presets, and a budget."""
        for field in self.query(Field):
            if field.key == "preset":
                field.display = bool(presets)
                field.query_one(Choice).offer({"": "default"} | {name: name for name in presets})
            elif field.key == "budget":
                shown = {"money": currency or "money"}
                field.query_one(Choice).offer({unit: shown.get(unit, unit) for unit in self._units})
                budget, unit = field.query_one(Input), field.query_one(Choice)
                budget.placeholder = "how much"
                if self.wanted_words:
                    budget.value, unit.value, self.wanted_words = str(self.wanted_words), "words", 0
                elif budget.value == self._suggested and unit.chosen == "words":  # untouched
                    budget.value = self._suggested = str(words)

    def show_default_settings(self, defaults: str) -> None:
        for field in self.query(Field):
            if field.key in self.options and self.options[field.key].kind == "settings":
                field.query_one(Input).placeholder = plain(defaults).plain

    def hint(self) -> tuple[str, str] | None:
        """The label and the help of the option whose field has the focus."""
        for field in self.query(Field):
            if field.has_focus_within and field.key:
                name = self.choice("unit") if field.key == "budget" else field.key
                option = self.options[name].option
                default = f" Default: {option.unset}" if option.unset else ""
                return field.label or option.label, option.help + default
        return None

    def value(self, name: str, absent: Any = None) -> Any:
        """One option's value, or `absent` if the form has no field for it."""
        return self._read(self.options[name]) if self.query(f"#{name}") else absent

    def arguments(self) -> dict[str, Any]:
        """The keywords for the job's method of `Project`, apart from the strategies."""
        arguments: dict[str, Any] = {}
        for key in (field.key for field in self.query(Field) if field.display and field.key):
            if key == "budget":
                self.required(key)
                unit = self.choice("unit")
                arguments[unit] = self._read(self.options[unit], key)
            else:
                arguments[key] = self._read(self.options[key])
        return arguments

    def _fields(self) -> Iterator[Field]:
        if self._units:
            units = Choice({unit: unit for unit in self._units}, id="unit")
            yield Field("Budget", Input(compact=True, id="budget"), units)
        for name in dict.fromkeys([*_COMMON, *self.options]):
            if name in self.options and name not in (*BUDGET_UNITS, *STRATEGY_OPTIONS):
                yield _field(self.options[name])

    def _read(self, each: Declared, key: str = "") -> Any:
        """The value of the field `key`, by default the option's own. A blank is the default."""
        key = key or each.name
        if each.kind == "switch":
            return self.ticked(key)
        if _is_choice(each):
            return self.choice(key) or each.default
        if (text := self.text(key)) is None:
            return each.default
        match each.kind:
            case "whole":
                return self.whole_number(key, least=each.option.least)
            case "names":
                return split_names(text)
            case "settings":
                return self._settings(key, text)
        return text

    def _settings(self, key: str, text: str) -> dict[str, str]:
        try:
            pairs = [each.split("=", 1) for each in shlex.split(text)]
            return {name.replace("-", "_"): value for name, value in pairs}
        except ValueError:
            raise self.field_error(key, "are given as KEY=VALUE, such as k=2.") from None


def _is_choice(each: Declared) -> bool:
    return bool(each.option.choices) or each.name == "preset"


def _field(each: Declared) -> Field:
    option = each.option
    if each.kind == "switch":
        return tick_field(each.name, option.label, bool(each.default))
    default = "" if each.default is None else str(each.default)
    if _is_choice(each):
        choices = {choice: choice for choice in (default, *option.choices)}
        return choice_field(each.name, option.label, choices)
    make = path_field if each.kind == "path" else text_field
    return make(each.name, option.label, default, option.unset or option.metavar or "")
