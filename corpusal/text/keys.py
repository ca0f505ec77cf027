"""Keys under which sentences count as the same.

Projects store hashes of these keys, so a change here needs a migration.
"""

from functools import cache

import polars as pl

from corpusal.text.messages import without_tags
from corpusal.text.shortcuts import changed, is_ascii

# A number touches no Latin letter: H1N1 and H5N1 are different words.
_NUMBER = r"(?-u:\b)[0-9]+(?:[.,:/ -][0-9]+)*(?-u:\b)|[\d--[0-9]]+"
# Lower case is all that folding does to these, which spares most lines the rest of the work.
_MAY_NEED_FOLDING = r"[^ -~à-öø-ÿÀ-ÖØ-Þ\u2010\u2012-\u2016\u2018-\u2022€£«»]"
_PUNCTUATION = r"[\p{P}\p{Cf}`]+"
_ASCII_PUNCTUATION = b"!\"#%&'()*,-./:;?@[\\]_{}`"  # all that the pattern finds in ASCII
# What capitals lose or change in Turkish, Lithuanian and Greek. Software that does not know the
# language turns "istanbul" into "ISTANBUL", so the dotted and the dotless i are one letter here.
_LANGUAGES_OWN = {"i\u0307": "i", "j\u0307": "j", "į\u0307": "į", "ı": "i"} | dict(
    zip("άέήίόύώΐΰϊϋ", "αεηιουωιυιυ", strict=True)
)


def loose_key(texts: pl.Expr) -> pl.Expr:
    """Equal for texts that differ only in case, spacing, punctuation and tags."""
    return texts.map_batches(
        lambda batch: _loose_keys(without_tags(batch)), pl.String, is_elementwise=True
    )


def near_key(texts: pl.Expr) -> pl.Expr:
    """Equal also for texts that differ in numbers. Null, for "the loose key", if there is none."""
    return texts.map_batches(_near_keys, pl.String, is_elementwise=True)


def _loose_keys(texts: pl.Series) -> pl.Series:
    is_plain = is_ascii(texts)
    keys = changed(changed(texts, is_plain, _bare_ascii), ~is_plain, _bare)
    return texts.zip_with((keys == "").fill_null(False), keys)


def _near_keys(batch: pl.Series) -> pl.Series:
    texts = without_tags(batch)
    rows = texts.str.contains(r"\d").arg_true()
    keys = texts.clear(len(texts))
    if rows.is_empty():
        return keys
    return keys.scatter(rows, _loose_keys(texts.gather(rows).str.replace_all(_NUMBER, "0")))


def _bare_ascii(texts: pl.Series) -> pl.Series:
    """As `_bare`, in one pass over the bytes of all the texts."""
    joined = texts.str.join("§").cast(pl.Binary).item()
    bare = joined.translate(bytes(range(256)).lower(), b" " + _ASCII_PUNCTUATION)
    return pl.Series([bare]).cast(pl.String).str.split("§").item()  # type: ignore[no-any-return]


def _bare(texts: pl.Series) -> pl.Series:
    is_special = texts.str.contains(_MAY_NEED_FOLDING)
    folded = changed(
        texts.str.to_lowercase(), is_special, lambda _: _folded(texts.filter(is_special))
    )
    return folded.str.replace_all(" ", "", literal=True).str.replace_all(_PUNCTUATION, "")


def _folded(texts: pl.Series) -> pl.Series:
    """Unicode's full case folding, of the compatibility forms: "STRASSE" is "Straße"."""
    lower = texts.str.replace_all("´", "", literal=True).str.normalize("NFKC").str.to_lowercase()
    return lower.str.replace_many(_foldings()).str.replace_many(_LANGUAGES_OWN)


@cache
def _foldings() -> dict[str, str]:
    """From lower case to folded, where they differ. All such letters lie below U+ABC0."""
    letters = (letter for letter in map(chr, range(0xABC0)) if letter.lower() == letter)
    return {c: c.casefold() for c in letters if c.casefold() != c}
