from functools import cache
from itertools import product

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sacremoses import MosesPunctNormalizer, MosesTokenizer

from corpusal.text.cleaning import clean_sources
from corpusal.text.messages import prose
from corpusal.text.ngram_table import NgramIndex
from corpusal.text.ngrams import ABSENT
from corpusal.text.tokenising import Tokeniser

tokeniser_for = cache(Tokeniser)


@cache
def sacremoses_for(language):
    normaliser, moses = MosesPunctNormalizer(language), MosesTokenizer(language)
    return lambda text: moses.tokenize(normaliser.normalize(text), escape=False)


def tokenise(sentences, language="en", case_fold=False):
    tokeniser = tokeniser_for(language, case_fold=case_fold)
    lists = tokeniser.encode(pl.Series(sentences, dtype=pl.String)).to_arrow().to_pylist()
    words = list(tokeniser.vocabulary)
    return [[words[i] for i in ids] for ids in lists]


PARTS = [*"  .,''\"\"()%:;?!-`´‘’„“«»—…<&s5é", " ", " ", "Mr", "No", "a", "Big", "U.S", "12"]
awkward = st.lists(st.sampled_from(PARTS), min_size=1, max_size=12).map("".join)


@pytest.mark.parametrize("language", ["en", "fr", "de"])
@settings(max_examples=40)
@given(st.lists(awkward, min_size=10, max_size=20))
def test_tokens_equal_sacremoses(language, texts):
    texts = clean_sources(pl.Series(texts)).to_list()
    assert tokenise(texts, language) == [sacremoses_for(language)(prose(text)) for text in texts]


@pytest.mark.parametrize("language", ["en", "fr", "de", "es", "cs", "fi"])
def test_plain_words_that_skip_sacremoses_equal_it(language):
    words = map("".join, product("aZ", ["", "-", "9", "--b"], ["", "c", "5"], ["", *",;?!"]))
    texts = [text for word in words for text in (f"So {word} 7 more", f"{word} and {word}")]
    assert tokenise(texts, language) == [sacremoses_for(language)(prose(text)) for text in texts]


@pytest.mark.parametrize(
    ("text", "language", "tokens"),
    [
        ("Mr. Smith's well-known No. 5.", "en", "mr. smith 's well-known no. 5 ."),
        ("“Go”, he said…", "en-GB", '" go , " he said ...'),
        ("我今天想喝茶。", "zh", "我 今 天 想 喝 茶 。"),
        ("我用iPhone了", "zh", "我 用 iphone 了"),
        ("हिन्दी भाषा", "hi", "हिन्दी भाषा"),
        ("می\u200cروم", "fa", "می\u200cروم"),
        ("ọkọ́ oko", "yo", "ọkọ́ oko"),
    ],
)
def test_known_tokens(text, language, tokens):
    assert tokenise([text], language, case_fold=True) == [tokens.split()]


def test_ngram_ids_spell_each_sentence_while_the_table_grows():
    sentences = [" ".join(f"w{i * j % 97}" for j in range(i % 30)) for i in range(400)]
    tokeniser, index = Tokeniser("en"), NgramIndex(next_id=7)
    ngrams, rows = index.encode(tokeniser.encode(pl.Series(sentences)))
    words = list(tokeniser.vocabulary)
    spelling = {row[3]: tuple(words[t] for t in row[:3] if t != ABSENT) for row in rows.tolist()}
    assert list(spelling) == list(range(7, index.next_id))
    assert len(set(spelling.values())) == len(spelling) > 2000
    for sentence, ids in zip(sentences, ngrams.to_arrow().to_pylist(), strict=True):
        t = sentence.split()
        expected = [tuple(t[i : i + n]) for n in (1, 2, 3) for i in range(len(t) - n + 1)]
        assert [spelling[i] for i in ids] == expected
