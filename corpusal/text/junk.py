"""Lines that nobody should pay to have translated."""

from collections.abc import Callable
from functools import cache, partial

import polars as pl

from corpusal.text.languages import base_language, likely_script, script_of
from corpusal.text.messages import prose_of
from corpusal.text.words import UNSPACED, only

MAX_WORDS = 250  # twice as many where words are characters
_MAX_WORD_LENGTH = 300
_FEW_DIGITS = 8
_PUNCTUATION_OF_PROSE = ",.:;?!¿¡'\"‘’“”„«»–—，。、？！।؟،-"  # no rule looks for these alone
_STAND_IN = "\u203f"  # for a placeholder. To `\w` it is part of a name, but it is no letter

_ADDRESS = r"(?i)\b(?:(?:https?|ftp)://|www\.)\S+|\b[\w.+-]+@[\w-]+\.[\w.-]+"

# Prose shows one of these now and then, and interface strings have braces and tags: two are needed.
_CODE_SIGNS = (
    r"[a-z_][0-9]*\((?:[^s)]|s[^)]|\))",  # a call, but not "file(s)" or "COM(1999)"
    r"[)\]\w\"'];(?: ?\}+)?$|\) ?\{|\{$|^\}|; ?\}",
    r"[\w\])] ?[-+*/:]?= ?[-\w\"'\[{(]",
    r"==|!=|=>|&&|\|\||\+\+|\w::\w|\w->\w|\w\[\w+\]",
    r"^(?:def|class|function|var|let|const|int|void|public|private|return|for|if|while) .*[(=]",
    r"[a-z]\.[a-z_]\w*\(",
    r"[\w\"] ?\{ ?[\w-]+ ?:|\{ ?\"\w+\" ?:",
)
_SURELY_CODE = (
    r"^#include ?[<\"]|^#!/|^<\?(?:php|xml)|^<!DOCTYPE|^from [\w.]+ import \w|^import [a-z_.]+;?$"
    r"|^SELECT .+ FROM \w|^[\[{] ?\"\w+\" ?:.*[\]}],?$|^(?:</?\w[^<>]*> ?){2,}$"
)

_LEVEL = r"(?:TRACE|DEBUG|INFO|NOTICE|WARN|WARNING|ERROR|ERR|SEVERE|CRITICAL|FATAL)"
_TIME = r"[0-9]{1,2}:[0-9]{2}:[0-9]{2}"
_DATE = r"(?:[0-9]{1,4}[-/.][0-9]{1,2}[-/.][0-9]{1,4}|[A-Z][a-z]{2} [0-9]{1,2}|[IWEF][0-9]{4})"
_LOG_LINE = "|".join(
    (
        rf"^[\[(]?(?:{_DATE}[T ,]*{_TIME}|{_TIME}[.,][0-9]|{_TIME}\]|\[ ?[0-9]+\.[0-9]{{6}}\])",
        # "ERROR: The file is locked." alone may well be a message for people.
        rf"^[\[(]?(?:{_DATE}|{_TIME}|[0-9]{{10,13}})[\])]?[ :|-]*\[?{_LEVEL}\b",
        rf"^\[?{_LEVEL}\]?[ :|-]*(?:\[[^\] ]+\]|{_DATE}|{_TIME})",
        rf"^\[?{_LEVEL}\]?[ :|-]+(?:[a-z]\w*[.:][\w.]+[ :]|.* \w+=[^ ])",
        rf"^{_LEVEL} (?:[0-9]+:? )?[a-z]",
        r"^(?:\[(?:TRACE|DEBUG|INFO|WARN)\]|(?:TRACE|DEBUG)\b)",
        r'^(?:Traceback \(most recent|File "[^"]+", line [0-9]|at [\w$.<>]+ ?\(.*:[0-9]+\)$)',
        r"^(?:Caused by: |Exception in thread .*)?(?:[a-z]+\.){2,}\w+(?:Exception|Error)\b",
    )
)
_FIELD = r'[a-z_][\w.]*=(?:"[^"]*"|[^ =]*[^ =,])'  # prose has commas or words between its settings
_LOG_FIELDS = rf'"(?:GET|POST|PUT|PATCH|DELETE|HEAD) /[^ ]* HTTP/|(?:^| )(?:{_FIELD} ){{2}}{_FIELD}'
_IDENTIFIER = r"\{+[^{}]*\}+|%\w+%|%r\b|\$[A-Za-z_]\w*|[\w.]*\w_[\w.]+|_+\w+_+"
_KEY = (
    r"^(?:[A-Za-z_][A-Za-z0-9_-]+(?:[._:]+[A-Za-z0-9_-]+)+|[a-z]{2,}(?:[A-Z][a-z0-9]+)+"
    r"|[a-z]+(?:-[a-z]+){2,}|[0-9a-f-]{16,})$"
)
_DOTTED_OR_CAMEL = r"^(?:[a-z]\w+(?:\.[a-z]\w+){2,}|[a-z]{2,}(?:[A-Z][a-z]+)+|[0-9a-f-]{32,})$"
# Programs bracket their words too, as in "[installed]", so a direction must name what goes on.
_IN_BRACKETS = r"^(?:\(\p{Lu}[^().?!]*\)|\[\p{L}[^\[\].?!]*\])\.?$"
_GOINGS_ON = (
    r"(?i)\b(?:app?lau[sd]|beifall|oklask|potlesk|аплодисм|laugh|chuckl|rires?\b|ris[ao]s\b|risat"
    r"|gelächter|lach[et]|heiterkeit|смех|m[uú]si[ckq]|музык|in?aud[ií]b|unintellig|crosstalk|cheer"
    r"|sigh|cough|sob|gasp|groan|scream|whisper|singing|silence|murmur|heckl|uproar|protest"
    r"|interrupt|interjec|zuruf|sitting|séance|sesión|sitzung|parl[ia]+ment|presiden|präsident"
    r"|speaker|the house|exeunt)|掌声|笑|拍手|音[乐樂楽]|박수|웃음"
)
_LONGEST_DIRECTION = 10  # words

# ISO 15924 codes that Unicode has no script for, and languages commonly written in two scripts.
_UNICODE_SCRIPTS = {
    "Hans": ("Han",),
    "Hant": ("Han",),
    "Jpan": ("Han", "Hiragana", "Katakana"),
    "Kore": ("Hangul", "Han"),
    "Aran": ("Arab",),
}
_SECOND_SCRIPT = {
    **dict.fromkeys(("sr", "kk"), "Latn"),
    **dict.fromkeys(("uz", "bs", "az"), "Cyrl"),
    **dict.fromkeys(("pa", "ku"), "Arab"),
}


def junk_reason(texts: pl.Expr, words: pl.Expr, language: str) -> pl.Expr:
    """Why each cleaned text is junk, or null."""
    letters = "".join(rf"\p{{{script}}}" for script in (*_scripts_of(language), "Common"))
    return _judged(texts, words, partial(_reason, language=language), letters)


def debris_reason(texts: pl.Expr, words: pl.Expr) -> pl.Expr:
    """The kinds of junk that have words in the right language, but are no text for people."""
    return _judged(texts, words, _debris_reason, r"\p{L}")


def _judged(
    texts: pl.Expr,
    words: pl.Expr,
    rule: Callable[[pl.Expr, pl.Expr, pl.Expr], pl.Expr],
    letters: str,
) -> pl.Expr:
    """`rule` is given the texts, their prose and their words, unless a text is plain prose."""

    def reasons(batch: pl.Series) -> pl.Series:
        frame, found = batch.struct.unnest(), pl.Series(dtype=pl.String).clear(len(batch))
        rows = frame.select(_is_plain(pl.col("text"), pl.col("words"), letters).not_().arg_true())
        if rows.is_empty():
            return found
        frame = frame[rows.to_series()]
        lazy = frame.with_columns(prose=prose_of(frame["text"], _STAND_IN)).lazy()
        reason = rule(pl.col("text"), pl.col("prose"), pl.col("words"))
        return found.scatter(
            rows.to_series(), lazy.select(reason).collect(engine="in-memory")[:, 0]
        )

    return pl.struct(text=texts, words=words).map_batches(reasons, pl.String, is_elementwise=True)


def _is_plain(texts: pl.Expr, words: pl.Expr, letters: str) -> pl.Expr:
    """Whether no rule can concern a text: it has only `letters` and the punctuation of prose."""
    return (
        ~texts.str.contains(
            rf"[^[\p{{L}}&&[{letters}]]\p{{M}} {_PUNCTUATION_OF_PROSE}]|:[^ ]|www\."
        )
        & texts.str.contains(r"\p{L}")
        & ~texts.str.contains(f"{_SURELY_CODE}|{_LOG_LINE}|{_DOTTED_OR_CAMEL}")  # each at the start
        & (words <= MAX_WORDS)
        & (texts.str.len_bytes() - 2 * (words - 1) <= _MAX_WORD_LENGTH)
    ).fill_null(False)


def _reason(written: pl.Expr, texts: pl.Expr, words: pl.Expr, language: str) -> pl.Expr:
    """`texts` are the prose of what is `written`."""
    unspaced = only(texts, texts.str.len_bytes() > _MAX_WORD_LENGTH).str.contains(UNSPACED)
    limit = pl.when(unspaced).then(2 * MAX_WORDS).otherwise(MAX_WORDS)
    long_words = only(
        texts, ~unspaced & (texts.str.len_bytes() - 2 * (words - 1) > _MAX_WORD_LENGTH)
    )
    longest_word = long_words.str.split(" ").list.eval(pl.element().str.len_chars()).list.max()
    addressed = written.str.contains(r"://|www\.|@")
    beside_addresses = only(written, addressed).str.replace_all(_ADDRESS, "")
    numbered = texts.str.contains(r"\d")
    lettered_words = only(texts, numbered).str.count_matches(rf"{UNSPACED}|\p{{L}}[^ {UNSPACED}]*")
    digits = only(texts, numbered).str.extract_all(r"(?-u:\b)[0-9]+(?-u:\b)").list.join("")
    letters = only(texts, digits.str.len_bytes() >= _FEW_DIGITS).str.count_matches(r"\p{L}")
    is_reference = (letters > 0) & (digits.str.len_bytes() > 2 * letters)  # [2004/2271(BUD)]
    marked = only(texts, texts.str.contains(r"(?:[(){};=\[\]<>].*){2}|="))
    code_signs = pl.sum_horizontal(marked.str.contains(sign) for sign in _CODE_SIGNS)
    return (
        pl.when(~written.str.contains(r"\p{L}"))
        .then(pl.lit("no letters"))
        .when(addressed & ~beside_addresses.str.contains(r"\p{L}"))
        .then(pl.lit("URL"))
        .when((words > limit) | (longest_word > _MAX_WORD_LENGTH))
        .then(pl.lit("too long"))
        .when(written.str.contains(_SURELY_CODE) | _reads_as_code(marked, code_signs, words))
        .then(pl.lit("code"))
        .when(is_reference | (numbered & (lettered_words * 4 < words)))
        .then(pl.lit("mostly numbers"))
        .when(in_another_script(texts, language))
        .then(pl.lit("another script"))
        .otherwise(_debris_reason(written, texts, words))
    )


def _debris_reason(written: pl.Expr, texts: pl.Expr, words: pl.Expr) -> pl.Expr:
    has_fields = only(texts, texts.str.contains(r"=| HTTP/")).str.contains(_LOG_FIELDS)
    is_marked = written.str.contains(r"[%{$_]") | (written != texts)
    beside_placeholders = only(texts, is_marked).str.replace_all(_IDENTIFIER, "")
    is_direction = only(texts, texts.str.contains(_IN_BRACKETS)).str.contains(_GOINGS_ON)
    return (
        pl.when(texts.str.contains(_LOG_LINE) | has_fields)
        .then(pl.lit("log line"))
        .when(
            (is_marked & ~beside_placeholders.str.contains(r"\p{L}"))
            | texts.str.contains(_DOTTED_OR_CAMEL)
        )
        .then(pl.lit("placeholder or identifier"))
        .when(is_direction & (words <= _LONGEST_DIRECTION))
        .then(pl.lit("stage direction"))
    )


def first_of_keys(texts: pl.Series, translations: pl.Series) -> str | None:
    """If the texts are a program's keys, such as `navbar.home`, the first of them.

    Some keys are plain words, and a name such as `example.com` is the same in its translation.
    """
    texts = texts.filter((texts != "") & (texts != translations))
    is_key, size = texts.str.contains(_KEY), len(texts)
    if size and is_key.sum() >= size / 2 and texts.str.contains(" ").sum() <= size / 5:
        return str(texts.filter(is_key)[0])
    return None


def _reads_as_code(texts: pl.Expr, signs: pl.Expr, words: pl.Expr) -> pl.Expr:
    # A long sentence that cites "Article 3(a)" and ends in a semicolon has two signs as well.
    return (signs >= 2) & (texts.str.count_matches(r"[(){};=\[\]<>]") * 2 >= words)


def in_another_script(texts: pl.Expr, language: str) -> pl.Expr:
    """Whether too few of a text's letters belong to the language's script."""
    scripts = _scripts_of(language)
    own = "".join(rf"\p{{{script}}}" for script in scripts)
    foreign = rf"[\p{{L}}--[{own}\p{{Common}}]]"
    mixed = only(texts, texts.str.contains(foreign))
    # Text in other scripts quotes Latin names freely, and a Han character weighs several letters.
    tolerated = 1 if scripts == ("Latn",) else 9
    own_letters = mixed.str.count_matches(f"[{own}]")
    return mixed.str.count_matches(foreign) > own_letters * tolerated


@cache
def _scripts_of(language: str) -> tuple[str, ...]:
    script, base = likely_script(language), base_language(language)
    if not script:
        return ("L",)  # any letter
    scripts: tuple[str, ...] = _UNICODE_SCRIPTS.get(script, (script,))
    if script_of(language) is None and base in _SECOND_SCRIPT:
        scripts += (_SECOND_SCRIPT[base],)
    try:
        pl.Series([""]).str.contains(rf"\p{{{scripts[0]}}}")
    except pl.exceptions.PolarsError:
        return ("L",)
    return scripts
