"""Keys under which sentences count as the same.

Projects store hashes of these keys, so a change here needs a migration.
"""

from collections.abc import Callable
from functools import cache

import polars as pl

from corpusal.text.messages import without_tags
from corpusal.text.words import only

# A number touches no Latin letter: H1N1 and H5N1 are different words.
_NUMBER = r"(?-u:\b)[0-9]+(?:[.,:/ -][0-9]+)*(?-u:\b)|[\d--[0-9]]+"
# Lower case is all that folding does to these, which spares most lines the rest of the work.
_MAY_NEED_FOLDING = r"[^ -~à-öø-ÿÀ-ÖØ-Þ\u2010\u2012-\u2016\u2018-\u2022€£«»]"
# What capitals lose or change in Turkish, Lithuanian and Greek. Software that does not know the
# language turns "istanbul" into "ISTANBUL", so the dotted and the dotless i are one letter here.
_LANGUAGES_OWN = {"i\u0307": "i", "j\u0307": "j", "į\u0307": "į", "ı": "i"} | dict(
    zip("άέήίόύώΐΰϊϋ", "αεηιουωιυιυ", strict=True)
)


def loose_key(texts: pl.Expr) -> pl.Expr:
    """Equal for texts that differ only in case, spacing, punctuation and tags."""
    return _key_of_untagged(texts, _loose_key)


def near_key(texts: pl.Expr) -> pl.Expr:
    """Equal also for texts that differ in numbers. Null, for "the loose key", if there is none."""
    return _key_of_untagged(texts, _near_key)


def _key_of_untagged(texts: pl.Expr, key: Callable[[pl.Expr], pl.Expr]) -> pl.Expr:
    def keys(batch: pl.Series) -> pl.Series:
        lazy = without_tags(batch).to_frame("text").lazy()
        return lazy.select(key(pl.col("text"))).collect(engine="in-memory").to_series()

    return texts.map_batches(keys, pl.String, is_elementwise=True)


def _loose_key(texts: pl.Expr) -> pl.Expr:
    bare = _folded(texts).str.replace_all(" ", "", literal=True)
    bare = bare.str.replace_all(r"[\p{P}\p{Cf}`]+", "")
    return pl.when(bare == "").then(texts).otherwise(bare)


def _near_key(texts: pl.Expr) -> pl.Expr:
    key = _loose_key(only(texts, texts.str.contains(r"\d")).str.replace_all(_NUMBER, "0"))
    return key.replace("", None)


def _folded(texts: pl.Expr) -> pl.Expr:
    """Unicode's full case folding, of the compatibility forms: "STRASSE" is "Straße"."""
    is_special = texts.str.contains(_MAY_NEED_FOLDING)
    special = only(texts, is_special).str.replace_all("´", "", literal=True).str.normalize("NFKC")
    special = (
        special.str.to_lowercase().str.replace_many(_foldings()).str.replace_many(_LANGUAGES_OWN)
    )
    return pl.when(is_special).then(special).otherwise(texts.str.to_lowercase())


@cache
def _foldings() -> dict[str, str]:
    """From lower case to folded, where they differ. All such letters lie below U+ABC0."""
    letters = (letter for letter in map(chr, range(0xABC0)) if letter.lower() == letter)
    return {c: c.casefold() for c in letters if c.casefold() != c}
