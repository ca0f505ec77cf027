"""Signs that a translation is wrong, short of reading it."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
import polars as pl

from corpusal.ledger.chatter import find_chatter
from corpusal.ledger.non_translations import non_translation, shared_targets
from corpusal.ledger.number_checks import number_problem
from corpusal.ledger.pairing import letter_lengths
from corpusal.text.identification import in_other_han, other_language_in_file
from corpusal.text.junk import in_another_script
from corpusal.text.lost_letters import has_lost_letters
from corpusal.text.placeholders import PLACEHOLDER

LOST_LETTERS = "letters lost: saved in an encoding that lacks these letters"

_LENGTH_RATIO = 2.5
_LONG_RATIO, _LONG = 2.0, 100  # from so many characters on, lengths vary less
_LENGTH_SLACK = 20  # characters: "OK" may well become "De acuerdo"
_ROWS_FOR_RATIO = 20
_TAG = r"</?(?:[abipu]|br|em|strong|span|div|code|li|ul|[a-z]?\d+)(?: [^<>]*=[^<>]*)? ?/?>"
_CODE = re.compile(
    rf"{PLACEHOLDER}|{_TAG}|</\w+>|<\w+ ?/>|<(?P<tag>\w+)>(?=.*</(?P=tag)>)", re.ASCII
)
# In ICU's `{n, plural, one {file} other {files}}`, the braces of a case hold words.
_CHOICE = re.compile(r"\{ ?(\w+) ?, ?(?:plural|select|selectordinal) ?,")
_CASE = re.compile(r"((?:,|\}) ?=?\w+ ?)\{")
_PRINTF = re.compile(r"%(?:(\d+)\$)?([-+#\d.]*[a-z]{0,2}[a-zA-Z@])")
_ADDRESS = re.compile(r"(?:https?://|www\.)[!-~]+|[\w.+-]{1,64}@[\w-]+\.[\w.-]+")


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
    lengths = _odd_lengths(source_column, target_column)
    languages = _wrong_languages(sources, targets, language)
    problems: list[str | None] = []
    for row, (source, target) in enumerate(zip(sources, targets, strict=True)):
        if unreadable[row]:  # whatever else differs follows from that
            problems.append(unreadable[row])
            continue
        own = [
            chatter[row] and f"machine output ({chatter[row]})",
            lengths[row],
            number_problem(
                _CODE.sub(" ", source), _CODE.sub(" ", target), source_language, language
            ),
            _placeholder_problem(source, target),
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
    is_odd = (longer - shorter > _LENGTH_SLACK) & (longer >= limit * shorter)
    return [
        f"odd length (much {'longer' if is_longer else 'shorter'} than the source)" if odd else None
        for odd, is_longer in zip(is_odd, found > expected, strict=True)
    ]


def _wrong_languages(
    sources: Sequence[str], targets: Sequence[str], language: str
) -> list[str | None]:
    prose = pl.Series([_prose(*pair) for pair in zip(sources, targets, strict=True)])
    scripts = pl.select(in_another_script(pl.lit(prose), language)).to_series()
    found: list[str | None] = []
    for text, rival, script in zip(
        prose, other_language_in_file(prose, language), scripts, strict=True
    ):
        if rival := rival or in_other_han(text, language):
            found.append(f"wrong language (reads as {rival})")
        else:
            found.append("wrong language (another script)" if script else None)
    return found


def _prose(source: str, target: str) -> str:
    """The target without codes, addresses and the source's names, which are in no language."""
    words = _ADDRESS.sub(" ", _CODE.sub(" ", target)).split()
    return " ".join(w for w in words if w.islower() or w.strip('.,;:!?()«»“”"') not in source)


def _placeholder_problem(source: str, target: str) -> str | None:
    ours, theirs = _placeholders(source), _placeholders(target)
    our_codes, their_codes = (sorted(c for c, _ in each.elements()) for each in (ours, theirs))
    if ours != theirs and our_codes == their_codes:
        return "placeholders differ (in their order: number them, as in %2$d and %1$s)"
    for verb, odd in (("missing", ours - theirs), ("new", theirs - ours)):
        if odd:
            return f"placeholders differ ({next(iter(odd))[0][:40]} is {verb})"
    return None


def _without_choices(text: str) -> str:
    return _CHOICE.sub(r"{\1},", _CASE.sub(r"\1 ", text))


def _placeholders(text: str) -> Counter[tuple[str, int]]:
    """Each with the argument that it takes, if that goes by position: `%s %d` is `%2$d %1$s`."""
    found: Counter[tuple[str, int]] = Counter()
    position = 0
    if _CHOICE.search(text):  # languages differ in how many cases they have
        return Counter({(code[0], 0) for code in _CODE.finditer(_without_choices(text))})
    for match in _CODE.finditer(text):
        code = match[0]
        if printf := _PRINTF.fullmatch(code):
            position += not printf[1]
            found[f"%{printf[2]}", int(printf[1] or position)] = 1
        else:
            found[re.sub(r" \w+=.*(?=>)| ", "", code), 0] += 1
    return found
