"""The one pass over every line, which leaves the few that a rule or a weight may concern."""

import re
from functools import cache
from itertools import filterfalse

import polars as pl

from corpusal.text.private_files import NUMBERED_SIGN, TRADE_BEYOND_ASCII, WORDED_SIGNS
from corpusal.text.private_forms import is_beyond_ascii
from corpusal.text.private_patterns import RULES

_OTHER_LETTER = r"[^\x00-\xbf\u2000-\u20cf]"  # beyond ASCII, and no quotation mark or the like
_OTHER_FORM = r"[[\d--[0-9]]＃-ｚ]"
_DASHED = r"[0-9][‐-–−]|[‐-–−][0-9]"


def sieve(texts: pl.Series) -> pl.Series:
    """Whether each text is worth a closer look."""
    worded = (*WORDED_SIGNS, *_first_filters(has_digit=False))
    # With only ASCII to tell apart, the automaton is small enough for the processor's cache.
    found = texts.str.contains(re.sub(r"[^\x00-\x7f]", "\0", "|".join(worded)))
    rows = is_beyond_ascii(texts).arg_true()
    lettered = rows.filter(texts.gather(rows).str.contains(_OTHER_LETTER))
    numbered = texts.str.contains("[0-9]").arg_true()
    beyond_ascii = "|".join(filterfalse(str.isascii, worded))
    # Joined with `|`, these would take twice as long.
    for rows, patterns in (
        (lettered, (beyond_ascii, f"{TRADE_BEYOND_ASCII}|{_OTHER_FORM}")),
        (numbered, (NUMBERED_SIGN, "|".join((*_first_filters(has_digit=True), _DASHED)))),
    ):
        chosen = texts.gather(rows)
        for pattern in patterns if len(rows) else ():
            found.scatter(rows.filter(chosen.str.contains(pattern)), True)
    return found


@cache
def _first_filters(*, has_digit: bool) -> tuple[str, ...]:
    chosen = (rule for rule in RULES if rule.has_digit == has_digit)
    return tuple(dict.fromkeys(f"(?:{rule.filters[0]})" for rule in chosen))
