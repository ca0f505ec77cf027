"""Labelled fields, one a line, and reading their values."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable
from contextlib import suppress
from os import scandir
from os.path import commonprefix, split
from pathlib import Path

from textual import on
from textual.containers import HorizontalGroup, VerticalGroup
from textual.content import Content
from textual.suggester import Suggester
from textual.widget import Widget
from textual.widgets import Checkbox, Input, Label, Select

from corpusal.errors import UsageError

from ..text import plain

_WHOLE_NUMBER = re.compile(r"[0-9]{1,15}|[1-9][0-9]{0,2}([,_ ][0-9]{3}){1,4}")
_FLAG = re.compile(r"`[^`]*`|(?<= )--(?P<no>no-)?(?P<name>[a-z-]+)")  # a quoted command stays whole


class Choice(Select[str]):
    """A drop-down list whose options are users' text, and may be replaced while it shows."""

    def __init__(self, options: dict[str, str] | None = None, *, id: str) -> None:
        self.offered = options or {"": ""}
        super().__init__(_prompts(self.offered), allow_blank=False, compact=True, id=id)
        self._announced = next(iter(self.offered))

    @on(Select.Changed)
    def _ignore_initial_value(self, event: Select.Changed) -> None:
        """Textual posts `Changed` for the initial value too, which would load pages twice."""
        if event.value == self._announced:
            event.stop()
        self._announced = self.chosen

    @property
    def chosen(self) -> str:
        return self.value if isinstance(self.value, str) else next(iter(self.offered))

    def offer(self, options: dict[str, str], prefer: str | None = None) -> None:
        """`options` map values to what is shown. The choice stays if it can. Posts nothing."""
        options = options or {"": ""}
        keep = next(key for key in (prefer, self.chosen, *options) if key in options)
        with self.prevent(Select.Changed):
            if list(options.items()) != list(self.offered.items()):
                self.offered = options
                self.set_options(_prompts(options))
            self.value = self._announced = keep
            self.mutate_reactive(vars(Select)["value"])  # the same value may read differently now

    def step(self, by: int = 1) -> None:
        keys = list(self.offered)
        self.value = keys[(keys.index(self.chosen) + by) % len(keys)]


class Field(HorizontalGroup):
    def __init__(self, label: str, *controls: Widget) -> None:
        super().__init__(Label(plain(label)), *controls)
        self.label, self.key = label, controls[0].id


class Tick(Checkbox):
    """Textual's box always holds an X, and shows its state by colour alone."""

    def render(self) -> Content:
        self.BUTTON_INNER = "X" if self.value else " "
        return super().render()


def text_field(key: str, label: str, value: str = "", hint: str = "") -> Field:
    return Field(label, Input(value, placeholder=hint, compact=True, id=key))


def path_field(key: str, label: str, value: str = "", hint: str = "") -> Field:
    paths = _PathSuggester(use_cache=False, case_sensitive=True)
    return Field(label, Input(value, placeholder=hint, suggester=paths, compact=True, id=key))


def choice_field(key: str, label: str, options: dict[str, str] | None = None) -> Field:
    return Field(label, Choice(options, id=key))


def tick_field(key: str, label: str, ticked: bool = False) -> Field:
    return Field("", Tick(plain(label), ticked, compact=True, id=key))


class Form(VerticalGroup):
    """A wrong value raises `UsageError`, and its field takes the focus."""

    def show_only(self, keys: Collection[str]) -> None:
        for field in self.query(Field):
            field.display = field.key in keys

    def clear(self, keys: Iterable[str]) -> None:
        for control in (self.query_one(f"#{key}") for key in keys):
            if isinstance(control, Choice):
                control.value = next(iter(control.offered))
            elif isinstance(control, Checkbox):
                control.value = False
            elif isinstance(control, Input):
                control.clear()

    def without_flags(self, message: str) -> tuple[str, list[str]]:
        """The message with this form's labels for the command line's flags; and those fields."""
        fields, keys = {field.key: field for field in self.query(Field)}, []

        def label(flag: re.Match[str]) -> str:
            if (key := (flag["name"] or "").replace("-", "_")) not in fields:
                return flag[0]
            keys.append(key)
            control = self.query_one(f"#{key}")
            name = control.label.plain if isinstance(control, Checkbox) else fields[key].label
            if isinstance(control, Choice) and "yes" in control.offered:
                name += f": {control.offered['no' if flag['no'] else 'yes']}"
            return f"“{name}”"

        return _FLAG.sub(label, message), keys

    def text(self, key: str) -> str | None:
        return self.query_one(f"#{key}", Input).value.strip() or None

    def required(self, key: str) -> str:
        if (text := self.text(key)) is None:
            raise self.field_error(key, "is needed.")
        return text

    def whole_number(self, key: str, *, least: int = 1) -> int:
        text = self.required(key)
        if not _WHOLE_NUMBER.fullmatch(text) or int(re.sub(r"\D", "", text)) < least:
            raise self.field_error(key, f"must be a whole number from {least} up, not {text!r}.")
        return int(re.sub(r"\D", "", text))

    def choice(self, key: str) -> str:
        return self.query_one(f"#{key}", Choice).chosen

    def ticked(self, key: str) -> bool:
        return self.query_one(f"#{key}", Checkbox).value

    def field_error(self, key: str, fault: str) -> UsageError:
        self.query_one(f"#{key}").focus()
        label = next(field.label for field in self.query(Field) if field.key == key)
        return UsageError(f"{label} {fault}")


class _PathSuggester(Suggester):
    """Completes as far as a shell would. The right arrow accepts."""

    async def get_suggestion(self, value: str) -> str | None:
        folder, start = split(value)
        names = []
        unusable = OSError, RuntimeError, ValueError  # no such folder, user or character
        with suppress(*unusable), scandir(Path(folder).expanduser()) as entries:
            names = [e.name + "/" * e.is_dir() for e in entries if e.name.startswith(start)]
        rest = commonprefix(names).removeprefix(start)  # noqa: RUF071 (of names, not of paths)
        return value + rest if rest and rest.isprintable() else None


def _prompts(options: dict[str, str]) -> Iterable[tuple[Content, str]]:
    return [(plain(shown), key) for key, shown in options.items()]
