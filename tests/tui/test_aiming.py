"""Topics, aims, and what a batch is made of."""

import shutil
from itertools import product

import pytest

from corpusal import Project
from corpusal.demo.sample import generate_pairs
from corpusal.text.display import percent

pytestmark = pytest.mark.slow


def sentences(subjects, verbs, things):
    return [f"The {' '.join(words)}." for words in product(subjects, verbs, things)]


@pytest.fixture(scope="module")
def mixed_folder(pool_folder):
    health = sentences(
        ["nurse", "doctor", "surgeon", "midwife", "dentist"],
        ["prescribes", "injects", "sterilises", "dispenses"],
        ["insulin", "vaccines", "morphine", "antibiotics", "saline"],
    )
    ships = sentences(
        ["sailor", "captain", "docker", "skipper", "bosun"],
        ["moors", "steers", "unloads", "anchors"],
        ["barges", "ferries", "tankers", "yachts", "trawlers"],
    )
    return pool_folder({"[b]health.txt": health, "ships.txt": ships})


@pytest.fixture
def mixed(mixed_folder, tmp_path):
    """A pool of two files, each with a subject of its own."""
    return Project(shutil.copytree(mixed_folder, tmp_path / "project"))


def test_topics_are_shown_ticked_aimed_at_and_cleared(drive, stocked, write):
    stocked.add_pool(write("more.txt", generate_pairs(8000, 2)["source"].to_list()))

    async def scenario(user):
        assert "Aim: not set." in user.screen  # it has six trades
        await user.press("9", "j")
        _, second, third, *_ = stocked.topics()
        row = next(line for line in user.screen.splitlines() if "[ ]   2" in line)
        shares = [percent(share) for share in (second.pool, second.labeled, second.batch)]
        assert row.split()[4:8] == [*shares, f"{second.words[0]},"]
        assert all(example in user.screen for example in second.examples)

        await user.press("space", "space", "a")
        assert f"2 ticked · {percent(second.pool + third.pool)} of the pool" in user.screen
        aim = stocked.status().aim
        assert second.words[0] in aim.description
        assert [topic.topic for topic in user.find("#topics").rows if topic.aim > 0.1] == [2, 3]
        for page in "129":
            await user.press(page)
            assert f"Aim: {aim.description[:30]}" in user.screen
        await user.press("c")
        assert "Aim: not set." in user.screen
        assert "[x]" not in user.screen

    drive(stocked.folder, scenario, size=(80, 24))


def test_the_aim_is_set_from_files_or_a_condition(drive, mixed, write):
    one = write("[b]one.txt", ["The nurse injects insulin today."])
    two = write("two.txt", ["The doctor prescribes saline today."])

    async def scenario(user):
        await user.press("9", "s", "enter")
        assert "File is needed." in user.screen
        await user.fill(file=one)
        await user.fill(file2=two)
        await user.press("enter")
        assert mixed.status().aim.kind == "files"
        assert "[b]one.txt" in user.screen
        assert "two.txt" in user.screen

        await user.press("s")
        await user.fill(kind="where")
        await user.fill(where="harbour = 1")
        await user.press("enter")
        assert mixed.status().aim.kind == "files"
        await user.fill(where="origin = 'ships.txt'")
        await user.press("enter", "2")
        assert "origin = 'ships.txt'" in user.screen
        assert "“Text like” replaces it" in user.screen
        await user.press("left")  # to evaluate, which has no aim
        assert "Aim:" not in user.screen

    drive(mixed.folder, scenario)


def test_a_mixed_pool_is_asked_about_once(drive, mixed):
    async def scenario(user):
        assert "Aim: not set." in user.screen
        await user.press("enter")
        assert "What do you want translated?" in user.screen
        await user.press("escape", "p")
        assert "What do you want translated?" in user.screen
        await user.press("escape", "2", "ctrl+r")
        assert "400          0%       40.00         [b]health.txt" in user.screen
        assert not mixed.jobs()
        await user.fill(origins="no ships")
        await user.press("enter")
        assert "Aim: the files no ships." in user.screen
        assert mixed.aim_question() is None

    drive(mixed.folder, scenario)


def test_topics_are_read_only_while_they_show_and_come_to_rest(drive, mixed, monkeypatch):
    reads, topics, polls = [], Project.topics, []
    monkeypatch.setattr(Project, "topics", lambda *a, **k: reads.append(k) or topics(*a, **k))
    monkeypatch.setattr(Project, "jobs", lambda project: polls.append(1) or [])

    async def let_it_poll(user):
        polls.clear()
        await user.until(lambda: len(polls) >= 3)

    async def scenario(user):
        await user.press("9")
        await let_it_poll(user)
        await let_it_poll(user)
        assert len(reads) <= 2  # one stores the topics, and one follows that change

        await user.press("1")
        reads.clear()
        mixed.select("random", sentences=5)
        mixed.select("random", sentences=5)
        await let_it_poll(user)
        assert not reads
        await user.press("9", "comma")
        assert reads == [{"batch": 2}, {"batch": 1}]
        assert "Batch 1" in user.screen.splitlines()[4]

    drive(mixed.folder, scenario)


def test_an_empty_pool_has_no_topics_and_no_error(drive, project):
    async def scenario(user):
        await user.press("9", "space", "a", "c", "comma")
        assert "No topics yet" in user.screen
        assert not user.told

    drive(project.folder, scenario)


def test_a_batch_shows_its_make_up_and_each_pick_its_origin(drive, mixed):
    mixed.aim(where="origin = '[b]health.txt'")
    batch = mixed.select(words=60)
    origin, topic = mixed.make_up().origins[0], mixed.make_up().topics[0]
    picks = mixed.selections()

    async def scenario(user):
        await user.press("4")
        assert f"{percent(batch.on_aim)} on aim" in user.screen
        assert f"Origins  {percent(origin.share)} [b]health.txt" in user.screen
        assert f"Topics   {percent(topic.share)} {topic.name}" in user.screen
        assert f"0.40 · {picks['origin'][0]}" in user.screen
        await user.press("u")
        assert batch.aim in user.screen
        assert f"{topic.topic} {topic.name}" in user.screen
        await user.press("escape")
        await user.fill(search="off aim")
        assert "No sentence matches" in user.screen

    drive(mixed.folder, scenario, size=(80, 24))


def test_all_that_a_search_finds_is_rejected_at_once(drive, mixed):
    mixed.select(sentences=60, aim=False)
    ships = set(mixed.selections().filter(origin="ships.txt")["sentence_id"])

    async def scenario(user):
        await user.press("4")
        await user.fill(search="ships.txt")
        await user.press("enter", "a")
        assert len(ships) > user.find("#picks").page_height
        assert f"{len(ships)} marked" in user.screen
        await user.press("a")
        assert "marked" not in user.screen
        await user.press("a", "x", "enter")
        assert any(text.startswith("Avoiding") for _, text in user.told)
        assert "Origins  100% [b]health.txt" in user.screen

    drive(mixed.folder, scenario, size=(80, 24))
    assert set(mixed.selections().filter(state="rejected")["sentence_id"]) == ships


def test_a_refill_that_stops_short_says_so(drive, mixed):
    mixed.aim(where="origin = 'ships.txt'")
    mixed.select(sentences=99)

    async def scenario(user):
        await user.press("4", "space", "space", "x", "enter")
        assert any("stops short" in text for _, text in user.told)

    drive(mixed.folder, scenario)
