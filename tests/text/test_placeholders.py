import random
from itertools import pairwise

import polars as pl
import pytest

from corpusal.text.junk import first_of_keys
from corpusal.text.messages import find_codes, prose, prose_of
from corpusal.text.tokenising import Tokeniser
from corpusal.text.words import count_words

CODES = ["{{name}}", "{{ user.name | upper }}", "{}", "{0}", "{0:N2}", "{a!r}", "${HOME}", "%{n}"]
CODES += ["{ $user }", "{n, number}", "{EMAIL_2}", "%s", "%02d", "%.1f", "%lld", "%1$s", "%2$@"]
CODES += ["%(name)s", "%@", "%name%"]
CODES += ["%1", "%L1", "%n", "%<amount>.2f", "$t(brand.name)", "%#@items@", "$TITLE$", ":name"]
CODES += ["{0,-8:d MMM}", "{% url 'home' %}", "{{- raw}}", "#{id}"]
PROSE = ["50%de", "100% sure", "5%-10% off", "%50 indirim", "20%increase", "{a, b} or { c }"]
PROSE += ["a%20b", "$5 {see below}", "100%", "10% discount", "30%sale", "%5 indirim"]
PROSE += ["Note: this", "at 10:30", "a :-) b", "x < y and y > z", "<none>", "R&D; more", "$5 or $6"]
PROSE += ["[sic] (really)", "100%% done", "a <b and c> d"]
MARKED = [
    "有⟦%d⟧个 ⟦%d⟧x ⟦%s⟧⟦%s⟧ file⟦%d⟧ ⟦%d⟧%% %%⟦%d⟧",
    "⟦%2⟧ of ⟦%1⟧",
    'Why not ⟦<a href="%(url)s">⟧add one⟦</a>⟧?',
    "⟦<0>⟧Save⟦</0>⟧ ⟦<icon/>⟧ ⟦<bold>⟧now⟦</bold>⟧⟦&hellip;⟧ ⟦<a %(attrs)s>⟧",
    "<no ⟦%s⟧ here>",
    "⟦[⟧the ⟦{n}⟧ lists⟦](https://a.org/b_(c))⟧ (⟦https://a.org/x?y=%20d⟧). ⟦www.a.org⟧です",
    "⟦{n, plural, offset:1 =0 {⟧none⟦} other {⟧⟦#⟧ of ⟦<b>⟧⟦{ all }⟧⟦</b>⟧⟦}}⟧ #1",
    "⟦{g, select, f {⟧her⟦} other {{n, plural, other {⟧⟦{{n}}⟧ x⟦}}}}⟧",
]


@pytest.mark.parametrize("code", CODES)
def test_placeholders(code):
    assert find_codes(f"See {code}, now") == [(4, 4 + len(code), "placeholder", code)]


def test_prose_has_no_codes():
    assert [text for text in PROSE if find_codes(text)] == []


@pytest.mark.parametrize("shown", MARKED)
def test_codes_of_every_kind(shown):
    text = shown.replace("⟦", "").replace("⟧", "")
    for code in reversed(find_codes(text)):
        text = f"{text[: code.start]}⟦{code.text}⟧{text[code.end :]}"
    assert text == shown


def test_no_text_with_a_code_is_passed_over_as_plain():
    draw = random.Random(0)
    parts = [*CODES, *PROSE, *"{}%sd 有é1$#<>[]():'", "<b>", "&amp;", "www.a.org", "](a)"]
    parts += ["{n, plural, one {#} other {", "}}"]
    texts = ["".join(draw.choices(parts, k=draw.randint(1, 5))) for _ in range(3000)]
    assert prose_of(pl.Series(texts)).to_list() == [prose(text) for text in texts]
    for text in texts:
        codes = find_codes(text)
        assert all(text[code.start : code.end] == code.text for code in codes)
        assert all(first.end <= second.start for first, second in pairwise(codes))


def test_only_prose_is_billed():
    words = {
        "Hello {{ name }}, you have {2} items": 4,
        "%s's file (%d) - done": 3,
        "有%d个文件。": 5,
        "%s": 1,
        "": 0,
        "100% sure": 2,
        "{n, plural, one {guest} other {guests}}": 2,
        "{n, plural, one {# day} other {# days}}": 2,
        "Il a dit : « Bonjour ! »": 4,
        "ሰላም፡ለዓለም፡ሁሉ።": 3,
        'Read the <a href="/terms">terms of sale</a> before you pay.': 8,
        "<b>W</b>ord one<br>two&nbsp;three &amp; four": 5,
        "See [the list](https://a.org/x) or https://a.org/y.": 4,
        "Type <file name> here": 4,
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
