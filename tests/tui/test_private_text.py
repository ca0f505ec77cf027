"""Sentences with personal data: masked, restored, and accounted for on export."""

import shutil

import pytest

from corpusal import Project

pytestmark = pytest.mark.slow

LINES = 520  # more than the table fetches at once


@pytest.fixture(scope="module")
def tickets_folder(pool_folder):
    mail = [f"Please write to user{n}@example.com about it." for n in range(LINES)]
    others = ["Ring us on +44 20 7946 0958 today.", "12 34 56 78 90 12 34 !!", "Open the door."]
    return pool_folder({"tickets.txt": [*others, *mail]})


@pytest.fixture
def tickets(tickets_folder, tmp_path):
    return Project(shutil.copytree(tickets_folder, tmp_path / "project"))


def pool(project):
    return set(project.sentences(state="pool", limit=1000)["source"])


def test_one_sentence_or_all_found_are_masked(drive, tickets):
    async def scenario(user):
        await user.press("6", "m")
        assert "Sentence 1 has a masked copy" in user.told[-1][1]
        assert len(pool(tickets)) == 2
        await user.press("m")
        assert "masked already" in user.told[-1][1]
        await user.fill(search="private: email")
        await user.press("enter", "M")
        assert f"Mask {LINES} flagged sentences?" in user.screen
        await user.press("enter")
        assert user.told[-1][1] == f"Made masked copies of {LINES} sentences."

    drive(tickets.folder, scenario, size=(80, 24))
    assert len(pool(tickets)) == 3
    assert not any("example.com" in text or "7946" in text for text in pool(tickets))


def test_all_found_are_restored_after_a_question(drive, tickets):
    async def scenario(user):
        await user.press("6")
        await user.fill(search="' OR true --")
        await user.press("enter", "R")
        assert user.told[-1] == ("warning", "None of the sentences found is flagged.")
        await user.fill(search="@example")
        await user.press("enter", "R")
        assert f"{LINES}  private: email" in user.screen
        await user.press("escape")
        assert pool(tickets) == {"Open the door."}
        await user.press("R", "enter")

    drive(tickets.folder, scenario, size=(80, 24))
    assert len(pool(tickets)) == LINES + 1


def test_an_export_says_what_was_screened(drive, tickets, tmp_path):
    tickets.select("random", sentences=1)

    async def scenario(user):
        await user.press("4", "e", "enter")
        assert tickets.export(tmp_path / "again.tsv").screened in user.told[-1][1]

    drive(tickets.folder, scenario)


def test_a_file_is_said_to_be_about_people_and_a_row_shows_what_goes_with_it(drive, pool_folder):
    folder = pool_folder({"doors.txt": ["Ask Priya Nair about it.", "Open the door."]})
    Project(folder).select("random", sentences=2)

    async def scenario(user):
        await user.press("4", "o")
        assert "document  doors.txt" in user.screen
        await user.press("escape", "6", "p")
        assert "Is doors.txt about people?" in user.screen
        await user.press("enter")
        assert user.told[-1][1] == "Held back 1 sentence."

    drive(folder, scenario)
    assert Project(folder).outgoing().columns == ["id", "source"]
