import random
import subprocess
import sys
from decimal import Decimal
from fractions import Fraction
from math import floor

import polars as pl
import pytest
from rapidfuzz.distance import Levenshtein

from corpusal import Project
from corpusal.ledger import matching, rare_words, word_index


def earlier_matches(texts):
    return matching.earlier_matches(pl.Series(texts, dtype=pl.String), 50)["match"].to_list()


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


def look_up(project, ids):
    with project._database.reading() as db:
        return matching.memory_matches(db, matching.with_sources(db, ids), 50).rows()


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


@pytest.mark.parametrize(("seed", "longest"), [(1, 4), (2, 14), (3, 60), (4, 200)])
def test_each_way_of_searching_finds_what_comparing_every_pair_does(seed, longest, monkeypatch):
    texts = related_texts(seed, 200, longest=longest)
    best = [
        max(((plain_match(text, other), -row) for row, other in enumerate(texts[:at])), default=[0])
        for at, text in enumerate(texts)
    ]
    monkeypatch.setattr(rare_words, "_PAIRS_AT_ONCE", 1000)
    # By rare words alone, by counting alone, and by both with each of the two limits.
    for meetings, pairs in (10**9, 10**9), (-(10**9), 0), (100, 10**9), (10**9, 5):
        monkeypatch.setattr(rare_words, "_MOST_MEETINGS", meetings)
        monkeypatch.setattr(rare_words, "_MOST_PAIRS", pairs)
        for lowest in 50, random.Random(seed).randint(51, 74), 75, 100:
            expected = [(b[0], -b[1]) if b[0] >= lowest else (0, None) for b in best]
            assert matching.earlier_matches(pl.Series(texts), lowest).rows() == expected


def test_a_word_that_many_texts_repeat():
    texts = [" ".join(["no"] * repeats + [f"w{repeats}"]) for repeats in range(1, 130)]
    random.Random(1).shuffle(texts)
    assert earlier_matches(texts) == plain_earlier(texts)


def test_texts_with_no_rare_words(monkeypatch):
    monkeypatch.setattr(rare_words, "_MOST_PAIRS", 0)
    chance = random.Random(1)
    texts = [" ".join(chance.choices("abcde", k=chance.randint(5, 15))) for _ in range(200)]
    assert earlier_matches(texts) == plain_earlier(texts)


def test_more_distinct_words_than_come_before_the_surrogates():
    texts = [numbered(start, start + 100) for start in range(0, 60_000, 100)]
    shortened = [text.rsplit(" ", 1)[0] for text in texts]
    assert earlier_matches(texts + shortened) == [0] * 600 + [99] * 600


def test_lines_of_one_template_are_not_all_compared(monkeypatch):
    compared = []

    def counting(compare):
        def counted(queries, choices, **options):
            compared.append(len(choices))
            return compare(queries, choices, **options)

        return counted

    monkeypatch.setattr(word_index, "cdist", counting(word_index.cdist))
    monkeypatch.setattr(matching, "cpdist", counting(matching.cpdist))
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
    assert look_up(project, wanted) == [(71, ids[public])]
    assert look_up(project, []) == []


POOL = ["press the blue button", "open the red door", "we sell fish", "we sell bread", "good night"]
VENDORS = """
[vendors]
plain = 1
high = { rate = 1, bands = { 75 = 0.5 } }
low = { rate = 1, bands = { 50 = 0.1 } }
"""


@pytest.fixture
def shop(project, write):
    """The pool's matches are 75 and 50 in the memory, 66 between two rows, and none."""
    with (project.folder / "corpusal.toml").open("a") as settings:
        settings.write(VENDORS)
    project = Project(project.folder)
    project.add_labeled(write("l.tsv", ["press the red button\tpulsa el botón rojo"]))
    project.add_pool(write("u.txt", POOL))
    return project


def stored(project):
    return sorted(project.sql("SELECT match FROM selections")["match"].drop_nulls())


def test_without_bands_a_match_is_worked_out_only_for_whoever_asks(shop, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.delattr(matching, "_Search")
        shop.select("random", sentences=5, vendor="plain")
    assert stored(shop) == []
    shown = shop.selections()["match"].to_list()
    assert sorted(shown) == [0, 0, 50, 66, 75]
    assert [shop.selections(limit=1, offset=at)["match"].item() for at in range(5)] == shown
    shop.export(tmp_path / "out.tsv")
    assert stored(shop) == [75]
    assert shop.selections()["match"].to_list() == shown


@pytest.mark.parametrize("first", ["plain", "high", "low"])
def test_rows_that_change_vendor_are_matched_as_far_down_as_its_bands_go(shop, first, tmp_path):
    shop.select("random", sentences=5, vendor=first)
    for vendor, cost, matches in [
        ("low", "6.1", [0, 0, 50, 66, 75]),  # 11 of the 16 words are in the band
        ("plain", "16", []),
        ("high", "14", [75]),
    ]:
        (order,) = shop.split_batch(1, {vendor: None})
        assert (order.quoted_cost, stored(shop)) == (Decimal(cost), matches)
        assert sorted(shop.selections()["match"]) == [0, 0, 50, 66, 75]
    assert shop.export(tmp_path / "out.tsv").quotes[0].cost == 14


def test_matching_loads_no_compiler():
    program = """
import sys, polars
from corpusal.ledger.matching import earlier_matches
assert earlier_matches(polars.Series(["a b", "a c"]), 50).rows() == [(0, None), (50, 0)]
assert "numba" not in sys.modules
"""
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0
