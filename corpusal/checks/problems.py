"""Signs that a translation is wrong, short of reading it."""

import re
from collections.abc import Sequence

import numpy as np
import polars as pl

from corpusal.checks.chatter import find_chatter
from corpusal.checks.codes import code_problem, percent_sign_last
from corpusal.checks.non_translations import non_translation, shared_targets
from corpusal.checks.numbers import number_problem
from corpusal.checks.pairing import letter_lengths
from corpusal.text.identification import can_identify, in_other_han, other_language_in_file
from corpusal.text.junk import in_another_script
from corpusal.text.languages import base_language
from corpusal.text.lost_letters import has_lost_letters
from corpusal.text.messages import prose, prose_of

LOST_LETTERS = "letters lost: saved in an encoding that lacks these letters"

_LENGTH_RATIO = 2.5
_LONG_RATIO, _LONG = 2.0, 100  # from so many characters on, lengths vary less
_LENGTH_SLACK = 20  # characters: "OK" may well become "De acuerdo"
_TERSE_SLACK = 40  # four Chinese characters may well say as much
_ROWS_FOR_RATIO = 20
_BESIDE_SPANISH = ("es", "gl", "ca", "eu", "an", "ast", "ext", "qu", "gn", "ay")  # may write "¿"
_ADDRESS = re.compile(r"[\w.+-]{1,64}@[\w-]+\.[\w.-]+")


def find_problems(
    sources: pl.Series, targets: pl.Series, source_language: str, language: str
) -> pl.Series:
    """For each pair, its problems in words, or null. Give it a whole file: some signs are in
    what many rows share. A pair with a missing text has no problem."""
    rows = (sources.is_not_null() & targets.is_not_null()).arg_true()
    problems = pl.Series([None] * len(sources), dtype=pl.String)
    if rows.is_empty():
        return problems
    # Excel's spelling of a control character, as in `_x000D_`, is no number to translate.
    sources, targets = (
        side.gather(rows).str.replace_all("_x00[01][0-9A-F]_", " ") for side in (sources, targets)
    )
    found = _problems(sources, targets, source_language, language)
    return problems.scatter(rows, pl.Series(found, dtype=pl.String))


def _problems(
    source_column: pl.Series, target_column: pl.Series, source_language: str, language: str
) -> list[str | None]:
    sources, targets = source_column.to_list(), target_column.to_list()
    unreadable = _unreadable(sources, targets, language)
    chatter = find_chatter(sources, targets, language)
    lengths = _odd_lengths(prose_of(source_column, "xxx"), prose_of(target_column, "xxx"))
    languages = _wrong_languages(sources, targets, language)
    problems: list[str | None] = []
    for row, (source, target) in enumerate(zip(sources, targets, strict=True)):
        ours = percent_sign_last(source, source_language, target)
        theirs = percent_sign_last(target, language, source)
        codes = code_problem(ours, theirs, source_language, language)
        if reason := unreadable[row]:  # whatever else differs follows from that
            problems.append(f"{reason}; {codes}" if codes and reason != LOST_LETTERS else reason)
            continue
        own = [
            chatter[row] and f"machine output ({chatter[row]})",
            lengths[row],
            number_problem(prose(ours), prose(theirs), source_language, language),
            codes,
            languages[row],
        ]
        problems.append("; ".join(filter(None, own)) or None)
    return problems


def _unreadable(sources: Sequence[str], targets: Sequence[str], language: str) -> list[str | None]:
    """Why each target is not a translation that could be checked further, or None."""
    pairs = list(zip(sources, targets, strict=True))
    is_damaged = [has_lost_letters(*pair, language) for pair in pairs]
    # In a damaged file, a question mark at the end of a word is a letter too.
    is_damaged_file = sum(is_damaged) >= max(2, len(pairs) / 10)
    shared = shared_targets(sources, targets)
    found: list[str | None] = []
    for (source, target), damaged in zip(pairs, is_damaged, strict=True):
        reason = non_translation(source, target, language)
        is_note = reason == "a note" and re.fullmatch(r"\W{0,5}\?\? [^?]+|[^?]+ \?{3}", target)
        if is_damaged_file and target.count("?") > source.count("?"):
            damaged = True
        if damaged and not is_note:
            found.append(LOST_LETTERS)
        elif reason or target in shared:
            found.append(f"no translation ({reason or 'the same text for unrelated sources'})")
        else:
            found.append(None)
    return found


def _odd_lengths(sources: pl.Series, targets: pl.Series) -> list[str | None]:
    expected, found = letter_lengths(sources).clip(1), letter_lengths(targets).clip(1)
    ratios = found / expected
    usual = ratios[(ratios > 0.6) & (ratios < 1.7)]  # so that stumps do not become the norm
    if len(usual) >= _ROWS_FOR_RATIO:
        expected = expected * np.median(usual)
    longer, shorter = np.maximum(expected, found), np.minimum(expected, found)
    limit = np.where(longer >= _LONG, _LONG_RATIO, _LENGTH_RATIO)
    is_terse = targets.str.contains(r"\p{Han}|\p{Hangul}").to_numpy()
    slack = np.where(is_terse, _TERSE_SLACK, _LENGTH_SLACK)
    is_odd = (longer - shorter > slack) & (longer >= limit * shorter)
    return [
        f"odd length (much {'longer' if is_longer else 'shorter'} than the source)" if odd else None
        for odd, is_longer in zip(is_odd, found > expected, strict=True)
    ]


def _wrong_languages(
    sources: Sequence[str], targets: Sequence[str], language: str
) -> list[str | None]:
    texts = pl.Series([_own_words(*pair) for pair in zip(sources, targets, strict=True)])
    scripts = pl.select(in_another_script(pl.lit(texts), language)).to_series()
    found: list[str | None] = []
    for source, text, rival, script in zip(
        sources, texts, other_language_in_file(texts, language), scripts, strict=True
    ):
        if rival := rival or in_other_han(text, language) or _spanish(source, text, language):
            found.append(f"wrong language (reads as {rival})")
        else:
            found.append("wrong language (another script)" if script else None)
    return found


def _spanish(source: str, target: str, language: str) -> str | None:
    """`es`, if its inverted marks give away a text that is too short to identify."""
    is_marked = re.search(r"(?<!\w)[¿¡]\w", target) and not re.search("[¿¡]", source)
    is_foreign = is_marked and base_language(language) not in _BESIDE_SPANISH
    return "es" if is_foreign and can_identify(language) else None


def _own_words(source: str, target: str) -> str:
    """The target without codes, addresses and the source's names, which are in no language."""
    words = _ADDRESS.sub(" ", prose(target)).split()
    bare = (word.strip('.,;:!?()«»“”"') for word in words)
    return " ".join(
        word
        for word, name in zip(words, bare, strict=True)
        if name not in source or (name.islower() and not re.search(r"\w[._/]\w", name))
    )
