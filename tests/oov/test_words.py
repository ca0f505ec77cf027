import json

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from corpusal.oov.words import Vocabulary, count_words, find_words


def unknown(sentence, known="the a and is of", domain=(), language="en", **options):
    counts = count_words(pl.Series([known]))
    vocabulary = Vocabulary.learn(counts, find_words(list(domain)), language, **options)
    return vocabulary.unknown(find_words([sentence]))["text"].to_list()


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("The mutt is 3 and 4th of 12.5%", ["mutt"]),
        ("the mutt of Paris and the NATO and the iPhone", ["mutt"]),
        ("Mutts and “cats”. Hounds—and (curs)!", ["Mutts", "cats", "Hounds", "curs"]),
        ("the mutt's and the mutts' and the hot-dog", ["mutt", "mutts", "hot-dog"]),
        ("the {name} %s <b>bold</b> a.b@c.org http://x.org/mutt snake_case x", []),
        ("the mutt isn’t", ["mutt", "isn’t"]),
        ("the 狗在跑", []),
        ("", []),
    ],
)
def test_names_numbers_and_symbols_are_never_unknown(sentence, expected):
    assert unknown(sentence) == expected


def test_the_domain_tells_a_name_at_the_start_of_a_sentence():
    assert unknown("Mike is") == ["Mike"]
    assert unknown("Mike is", domain=["I met Mike."]) == []


def test_other_languages():
    assert unknown("der Köter", known="der", language="de-AT") == ["Köter"]
    assert unknown("l'automobile qu’elle a", known="elle", language="fr") == ["automobile"]
    assert unknown("Это дворняга", known="это", language="ru") == ["дворняга"]


def test_known_means_seen_more_than_max_count_times_in_any_case():
    assert unknown("dog cat", known="Dog dog cat") == []
    assert unknown("dog cat", known="Dog dog cat", max_count=1) == ["cat"]
    assert unknown("dog cat", known="dog", listed=["cat"]) == []


def test_a_word_seen_beside_markup_is_known():
    known = "Press <b>save</b> for input/output [optional], dog,123 l'homme's hot-dog"
    assert unknown("save input output optional dog homme hot-dog hot", known) == ["hot"]


@given(st.lists(st.text("aBé́İ😀 —…'’s.(1-\t", max_size=20), max_size=4))
def test_every_word_is_where_it_is_said_to_be(sentences):
    for row, start, text in find_words(sentences)["row", "start", "text"].iter_rows():
        assert sentences[row][start : start + len(text)] == text


def test_list_counts_the_pool_with_its_copies(project, cli, write):
    assert "no labeled text" in cli("oov", "list", code=1).stderr
    project.add_labeled(write("l.en", ["The dog sees the cat."]), write("l.es", ["El perro ve."]))
    assert json.loads(cli("oov", "list", "--json").stdout) == []
    project.add_pool(write("u.en", ["The mutt sees Tom."] * 2 + ["Mutt sees the kitty."]))
    words = json.loads(cli("oov", "list", "--json").stdout)
    assert [(each["word"], each["count"]) for each in words] == [("mutt", 3), ("kitty", 1)]
    shown = cli("oov", "list", "--limit", 1)
    assert "The mutt sees Tom." in shown.stdout
    assert "kitty" not in shown.stdout
    assert "2 unknown words, 4 times" in shown.stderr
