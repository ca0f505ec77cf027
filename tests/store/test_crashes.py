"""Kills, a full disk and rival processes leave all of an action or none.

Children are forked from a server that has done the imports, so that each starts quickly.
CORPUSAL_TEST_KILLS sets how many times each action is killed.
"""

import gzip
import json
import multiprocessing
import os
import random
import shutil
import signal
from collections import Counter
from pathlib import Path

import pytest

from corpusal import Project
from corpusal.demo.sample import generate_pairs

pytestmark = pytest.mark.slow

KILLS = int(os.environ.get("CORPUSAL_TEST_KILLS", "2"))
ACTIONS = {
    "add": "project.add_pool(files / 'more.parquet', hide_translations=True)",
    "select": "project.select('sss', words=900)",
    "export": "project.export(project.folder / 'out.tsv', batch=2)",
    "import": "project.import_translations(files / 'back.tsv')",
    "accept": "project.accept()",
    "refuse": "project.refuse(status='accepted')",
    "cancel": "project.cancel(1)",
    "select for all": "project.select_all(words=900, aim=False)",
    "add for all": "project.add_labeled(files / 'all.parquet')",
}
# The phases in which a kill is aimed in turn, and whether the action is then stored.
PHASES = {
    "committing": (False, True),
    "copying": (False,),
    "committed": (True,),
    "inside": (False,),
    "outside": (False,),
}
KILLING = str(Path(__file__).with_name("killing.py"))
WARM = [
    "corpusal.project",
    "corpusal.corpus.adding",
    "corpusal.ledger.buying",
    "corpusal.ledger.exporting",
    "corpusal.ledger.returns",
    "corpusal.ledger.review",
    "corpusal.selection.strategies.baselines",
    "babel",
    "numba",
    "py3langid",
    "pyarrow.compute",
    "pyarrow.dataset",
]


def start(code, folder, files):
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(WARM)
    opening = f"import corpusal; project = corpusal.Project({str(folder)!r})\n"
    child = context.Process(target=exec, args=(opening + code, {"files": files}))
    child.start()
    return child


def contents(folder):
    queries = (
        "FROM sentences",
        "FROM ngram_counts",
        "SELECT * EXCLUDE (score, order_reference) FROM selections",
        "SELECT * EXCLUDE (reference, sent_at) FROM orders",
        "SELECT * EXCLUDE (imported_at) FROM returns",
        "FROM scores",
        "SELECT * EXCLUDE (imported_at) FROM translations",
        "SELECT * EXCLUDE (created_at) FROM batches",
        "SELECT kind, summary FROM private.action",
    )
    digests = " UNION ALL ".join(f"SELECT sum(hash(t))::TEXT FROM ({query}) t" for query in queries)
    return Project(folder).sql(digests).rows()


def second_copy(folder):
    """Its rows as a person with `zcat` would find them, less what differs from run to run."""

    def read(name):
        return gzip.decompress((folder / "backups" / "ledger" / name).read_bytes()).splitlines()

    def steady(row):
        return {
            k: bool(v) if k.endswith(("_at", "reference", "generation")) else v
            for k, v in row.items()
        }

    return Counter(
        json.dumps([table, steady(json.loads(line))])
        for table, chunks in json.loads(read("index.json.gz")[0])["chunks"].items()
        for _, file in chunks.values()
        for line in read(file)
    )


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """Batch 1 is partly back, with some rows held; batch 2 is a draft."""
    folder = tmp_path_factory.mktemp("crashes")
    pairs = generate_pairs(3000, seed=2)
    pairs[:1500].write_parquet(folder / "first.parquet")
    pairs[1500:].write_parquet(folder / "more.parquet")
    project = Project.create(folder / "project", source="en", target="es", rate="0.10")
    project.add_corpus(folder / "first.parquet")
    project.select("random", sentences=300)
    project.fill(folder / "back.tsv")
    sources = project.selections(1).select("sentence_id", "source").rows()
    early = [f"{id}\t{source}" for id, source in sources[:20]]  # copies, which are held
    header, *lines = (folder / "back.tsv").read_text().splitlines()
    (folder / "copies.tsv").write_text("\n".join(["id\ttarget", *early]))
    (folder / "early.tsv").write_text("\n".join([header, *lines[20:100]]))
    project.export(folder / "sent.tsv")
    assert project.import_translations(folder / "copies.tsv").held == 20
    assert project.import_translations(folder / "early.tsv").accepted > 70
    project.select("random", sentences=40, seed=1)
    three = Project(shutil.copytree(project.folder, folder / "three"))
    three.add_language("fr")
    three.add_language("it")
    columns = {"en": "source", "es": "target", "fr": "target", "it": "target"}
    pairs[1400:1600].select(**columns).write_parquet(folder / "all.parquet")
    return folder


@pytest.mark.parametrize("action", ACTIONS)
def test_a_kill_leaves_all_or_nothing(files, tmp_path, action):
    folder, log = tmp_path / "project", tmp_path / "log"

    first_state = files / ("three" if "for all" in action else "project")

    def run(*kill):
        shutil.rmtree(folder, ignore_errors=True)
        shutil.copytree(first_state, folder)
        watch = f"runpy.run_path({KILLING!r})['watch'](pathlib.Path({str(log)!r}), *{kill})"
        child = start(f"import pathlib, runpy\n{watch}\n{ACTIONS[action]}", folder, files)
        child.join()
        return child.exitcode, log.read_text().split()[::2], log.read_text().split()[1::2]

    code, steps, times = run()
    assert (code, steps.count("committing")) == (0, 1)
    assert not (folder / "corpusal.duckdb.wal").exists()
    states = [contents(first_state), contents(folder)]
    copies = [second_copy(first_state), second_copy(folder)]
    assert states[0] != states[1]
    assert copies[0] != copies[1]
    generator, first = random.Random(action), KILLS * [*ACTIONS].index(action)
    phases = [phase for phase in PHASES if phase in steps[: steps.index("stored")]]
    for number in range(first, first + KILLS):
        phase = phases[number % len(phases)]
        fatal = generator.choice([i for i in range(steps.index("stored")) if steps[i] == phase])
        delay = generator.uniform(0, float(times[fatal + 1]) - float(times[fatal]))
        code, reached, _ = run(fatal, delay)
        assert (code, reached) == (-signal.SIGKILL, steps[: fatal + 1])
        assert second_copy(folder) in copies  # even if the database never opens again
        is_stored = bool(states.index(contents(folder)))
        assert is_stored in PHASES[phase]
        assert second_copy(folder) == copies[is_stored]
        assert not (folder / "corpusal.duckdb.wal").exists()
        if not is_stored and number % 10 == 1:  # the project still takes the action
            start(ACTIONS[action], folder, files).join()
            assert (contents(folder), second_copy(folder)) == (states[1], copies[1])


@pytest.mark.parametrize("action", ["add", "select", "import"])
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
    assert project.sql("SELECT count(DISTINCT sentence_id) FROM selections").item() == 420
    assert [batch.pending for batch in project.batches()] == [0, 40, 20, 20, 20, 20]
    assert project.sql("SELECT count(*) FROM sentences").item() == 3000
    assert project.check().problems == ()
