import random
import re

import polars as pl
import pytest

from corpusal.text.junk import first_of_keys
from corpusal.text.placeholders import PLACEHOLDER, PLACEHOLDERS, replace_placeholders
from corpusal.text.tokenising import Tokeniser
from corpusal.text.words import count_words

CODES = ["{{name}}", "{{ user.name | upper }}", "{}", "{0}", "{0:N2}", "{a!r}", "${HOME}", "%{n}"]
CODES += ["{ $user }", "{n, number}", "{EMAIL_2}", "%s", "%02d", "%.1f", "%lld", "%1$s", "%2$@"]
CODES += ["%(name)s", "%@", "%name%"]
PROSE = ["50%de", "100% sure", "5%-10% off", "%50 indirim", "20%increase", "{a, b} or { c }"]
PROSE += ["a%20b", "$5 {see below}", "100%", "10% discount", "30%sale"]


@pytest.mark.parametrize("code", CODES)
def test_placeholders(code):
    text = f"See {code}, now"
    assert re.findall(PLACEHOLDER, text) == [code]
    assert pl.Series([text]).str.extract_all(PLACEHOLDER).to_list() == [[code]]


def test_prose_has_none():
    assert [text for text in PROSE if re.search(PLACEHOLDER, text)] == []


def test_placeholders_that_touch_letters():
    assert PLACEHOLDERS.findall("有%d个 %dx %s%s file%d") == ["%d", "%d", "%s", "%s", "%d"]


def test_polars_and_re_agree():
    draw = random.Random(0)
    parts = [*CODES, *PROSE, *"{}%sd 有é1$"]
    texts = ["".join(draw.choices(parts, k=4)) for _ in range(3000)]
    replaced = pl.select(replace_placeholders(pl.lit(pl.Series(texts)), "¤")).to_series()
    assert replaced.to_list() == [PLACEHOLDERS.sub("¤", text) for text in texts]


def test_they_are_no_words():
    words = {
        "Hello {{ name }}, you have {2} items": 4,
        "%s's file (%d) - done": 4,
        "有%d个文件。": 5,
        "%s": 1,
        "100% sure": 2,
        "{n, plural, one {file} other {files}}": 6,
    }
    counted = pl.select(count_words(pl.lit(pl.Series(list(words))))).to_series()
    assert dict(zip(words, counted, strict=True)) == words


def test_they_are_no_tokens():
    tokeniser = Tokeniser("en")
    tokens = tokeniser.encode(pl.Series(["Hello {{ name }}, %1$s items", "%s", "100% sure"]))
    assert set(tokeniser.vocabulary) == {"hello", ",", "items", "100", "%", "sure"}
    assert tokens.offsets.tolist() == [0, 3, 3, 6]


@pytest.mark.parametrize(
    ("sources", "targets", "key"),
    [
        (["navbar.home"], ["Inicio"], "navbar.home"),
        (["title", "SAVE_BUTTON", "logIn"], ["", "", ""], "SAVE_BUTTON"),
        (["example.com", "iPhone"], ["example.com", "iPhone"], None),
        (["Home", "Save", "navbar.home"], ["Inicio", "Guardar", "Inicio"], None),
        (["e.g.", "e-mail"], ["p. ej.", "correo"], None),
    ],
)
def test_keys_for_sources(sources, targets, key):
    assert first_of_keys(pl.Series(sources), pl.Series(targets)) == key
