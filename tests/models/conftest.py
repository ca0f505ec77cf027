import json
import shutil
import sys
import time
from pathlib import Path

import pytest
import tomlkit

from corpusal import Project
from corpusal.demo.sample import generate_pairs


@pytest.fixture(scope="session")
def pairs():
    return generate_pairs(200, seed=3)


@pytest.fixture(scope="session")
def template(tmp_path_factory, pairs):
    folder = tmp_path_factory.mktemp("template")
    pairs.write_parquet(folder / "corpus.parquet")
    project = Project.create(folder / "project", source="en", target="es", rate="0.10")
    project.add_corpus(folder / "corpus.parquet", labeled=40, dev=10, test=30)
    return project.folder


@pytest.fixture
def configure(tmp_path, monkeypatch, one_worker):
    """Opens the test's project with this `[engine]` table: by default, a toolkit that is quick."""
    monkeypatch.setenv("CORPUSAL_WORKERS", "1")
    folder = tmp_path / "project"
    program = [
        sys.executable,
        "-IS",
        str(Path(__file__).with_name("spied_toolkit.py")),
        str(folder),
    ]
    spied = {
        "name": "command",
        "train": [*program, "train", "{model}", "{source}", "{target}"],
        "translate": [*program, "translate", "{model}", "{source}", "{output}", "{n_best}"],
        "score": [*program, "score", "{model}", "{source}", "{target}"],
    }

    def configure(engine=spied):
        settings = tomlkit.parse((folder / "corpusal.toml").read_text())
        settings["engine"] = engine
        (folder / "corpusal.toml").write_text(tomlkit.dumps(settings))
        return Project(folder)

    return configure


@pytest.fixture
def project(template, tmp_path, configure):
    """40 labeled pairs, 120 in the pool with hidden references, 10 dev and 30 test."""
    shutil.copytree(template, tmp_path / "project")
    Project(tmp_path / "project").trust()
    return configure()


@pytest.fixture
def calls(tmp_path):
    """What the toolkit was shown for an action since the last look: the lines of each file."""

    def calls(action):
        record = tmp_path / "project" / "calls.jsonl"
        made = (
            [json.loads(line) for line in record.read_text().splitlines()]
            if record.exists()
            else []
        )
        record.write_text("".join(json.dumps(call) + "\n" for call in made if call[0] != action))
        return [call[1:] for call in made if call[0] == action]

    return calls


@pytest.fixture(scope="session")
def wait_until():
    def wait_until(condition):
        deadline = time.monotonic() + 600
        while not (outcome := condition()):
            assert time.monotonic() < deadline
            time.sleep(0.03)
        return outcome

    return wait_until
