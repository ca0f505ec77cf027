import random
import subprocess
import sys
from fractions import Fraction
from math import floor

import pytest
from rapidfuzz.distance import Levenshtein

from corpusal.ledger import matching, word_index
from corpusal.ledger.matching import earlier_matches, memory_matches


def plain_match(first, second):
    left, right = first.split(), second.split()
    match = floor(
        100 * (1 - Fraction(Levenshtein.distance(left, right), max(map(len, (left, right)))))
    )
    return match if match >= 50 else 0


def plain_earlier(texts):
    return [
        max((plain_match(text, other) for other in texts[:at]), default=0)
        for at, text in enumerate(texts)
    ]


def related_texts(seed, count, *, longest=14):
    """Common and rare words, with repeats. Most texts are edits or shuffles of an earlier one."""
    chance = random.Random(seed)

    def word():
        return f"w{int(chance.paretovariate(0.4))}"

    texts = []
    while len(texts) < count:
        words = [word() for _ in range(chance.randint(1, longest))]
        if texts and chance.random() < 0.6:
            words = chance.choice(texts).split()
            for _ in range(chance.randint(1, 1 + len(words) // 2)):
                at = chance.randrange(len(words) + 1)
                words[at : at + chance.randint(0, 1)] = [word()] * chance.randint(0, 1)
            if chance.random() < 0.2:
                chance.shuffle(words)
        if words:
            texts.append(" ".join(words))
    return texts


def numbered(start, end):
    return " ".join(f"w{n}" for n in range(start, end))


def look_up(project, ids, **options):
    with project._database.reading() as db:
        return memory_matches(db, ids, **options).rows()


def ids_by_source(project):
    return dict(project.sql("SELECT source, id FROM sentences ORDER BY id").rows())


@pytest.mark.parametrize(
    ("first", "second", "match"),
    [
        ("Close the lid.", "Close the lid.", 100),
        ("Close the lid.", "Close the tray.", 66),
        ("Close the lid.", "close the lid.", 66),
        ("Close the lid.", "Close the lid", 66),
        ("Close the lid.", "close the lid", 0),
        ("Open it", "Open it very slowly", 50),
        ("Open it", "Open it very very slowly", 0),
        ("a b c d", "a x c y", 50),
        ("a b c d", "d c b a", 0),
        ("Yes", "No", 0),
        ("no " * 19 + "no", "no " * 18 + "no", 95),
        ("请关闭盖子。", "请打开盖子。", 66),
        ("请打开 USB 端口", "请打开HDMI端口", 83),
        ("ปิดฝา", "ปิดตา", 75),  # a vowel mark stays with its consonant
        pytest.param(numbered(0, 100), numbered(0, 58), 58, id="0.58 * 100 is under 58 in floats"),
        pytest.param(numbered(0, 256), numbered(0, 257), 99, id="more words than a byte counts"),
        pytest.param(numbered(0, 300), numbered(0, 600), 50, id="half of a long text"),
    ],
)
def test_known_matches(first, second, match):
    assert earlier_matches([first, second]) == earlier_matches([second, first]) == [0, match]


def test_no_sources():
    assert earlier_matches([]) == []


@pytest.mark.parametrize(("seed", "longest"), [(1, 4), (2, 14), (3, 60)])
def test_earlier_matches_are_those_of_comparing_every_pair(seed, longest):
    texts = related_texts(seed, 300, longest=longest)
    assert earlier_matches(texts) == plain_earlier(texts)


def test_a_word_that_many_texts_repeat():
    texts = [" ".join(["no"] * repeats + [f"w{repeats}"]) for repeats in range(1, 130)]
    random.Random(1).shuffle(texts)
    assert earlier_matches(texts) == plain_earlier(texts)


def test_more_distinct_words_than_come_before_the_surrogates():
    texts = [numbered(start, start + 100) for start in range(0, 60_000, 100)]
    shortened = [text.rsplit(" ", 1)[0] for text in texts]
    assert earlier_matches(texts + shortened) == [0] * 600 + [99] * 600


def test_lines_of_one_template_are_not_all_compared(monkeypatch):
    compared, cdist = [], word_index.cdist

    def counting(queries, choices, **options):
        compared.append(len(choices))
        return cdist(queries, choices, **options)

    monkeypatch.setattr(word_index, "cdist", counting)
    # "3 of 5" has all the words of "5 of 3", and is the worse match.
    lines = [f"Order A{n} has {n % 7} of {n % 6} parts" for n in range(2000)]
    assert earlier_matches(lines) == plain_earlier(lines[:42]) + [85] * 1958
    assert sum(compared) < 25 * len(lines)


@pytest.mark.slow
def test_memory_matches_are_those_of_comparing_every_pair(project, write, monkeypatch):
    texts = list(dict.fromkeys(related_texts(4, 400)))
    random.Random(4).shuffle(texts)
    labeled = write("labeled.en", texts[:250])
    project.add_pool(write("pool.en", texts[200:]))  # so that ids are not in the file's order
    project.add_labeled(labeled, write("labeled.es", [f"y {text}" for text in texts[:250]]))
    ids = ids_by_source(project)
    owned = project.sql("SELECT id, source FROM sentences WHERE state = 'labeled'").rows()
    assert len(owned) > 200
    wanted = [*texts[150:], texts[-1], texts[150]]
    expected = []
    for text in wanted:
        match, id = max((plain_match(text, other), -id) for id, other in owned if other != text)
        expected.append((match, -id if match else None))
    assert look_up(project, [ids[text] for text in wanted]) == expected
    monkeypatch.setattr(matching, "_BLOCK_WORDS", 300)
    assert look_up(project, [ids[text] for text in wanted]) == expected


def test_only_labeled_text_matches_and_private_text_is_not_sent(project, write):
    line = "Please write to {} about the refund."
    asked, other = line.format("us"), line.format("them")
    private, public = line.format("ana.ruiz@example.com"), "Please write to staff about the bill."
    project.add_pool(write("pool.en", [asked, other]))
    wanted = [ids_by_source(project)[asked]]
    assert look_up(project, wanted) == [(0, None)]
    project.add_labeled(write("l.en", [private, public]), write("l.es", ["Escriba.", "Escríbale."]))
    ids = ids_by_source(project)
    assert look_up(project, wanted) == [(85, ids[private])]
    assert look_up(project, wanted, sendable=True) == [(71, ids[public])]
    assert look_up(project, []) == []
    with project._database.writing() as db:
        assert memory_matches(db, wanted).rows() == [(85, ids[private])]


def test_matching_loads_no_compiler():
    program = """
import sys
from corpusal.ledger.matching import earlier_matches
assert earlier_matches(["a b", "a c"]) == [0, 50] and "numba" not in sys.modules
"""
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0
