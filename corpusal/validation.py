"""Checking settings, from corpusal.toml or the command line, against a dataclass.

A field's annotation is its rule, as in `Literal["beam", "greedy"]` or `Annotated[int, Ge(1)]`.
"""

import os
import re
from collections.abc import Collection, Mapping
from dataclasses import fields, replace
from difflib import get_close_matches
from functools import cache
from typing import TYPE_CHECKING, Annotated, Any, TypeVar, get_type_hints

from annotated_types import Ge, Gt, Interval

from corpusal.errors import UsageError

if TYPE_CHECKING:
    from _typeshed import DataclassInstance
    from pydantic import TypeAdapter

Record = TypeVar("Record", bound="DataclassInstance")

Count = Annotated[int, Ge(1)]
Natural = Annotated[int, Ge(0)]
Positive = Annotated[float, Gt(0)]
NonNegative = Annotated[float, Ge(0)]
Fraction = Annotated[float, Interval(ge=0, le=1)]

_THOUSANDS = re.compile(r"[1-9][0-9]{0,2}(,[0-9]{3})+")


def validated(base: Record | type[Record], values: Mapping[str, Any], place: str) -> Record:
    """`base`, or a class's defaults, with `values` in place. Text such as "2" becomes a number.

    `place` starts each message, as in `[engine]`. The field `lambda_` is set by the key `lambda`.
    """
    kind = base if isinstance(base, type) else type(base)
    names = {field.name.removesuffix("_"): field.name for field in fields(kind)}
    check_keys(values, names, place)
    changes = {
        names[key]: _converted(kind, names[key], value, f"{place}: {key}")
        for key, value in values.items()
    }
    return base(**changes) if isinstance(base, type) else replace(base, **changes)


def check_keys(
    given: Collection[str], known: Collection[str], place: str, noun: str = "setting"
) -> None:
    """Refuse a misspelt setting rather than run without it."""
    for key in given:
        if key not in known:
            close = get_close_matches(key, known, n=1)
            cure = f"Did you mean {close[0]}?" if close else f"Known: {', '.join(known) or 'none'}."
            raise UsageError(f"{place} has no {noun} {key!r}. {cure}")


def ungrouped(text: str) -> str:
    """A whole number without its thousands separators, as in 5,300. Other text stays as it is."""
    return text.replace(",", "") if _THOUSANDS.fullmatch(text) else text


def ungrouped_decimal(text: str, name: str) -> str:
    """Likewise for 1,199.40. A comma that might be a decimal one is refused."""
    if "," not in text or not re.fullmatch(r"[0-9.,]+", text := text.strip()):
        return text
    whole, point, decimals = text.partition(".")
    if _THOUSANDS.fullmatch(whole) and "," not in decimals:
        if point or whole.count(",") > 1:
            return ungrouped(whole) + point + decimals
        cure = f"Write {ungrouped(text)} or {text.replace(',', '.')}, whichever you mean."
    elif re.fullmatch(r"[0-9]+(\.[0-9]{3})*,[0-9]+", text):
        cure = f"For decimals, write {text.replace('.', '').replace(',', '.')}."
    else:
        return text
    doubt = "a comma may separate thousands or decimals"
    raise UsageError(f"{name} is ambiguous as {text!r}, since {doubt}. {cure}")


def _converted(kind: type, field: str, value: Any, name: str) -> Any:
    from pydantic import ValidationError

    value = os.fspath(value) if isinstance(value, os.PathLike) else value
    try:  # strict for true and false, which would otherwise pass for 1 and 0
        return _adapter(kind, field).validate_python(value, strict=isinstance(value, bool))
    except ValidationError as error:
        rule = re.split(", unable|, got| after validation", error.errors()[0]["msg"])[0]
        rule = "must " + rule.partition("should ")[2] if "should " in rule else f"is wrong ({rule})"
        raise UsageError(f"{name} {rule}, not {value!r}.") from None


@cache
def _adapter(kind: type, field: str) -> "TypeAdapter[Any]":
    from pydantic import ConfigDict, TypeAdapter

    annotation = get_type_hints(kind, include_extras=True)[field]
    config = ConfigDict(allow_inf_nan=False, arbitrary_types_allowed=True)
    return TypeAdapter(annotation, config=config)
