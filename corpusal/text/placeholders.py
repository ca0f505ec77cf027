"""Codes that stand for words which a program fills in, such as `{name}` and `%s`.

Projects store word counts and n-grams that leave these out, so a change here needs a migration.
"""

import re

import polars as pl

_PRINTF = r"[-+#]?[0-9]*(?:\.[0-9]+)?(?:ll?|z)?[sdiufxXc]"

# For `re` and polars alike, so it has no lookaround and no groups. Compile it with `re.ASCII`, or
# the `%d` of `有%d个` is missed.
PLACEHOLDER = "|".join(
    (
        r"\$?\{\{\{?[^{}]{1,80}\}\}\}?",  # {{ user.name | upper }}
        r"\{ ?\$[A-Za-z][A-Za-z0-9_-]* ?\}",  # Fluent's { $user }
        # {}, {0}, {user.name!r}, {0:N2}, {price, number}, ${HOME}, %{count}
        r"[$%#]?\{(?:[A-Za-z0-9_@][A-Za-z0-9_.\[\]-]*)?(?:![rsa])?"
        r"(?::[^{} ;]*|, ?(?:number|date|time)[^{}]*)?\}",
        rf"%(?:[0-9]+\$|\([A-Za-z0-9_.-]+\))(?:{_PRINTF}|[@r])",  # %1$s, %(name)s
        rf"%{_PRINTF}\b|%@",  # not the start of a word, as in "50%de"
        r"\B%[A-Za-z_][A-Za-z0-9_]{2,}%",  # %name%
        r"\B%[sd]",  # %dms
    )
)
PLACEHOLDERS = re.compile(PLACEHOLDER, re.ASCII)

_IN_POLARS = PLACEHOLDER.replace(r"\b", r"(?-u:\b)").replace(r"\B", r"(?-u:\B)")
# An ICU choice has text to translate in its braces: `{n, plural, one {file} other {files}}`.
_CHOICE = r"\{ ?\w+ ?, ?(?:plural|select|selectordinal) ?,"


def has_placeholders(texts: pl.Expr) -> pl.Expr:
    return texts.str.contains(_IN_POLARS) & ~texts.str.contains(_CHOICE)


def replace_placeholders(texts: pl.Expr, by: str) -> pl.Expr:
    return texts.str.replace_all(_IN_POLARS, by)


def without_placeholders(texts: pl.Series) -> pl.Series:
    """Cleaned texts with a space, or nothing, in the place of each placeholder."""
    suspects = texts.str.contains("[{%]").arg_true()
    if suspects.is_empty():
        return texts
    text = pl.col("text")
    bare = replace_placeholders(text, " ").str.replace_all("  +", " ").str.strip_chars(" ")
    changed = pl.when(has_placeholders(text)).then(bare).otherwise(text)
    return texts.clone().scatter(
        suspects, texts.gather(suspects).to_frame("text").select(changed).to_series()
    )
