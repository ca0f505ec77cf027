import random

import polars as pl
import pytest

from corpusal.checks.shifts import find_shifted_runs

LATIN, CYRILLIC = "abdefgiklmnoprstuv", "абвгдежзиклмнопрстуф"
HAN = [chr(0x4E00 + n) for n in range(500)]


def corpus(rows, seed, *, alphabet=CYRILLIC, words=range(4, 18), vocabulary=150):
    """Two made-up languages with no word alike. A translation drops a word in ten."""
    chance = random.Random(seed)

    def word(letters):
        return "".join(chance.choices(letters, k=2 if letters is HAN else chance.randint(3, 8)))

    lexicon = [(word(LATIN), word(alphabet)) for _ in range(vocabulary)]
    sentences = [chance.sample(lexicon, chance.choice(words)) for _ in range(rows)]
    space = "" if alphabet is HAN else " "
    return (
        [" ".join(own for own, _ in sentence) for sentence in sentences],
        [space.join(t for _, t in sentence if chance.random() > 0.1) for sentence in sentences],
    )


def runs(sources, targets):
    columns = (pl.Series(texts, dtype=pl.String) for texts in (sources, targets))
    return find_shifted_runs(*columns, "en", "ru")


def rotate(targets, run, by):
    part = targets[run.start : run.stop]
    targets[run.start : run.stop] = part[by:] + part[:by]


def assert_close(found, expected):
    """A row at the edge of a run may fit either way by chance."""
    assert len(found) == len(expected), found
    for ours, right in zip(found, expected, strict=True):
        assert len(set(ours) ^ set(right)) <= 2, found


@pytest.mark.parametrize("by", [1, -1, 2, -3, 6, 15])
@pytest.mark.parametrize("run", [range(60, 100), range(40), range(130, 200), range(200)])
def test_a_run_anywhere_by_any_number_of_rows(run, by):
    sources, targets = corpus(200, seed=by)
    rotate(targets, run, by)
    assert_close(runs(sources, targets), [run])


@pytest.mark.parametrize("alphabet", [CYRILLIC, HAN], ids=["Cyrillic", "Han"])
def test_runs_of_ten_are_told_apart(alphabet):
    sources, targets = corpus(300, seed=1, alphabet=alphabet)
    expected = [range(start, start + 10) for start in (20, 45, 150, 280)]
    for run, by in zip(expected, (1, -1, 2, 1), strict=True):
        rotate(targets, run, by)
    assert_close(runs(sources, targets), expected)


def test_the_other_rows_teach_the_words_where_lengths_say_nothing():
    sources, targets = corpus(300, seed=2, words=[6])
    sources, targets = ([text.ljust(60, "-") for text in texts] for texts in (sources, targets))
    rotate(targets, range(100, 112), 1)
    assert_close(runs(sources, targets), [range(100, 112)])


def test_numbers_alone_are_enough():
    sources = [f"Open valve {n}." for n in range(100, 140)]
    targets = [f"Откройте кран {n}." for n in range(100, 140)]
    assert runs(sources, targets) == []
    rotate(targets, range(12, 22), -1)
    assert runs(sources, targets) == [range(12, 22)]


def test_a_deleted_cell_shifts_all_below_it_and_the_empty_last_row_is_left_out():
    sources, targets = corpus(60, seed=3)
    assert_close(found := runs(sources, [*targets[:20], *targets[21:], None]), [range(20, 59)])
    assert found[0].stop == 59


def test_missing_texts_do_not_split_a_run():
    sources, targets = corpus(120, seed=4)
    rotate(targets, range(30, 70), 1)
    sources[40] = targets[50] = targets[51] = targets[5] = None
    assert_close(runs(sources, targets), [range(30, 70)])


def test_a_column_sorted_on_its_own():
    sources, targets = corpus(100, seed=5)
    assert sum(map(len, runs(sources, sorted(targets)))) >= 95


@pytest.mark.parametrize("rows", [2, 3, 5, 10, 40, 200])
def test_good_files_have_no_runs(rows):
    assert not any(runs(*corpus(rows, seed)) for seed in range(8))


@pytest.mark.parametrize(
    ("sources", "targets"),
    [
        ([], []),
        (["a"], ["b"]),
        (["a", "b"], [None, None]),
        ([None, None], ["a", "b"]),
        (["", " "], ["", ""]),
        (["Yes."] * 50, ["Да."] * 50),
        (["\u200b", "😀", "0"], ["😀", "\u200b", "00"]),
    ],
)
def test_files_that_say_nothing(sources, targets):
    assert runs(sources, targets) == []
