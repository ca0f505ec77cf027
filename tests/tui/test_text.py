"""Users' text stays text, and tables keep their shape."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len

from corpusal.tui.highlighting import with_ngrams
from corpusal.tui.text import fit_width, plain, value

AWKWARD = [
    "He said [sic] no to it",
    "Close [/b] it [@click=app.quit]now[/]",
    "Add <script> to the $accent page",
    "我今天想喝茶，但是家里没有茶叶了，所以我们一起去商店买一些回来吧，好不好呢，朋友们。",
    "أريد أن أشرب الشاي اليوم مع أصدقائي في الحديقة الكبيرة قرب البيت القديم",
]


@given(st.text(), st.integers(1, 40), st.booleans())
def test_a_cell_has_its_width_and_no_terminal_code(text, width, right):
    cell = fit_width(value(text), width, right=right)
    assert cell_len(cell.plain) == width
    assert not any(ord(c) < 32 or 127 <= ord(c) < 160 or c == "\u202e" for c in cell.plain)


def test_terminal_codes_are_spelt_out():
    assert plain("\x1b[31mred\x07").plain == r"\x1b[31mred\x07"


@pytest.mark.parametrize(
    ("source", "ngrams", "marked"),
    [
        ("The cat in the category", ["cat"], ["cat"]),
        ("Sign our contract.", ["our contract ."], ["our contract."]),
        ("I don’t know", ["don 't"], ["don’t"]),
        ("Die Straße ist groß hier", ["strasse ist", "hier"], ["Straße ist", "hier"]),
        ("He said “no” – twice…", ['" no "', "- twice ..."], ["“no”", "– twice…"]),
        ("我今天想喝茶。", ["喝 茶"], ["喝茶"]),
        ("Costs (a+b) [sic]", ["( a +", "[ sic ]", "absent"], ["(a+", "[sic]"]),
    ],
)
def test_ngrams_are_found_in_the_text_as_written(source, ngrams, marked):
    content = with_ngrams(source, ngrams)
    assert [source[span.start : span.end] for span in content.spans] == marked


@pytest.mark.slow
def test_awkward_text_shows_as_it_is_on_every_page(drive, project, write):
    project.add_pool(write("[b]pool.txt", AWKWARD))
    project.restore("true")
    project.select("random", sentences=5, vendor="[/i] & Co")

    async def scenario(user):
        assert "[b]pool.txt" in user.screen
        for page in "46":
            await user.press(page)
            assert all(text in user.screen for text in AWKWARD[:3])
            assert all(text[:10] in user.screen for text in AWKWARD[3:])
            boxed = [line for line in user.screen.splitlines() if line.startswith("│")]
            assert {cell_len(line) for line in boxed} == {100}
        await user.fill(search="[/b]")
        await user.press("enter", "t")
        assert AWKWARD[1] in user.screen
        await user.press(*"[/b]", "enter", "4", "e")
        await user.fill(file="[/b].tsv")
        await user.press("enter")
        assert "[/b].tsv" in user.screen + str(user.told)

    drive(project.folder, scenario, size=(100, 30))
