"""The quick ways through keys, word counts and junk must give what the plain rules give."""

import unicodedata

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from corpusal.text import junk
from corpusal.text.cleaning import clean_sources
from corpusal.text.keys import loose_key
from corpusal.text.words import count_words

TEXT = pl.col("text")
PARTS = [
    *"   ,.:;?!'\"-()=%_7é中я",
    *("the ", "Applause", "www.", "import ", "ERROR ", "DEBUG", "java.", "Exception", "myName"),
    *("SELECT a FROM b", "return ", "a" * 301, "a " * 251),
]
lines = st.lists(st.sampled_from(PARTS), max_size=5).map("".join)


def test_every_ascii_character_in_a_key():
    texts = [f"A{chr(code)}b" for code in range(128)]
    dropped = [c for c in map(chr, range(128)) if c in " `" or unicodedata.category(c)[0] == "P"]
    expected = ["ab" if text[1] in dropped else text.lower() for text in texts]
    frame = pl.DataFrame({"text": [*texts, "É, b", "?!", "", None]})
    assert frame.select(loose_key(TEXT))["text"].to_list() == [*expected, "éb", "?!", "", None]


def test_words_are_counted_beside_empty_and_missing_texts():
    frame = pl.DataFrame({"text": ["", "déjà vu", None, "a", "", "b c d"]})
    assert frame.select(count_words(TEXT))["text"].to_list() == [0, 2, None, 1, 0, 3]


@pytest.mark.parametrize("language", ["en", "zh"])
@settings(max_examples=10)
@given(st.lists(lines, min_size=100, max_size=200))
def test_what_is_passed_as_plain_prose_is_junk_by_no_rule(language, texts):
    frame = clean_sources(pl.Series("text", texts)).to_frame()
    reason = junk.junk_reason(TEXT, count_words(TEXT), language)
    quick = frame.select(reason)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(junk, "_is_plain", lambda texts, *_: texts.is_null())
        assert quick.equals(frame.select(reason))
