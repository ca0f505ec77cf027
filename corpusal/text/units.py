"""Units of measure and money: their names in a language, and their sizes."""

import re
from collections import defaultdict
from functools import cache

from corpusal.text.number_words import fold, locale_of, spaced

# By CLDR's name, which begins with the dimension: the size, and the symbols of every language.
_UNITS = {
    "mass-microgram": (1e-6, "µg μg mcg ug"),
    "mass-milligram": (1e-3, "mg ملغ مغ مجم"),
    "mass-gram": (1, "g gr"),
    "mass-kilogram": (1e3, "kg kgs kilo kilos 公斤"),
    "mass-tonne": (1e6, "tonne tonnes ton tons"),
    "mass-ounce": (28.35, "oz"),
    "mass-pound": (453.6, "lb lbs"),
    "volume-microliter": (1e-6, "µl μl"),
    "volume-milliliter": (1e-3, "ml cc مل"),
    "volume-centiliter": (1e-2, "cl"),
    "volume-deciliter": (0.1, "dl"),
    "volume-liter": (1, "l"),
    "volume-gallon": (3.785, "gal"),
    "volume-teaspoon": (0.00493, "tsp"),
    "volume-tablespoon": (0.01479, "tbsp"),
    "length-nanometer": (1e-9, "nm"),
    "length-micrometer": (1e-6, "µm μm"),
    "length-millimeter": (1e-3, "mm"),
    "length-centimeter": (1e-2, "cm"),
    "length-meter": (1, "m"),
    "length-kilometer": (1e3, "km kms kph"),
    "length-inch": (0.0254, ""),
    "length-foot": (0.3048, "ft"),
    "length-yard": (0.9144, "yd"),
    "length-mile": (1609.3, "mph"),
    "area-hectare": (1e4, ""),
    "area-acre": (4047, ""),
    "duration-millisecond": (1e-3, "ms"),
    "duration-second": (1, "s sec"),
    "duration-minute": (60, "min mins"),
    "duration-hour": (3600, "h hr hrs"),
    "duration-day": (86400, ""),
    "duration-week": (604_800, ""),
    "duration-month": (2_629_800, ""),
    "duration-year": (31_557_600, ""),
    "temperature-celsius": (1, "°c ºc ℃ °с celsius"),
    "temperature-fahrenheit": (1, "°f ºf ℉ fahrenheit"),
    "digital-kilobyte": (1e3, "kb kib"),
    "digital-megabyte": (1e6, "mb mib"),
    "digital-gigabyte": (1e9, "gb gib"),
    "digital-terabyte": (1e12, "tb tib"),
    "frequency-hertz": (1, "hz"),
    "frequency-kilohertz": (1e3, "khz"),
    "frequency-megahertz": (1e6, "mhz"),
    "frequency-gigahertz": (1e9, "ghz"),
    "power-watt": (1, "w"),
    "power-kilowatt": (1e3, "kw"),
    "power-megawatt": (1e6, "mw"),
    "energy-kilojoule": (1, "kj"),
    "energy-kilocalorie": (4.184, "kcal"),
    "energy-kilowatt-hour": (3600, "kwh"),
    "voltage-millivolt": (1e-3, "mv"),
    "voltage-volt": (1, "v volt volts"),
    "voltage-kilovolt": (1e3, "kv"),
    "pressure-kilopascal": (1, "kpa"),
    "pressure-megapascal": (1e3, "mpa"),
    "pressure-bar": (100, "bar"),
    "pressure-pound-force-per-square-inch": (6.895, "psi"),
    "concentr-percent": (1e-2, "% ％ ٪"),
    "concentr-permille": (1e-3, "‰"),
    "money-dollar": (0, "$ usd dollar dollars dolar dolares dollari доллар 美元 ドル 달러 دولار"),
    "money-euro": (0, "€ eur euro euros евро євро ευρω 欧元 歐元 ユーロ 유로 يورو"),
    "money-pound": (0, "£ gbp 英镑 英鎊"),
    "money-yen": (0, "¥ jpy yen yenes cny yuan 円 日元"),
    "money-franc": (0, "chf"),
    "money-rupee": (0, "₹ inr"),
    "money-rouble": (0, "₽ руб рублеи"),
}
# Symbols that may stand before their number.
LEADING = ("$", "€", "£", "¥", "₹", "%", "٪", "usd", "eur", "gbp", "jpy", "chf", "inr")
_SHORTEST_LATIN_NAME = 3  # "in", "a" and "mi" are mostly other words


@cache
def unit_names(language: str) -> dict[str, frozenset[str]]:
    """Each folded name or symbol, with the units that it can stand for."""
    names = defaultdict(set)
    # Babel formats one form at a time, and has no public list of them.
    patterns = locale_of(language)._data["unit_patterns"]
    for unit, (_, symbols) in _UNITS.items():
        for symbol in symbols.split():
            names[fold(symbol)].add(unit)
        for width in ("long", "short"):
            for pattern in patterns.get(unit, {}).get(width, {}).values():
                name = spaced(fold(pattern.replace("{0}", "")))
                if len(name) >= _SHORTEST_LATIN_NAME or re.search(r"[^\0-\u024f]|[a-z]{2}", name):
                    names[name].add(unit)
    for name in [name for name in names if name.endswith(("meter", "meters", "liter", "liters"))]:
        names[re.sub("er(s?)$", r"re\1", name)] |= names[name]
    for units in names.values():
        if "mass-pound" in units:
            units.add("money-pound")
    return {name: frozenset(units) for name, units in names.items() if name not in ("in", "mi")}


def is_conversion(value: float, unit: str, other_value: float, other_unit: str) -> bool:
    """Whether these are one amount in two units, but for rounding: 5 miles and 8 km."""
    if unit == other_unit or dimension(unit) != dimension(other_unit) or dimension(unit) == "money":
        return False
    if dimension(unit) == "temperature":
        celsius, fahrenheit = (value, other_value)[:: 1 if unit.endswith("celsius") else -1]
        return abs(celsius - (fahrenheit - 32) / 1.8) <= max(0.6, celsius * 0.03)
    factor = _UNITS[unit][0] / _UNITS[other_unit][0]
    is_metric = f"{factor:e}".startswith("1.000000")
    return abs(value * factor - other_value) <= (1e-9 if is_metric else 0.1) * abs(other_value)


def dimension(unit: str) -> str:
    return unit.partition("-")[0]
