"""Kills, a full disk and rival processes leave all of an action or none.

Children are forked from a server that has done the imports, so that each starts quickly.
CORPUSAL_TEST_KILLS sets how many times each action is killed in each phase of its work.
"""

import multiprocessing
import os
import random
import shutil
import signal
from pathlib import Path

import pytest

from corpusal import Project
from corpusal.demo.sample import generate_pairs

KILLS = int(os.environ.get("CORPUSAL_TEST_KILLS", "1"))
ACTIONS = {
    "add": "project.add_pool(files / 'more.parquet')",
    "select": "project.select('sss', words=900)",
    "import": "project.import_translations(files / 'back.tsv')",
}
KILLING = str(Path(__file__).with_name("killing.py"))
WARM = [
    "corpusal.project",
    "corpusal.corpus.adding",
    "corpusal.ledger.buying",
    "corpusal.ledger.returns",
]


def start(code, folder, files):
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(WARM)
    opening = f"import corpusal; project = corpusal.Project({str(folder)!r})\n"
    child = context.Process(target=exec, args=(opening + code, {"files": files}))
    child.start()
    return child


def contents(folder):
    project = Project(folder)
    queries = (
        "FROM sentences",
        "FROM ngram_counts",
        "FROM selections",
        "FROM scores",
        "SELECT * EXCLUDE (imported_at) FROM translations",
        "SELECT * EXCLUDE (created_at) FROM batches",
    )
    digests = " UNION ALL ".join(f"SELECT sum(hash(t))::TEXT FROM ({query}) t" for query in queries)
    return project.sql(digests).rows(), [action.summary for action in project.history()]


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("crashes")
    pairs = generate_pairs(3000, seed=2)
    pairs[:1500].write_parquet(folder / "first.parquet")
    pairs[1500:].write_parquet(folder / "more.parquet")
    project = Project.create(folder / "project", source="en", target="es")
    project.add_corpus(folder / "first.parquet")
    project.select("random", sentences=300)
    project.fill(folder / "back.tsv")
    return folder


@pytest.mark.parametrize("action", ACTIONS)
def test_a_kill_leaves_all_or_nothing(files, tmp_path, action):
    def run(name, *kill):
        folder, log = shutil.copytree(files / "project", tmp_path / name), tmp_path / f"{name}.log"
        watch = f"runpy.run_path({KILLING!r})['watch'](pathlib.Path({str(log)!r}), *{kill})"
        child = start(f"import pathlib, runpy\n{watch}\n{ACTIONS[action]}", folder, files)
        child.join()
        return folder, child.exitcode, log.read_text().split()

    whole, code, steps = run("whole")
    before, after = contents(files / "project"), contents(whole)
    assert (code, steps.count("committing")) == (0, 1)
    assert before != after
    commit, generator = steps.index("committing"), random.Random(action)
    kills = [(commit + 1, 0, [after]), (commit, 0, [before])]  # step, delay, and what may be left
    for _ in range(KILLS):
        kills += [
            (commit, generator.uniform(0.001, 0.03), [before, after]),  # commit and checkpoint
            (generator.randrange(commit), 0, [before]),
            (generator.randrange(steps.index("inside"), commit), 0, [before]),
        ]
    for number, (fatal, delay, expected) in enumerate(kills):
        folder, code, reached = run(str(number), fatal, delay)
        assert (code, reached) == (-signal.SIGKILL, steps[: fatal + 1])
        assert contents(folder) in expected
    assert reached[-1] == "inside"
    start(ACTIONS[action], folder, files).join()  # the project still takes the action
    assert contents(folder) == after


@pytest.mark.parametrize("action", ACTIONS)
def test_a_write_that_fails_leaves_all_or_nothing(files, tmp_path, action):
    """No file may grow past 4 kB: to the program, the disk is full."""
    project = Project(shutil.copytree(files / "project", tmp_path / "project"))
    before = contents(project.folder)
    code = f"""
import resource, signal, sys
signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))
try:
    {ACTIONS[action]}
except corpusal.CorpusalError:
    sys.exit(42)
"""
    child = start(code, project.folder, files)
    child.join()
    assert child.exitcode == 42
    assert contents(project.folder) == before


def test_four_processes_at_once_buy_nothing_twice(files, tmp_path):
    folder = shutil.copytree(files / "project", tmp_path / "project")
    buy = "for _ in range(2): project.select('sss', sentences=20); project.status()"
    children = [
        start(code, folder, files) for code in (buy, buy, ACTIONS["add"], ACTIONS["import"])
    ]
    for child in children:
        child.join()
    assert [child.exitcode for child in children] == [0] * 4
    project = Project(folder)
    assert project.sql("SELECT count(DISTINCT sentence_id) FROM selections").item() == 380
    assert [batch.pending for batch in project.batches()] == [0, 20, 20, 20, 20]
    assert project.sql("SELECT count(*) FROM sentences").item() == 3000
