"""A mixed pool with no aim is a question, and files with shares are one answer."""

import json
import random
import shutil
from decimal import Decimal

import numpy as np
import polars as pl
import pytest
import wordfreq

from corpusal import Project
from corpusal.demo.sample import generate_pairs
from corpusal.errors import AimNeededError, EmptyPoolError, UsageError
from corpusal.selection.file_shares import file_shares
from corpusal.selection.splits import falls_apart
from corpusal.text.idlists import IdLists

FILES = {"ui/a.txt": 0, "ui/b.txt": 0, "help/faq.txt": 1, "news.txt": 2}  # and their domains


def lines_of(domain, count, seed):
    return generate_pairs(count, seed, [domain])["source"].to_list()


@pytest.fixture(scope="module")
def filed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("filed") / "news"
    project = Project.create(folder / "project", source="en", target="es", rate="0.10")
    for seed, (name, domain) in enumerate(FILES.items()):
        (path := folder / name).parent.mkdir(exist_ok=True)
        path.write_text("\n".join(dict.fromkeys(lines_of(domain, 250, seed))))
        project.add_pool(path)
    return project.folder


@pytest.fixture
def project(filed, tmp_path):
    return Project(shutil.copytree(filed, tmp_path / "project"))


@pytest.fixture
def empty(tmp_path):
    return Project.create(tmp_path / "empty", source="en", target="es")


def shares(project):
    return {file.origin: file.batch for file in project.pool_files()}


def test_files_that_differ_are_asked_about_once(project, cli):
    for action in (project.select, project.plan, project.iterate):
        with pytest.raises(AimNeededError, match=r"different kinds of text \(ui/\*, faq.txt"):
            action(words=100)
    assert "corpusal aim --pool" in cli("select", "--words", 100, code=1).stderr
    assert not project.batches()
    assert "Aim: not set.\nNext: Say what you want translated" in cli("status").stdout
    assert "cost to finish" in cli("aim").stdout
    for options in ({"aim": False}, {"strategy": "dwds"}, {"where": "id < 99"}):
        assert project.aim_question(**options) is None
    project.select(words=20, purpose="test")

    assert "Aim: the pool as it is." in cli("aim", "--pool").stdout
    assert project.select(words=100).aim is None
    project.clear_aim()
    assert project.status().aim_question
    project.exclude("origin IN ('faq.txt', 'news.txt')")
    assert project.status().aim_question is None


@pytest.mark.parametrize(
    ("pool", "memory", "is_asked"), [([1], 1, False), ([1], 2, False), ([0, 1, 2, 3], 1, True)]
)
def test_a_memory_like_only_a_part_of_the_pool_is_asked_about(empty, write, pool, memory, is_asked):
    empty.add_pool(write("u.txt", [x for domain in pool for x in lines_of(domain, 400, domain)]))
    owned = write("l.txt", lines_of(memory, 100, 9))
    empty.add_labeled(owned, owned)
    assert ("like only a part" in (empty.aim_question() or "")) == is_asked
    if is_asked:
        assert empty.aim(labeled=True).description == "text like your labeled text"
        assert empty.plan(words=300).curve[0].coverage < 90  # not measured on what is owned
        empty.select(words=300)
        assert empty.selections()["source"].is_in(lines_of(1, 400, 1)).mean() > 0.9


@pytest.mark.parametrize("is_mixed", [False, True])
def test_one_file_of_two_kinds_is_asked_about(empty, write, is_mixed):
    pairs = generate_pairs(1500, 0, [1])
    other = generate_pairs(500, 1, [2, 3, 4])["target"] if is_mixed else []
    backwards = [line[::-1].encode("ascii", "ignore").decode() for line in other]  # no language
    empty.add_pool(write("u.txt", sorted({*pairs["source"], *backwards})))
    assert ("the pool holds different kinds" in (empty.aim_question() or "")) == is_mixed


@pytest.mark.parametrize(("jargon", "is_asked"), [([], True), (["zorblax"], False)])
def test_close_kinds_are_one_if_they_share_their_jargon(jargon, is_asked):
    draw, words = random.Random(0), wordfreq.top_n_list("en", 700)

    def line(kind):
        grammar = draw.choices(words[:100], [1 + 0.7 * ((n + kind) % 2) for n in range(100)], k=10)
        subject = draw.choices(words[100:], [1 + 2 * ((n + kind) % 2) for n in range(600)], k=10)
        return {*grammar, *subject, *jargon}

    lines = [line(n % 2) for n in range(2000)]
    spelling = pl.Series(sorted({*words, *jargon}))
    place = {word: at for at, word in enumerate(spelling)}
    places = np.array([place[word] for line in lines for word in sorted(line)], np.int32)
    ids = IdLists(np.cumsum([0, *map(len, lines)]), places)
    assert falls_apart(ids, pl.Series(["word"] * 2000), spelling, "en") == is_asked


def test_a_batch_keeps_the_shares_of_its_files_all_along(project, cli, notes):
    cli("aim", "--files", "70% ui/*, 30% help, no news")
    batch = project.select(words=1000)
    assert (batch.words > 995, batch.on_aim) == (True, 1)
    found = shares(project)
    assert (found["faq.txt"], found["news.txt"]) == (pytest.approx(0.3, abs=0.02), 0)
    half = project.selections(limit=batch.sentences // 2)
    in_help = half.filter(origin="faq.txt")["words"].sum()
    assert in_help / half["words"].sum() == pytest.approx(0.3, abs=0.03)
    assert project.reject(1, half["sentence_id"][:2]).words > 995
    assert shares(project)["news.txt"] == 0

    project.aim(origins="90% help, 10% ui")
    assert project.select(words=3000).words > 2995
    assert "no more to buy in help" in notes.text
    assert project.select(words=10**5).words < 3000
    with pytest.raises(EmptyPoolError, match="no more text on the aim"):
        project.select(words=100)
    assert shares(project)["news.txt"] == 0


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("ui", [(1, (1, 2))]),
        ("no news", [(1, (1, 2, 3))]),
        ("75% *.txt, no ui/a.txt, no faq", [(1, (2, 4))]),
        ("25% news", [(0.25, (4,)), (0.75, (1, 2, 3))]),
        ("50 % a, ui, help/", [(0.5, (1,)), (0.5, (2, 3))]),
        ("80% ui, 30% help", "add up to 110%"),
        ("100% ui, help", "leaves nothing for help"),
        ("50% ui, 50% a.txt", "Other terms take all"),
        ("ui, no nwes", "No file of the pool is named nwes"),
        ("no *", "No file of the pool fits"),
        (" , ", "Name some files"),
    ],
)
def test_how_files_are_named(filed, text, expected):
    with Project(filed)._database.reading() as db:
        if isinstance(expected, str):
            with pytest.raises(UsageError, match=expected):
                file_shares(db, text, strict=True)
        else:
            found = file_shares(db, text, strict=True)
            assert [(each.share, each.origins) for each in found] == expected


def test_the_table_by_file(empty, write):
    empty.add_pool(write("a.txt", ["Open the door", "Open the door", "Shut it now please"]))
    empty.add_pool(write("b.txt", ["Open the door", "Read on"]))
    empty.add_labeled(write("l.en", ["Open the door"]), write("l.es", ["Abre la puerta"]))
    empty.select("random", words=2)
    assert [tuple(vars(file).values()) for file in empty.pool_files()] == [
        ("a.txt", 7, 3 / 7, 4, None, 0),
        ("b.txt", 5, 3 / 5, 0, None, 1),
    ]


def test_the_cost_to_finish_is_at_the_projects_rate(project, cli):
    first = json.loads(cli("topics", "--files", "--json").stdout)[0]
    assert project.pool_files()[0].cost_to_finish == Decimal(first["words_left"]) / 10
    assert first["origin"] in cli("topics", "--files").stdout.splitlines()[2]
