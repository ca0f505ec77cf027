"""Templates and namesakes, on lines of token ids whose kind is known."""

import random

import numpy as np
import pytest

from corpusal.selection.names import _keys
from corpusal.selection.templates import find_templates
from corpusal.text.idlists import IdLists


def lists_of(lines):
    tokens = [token for line in lines for token in line]
    return IdLists(np.cumsum([0, *map(len, lines)]), np.array(tokens, np.int32))


@pytest.mark.parametrize("at_a_time", [100, 300_000])
def test_only_lines_with_the_whole_core_and_short_slots_belong(monkeypatch, at_a_time):
    monkeypatch.setattr("corpusal.selection.ragged._AT_A_TIME", at_a_time)
    draw = random.Random(1)

    def slot(length):
        return draw.sample(range(20, 2000), length)

    fitting = [[1, 2, 3, 4, *slot(1 + n % 5), 5, 6, 7, 8] for n in range(200)]
    others = [
        [1, 2, 3, 4, *slot(6), 5, 6, 7, 8],  # its slot is too long
        [*slot(4), 1, 2, 3, 4, *slot(4), 5, 6, 7, 8, *slot(1)],  # the core is less than half
        [1, 2, 3, 4, *slot(1), 5, 6, 7, 7],  # a token of the core is missing
        *(slot(n % 12) for n in range(100)),
    ]
    lines = draw.sample(fitting + others, 303)
    found = find_templates(lists_of([[], *lines, []]), np.ones(2000, np.bool_))
    own = found.max()
    assert own >= 0 and found.tolist() == [-1, *(own if x in fitting else -1 for x in lines), -1]


def test_lines_are_namesakes_if_their_words_and_the_places_of_their_slots_agree():
    number, comma, maria, tom, thanks, you = range(6)
    lines = {
        "a": [[thanks, comma, maria], [thanks, tom, maria], [thanks, tom, number]],
        "b": [[maria, thanks], [tom, comma, thanks]],
        "c": [[thanks, you, tom]],
        "d": [[you, thanks, tom]],
        "e": [[thanks, tom, you]],
        "none": [[thanks, number], [maria], [], [thanks, you]],
    }
    kinds = [kind for kind, some in lines.items() for _ in some]
    tokens = lists_of([line for some in lines.values() for line in some])
    ids = np.arange(6)
    keys = _keys(tokens, np.isin(ids, [maria, tom]), ids > comma, np.zeros(len(kinds), np.bool_))
    assert len(set(zip(kinds, keys, strict=True))) == len(set(keys)) == len(lines)
    assert keys[-1] == 0
