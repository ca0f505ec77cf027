import gzip
import json
import shutil
import subprocess
import sys

import pytest

from corpusal import Project
from corpusal.errors import UsageError

SECRET = "The zyzzyva merger closes in spring."
KILLED_IN_THE_REWRITE = """
import os, pathlib, sys
from corpusal import Project
replace = pathlib.Path.replace
pathlib.Path.replace = lambda a, b: os._exit(9) if b.suffix == ".duckdb" else replace(a, b)
Project(sys.argv[1]).remove("secret.txt")
"""


@pytest.fixture
def secret(project, write):
    project.add_pool(write("keep.txt", ["Public words stay here.", "So do these public words."]))
    project.add_pool(path := write("secret.txt", [SECRET, "The zyzzyva board has agreed."]))
    return path


def files_with_the_secret(project):
    files = (file for file in project.folder.rglob("*") if file.is_file())
    return [file.name for file in files if b"zyzzyva" in file.read_bytes().lower()]


def test_it_leaves_samples_topics_and_the_cache(project, secret, write):
    quoting = write("notes.txt", [f"We heard this. {SECRET}", "Public words matter."])
    for like in (secret, quoting):
        project.cancel(project.select(sentences=1, like=like).batch)
    project.aim(topics=[project.topics()[0].topic])
    project.aim(secret)
    (abandoned := project.folder / "cache" / "adding-old").mkdir()
    shutil.copy(secret, abandoned)
    (training := project.folder / "models" / "live" / ("a" * 16)).mkdir(parents=True)
    shutil.copy(secret, training)

    assert project.remove(secret) == 2
    assert files_with_the_secret(project) == []
    assert project.sql("SELECT text FROM private.aim_line").height > 0  # the other lines stay
    with pytest.raises(UsageError, match="has been removed"):
        project.select(sentences=1)


def test_a_file_that_was_only_a_sample_can_be_removed(project, write):
    project.add_pool(write("keep.txt", ["Public words stay here."]))
    project.select(sentences=1, like=(sample := write("client.txt", [SECRET])))
    assert project.remove(sample) == 0
    assert files_with_the_secret(project) == []


def test_a_removal_that_was_killed_is_finished(project, secret, cli):
    killed = subprocess.run([sys.executable, "-c", KILLED_IN_THE_REWRITE, project.folder])
    assert killed.returncode == 9
    assert list(project.folder.glob(".corpusal-draft-*"))
    (project.folder / ".corpusal.duckdb.77.partial").write_text(SECRET)

    assert "removed already" in cli("remove", "--origin", "secret.txt").stderr
    assert files_with_the_secret(project) == []
    assert not list(project.folder.glob(".corpusal-draft-*"))
    assert Project(project.folder).status().pool.sentences == 2


def test_it_names_the_files_and_vendors_that_still_have_the_text(project, secret, cli, tmp_path):
    project.select(sentences=1, where="origin = 'keep.txt'")
    project.export(tmp_path / "clean.tsv")
    project.select(sentences=1, where="origin = 'secret.txt'", vendor="north")
    project.export(tmp_path / "sent.tsv")
    project.snapshot(tmp_path / "copy.duckdb")
    project.cancel(2)
    removed = json.loads(cli("remove", "--origin", secret, "--json").stdout)
    assert removed["still_held"] == [
        str(tmp_path / "sent.tsv"),
        str(tmp_path / "copy.duckdb"),
        "north, who was sent batch 2",
    ]


def test_a_typed_condition_goes_with_the_text_that_it_quotes(project, write):
    project.add_pool(write("kept.txt", ["Open the door.", "Close the window."]))
    project.add_pool(notes := write("notes.txt", ["the zorblatt file is late", "so it goes"]))
    project.exclude("source LIKE '%Zorblatt%' OR source ILIKE '%zorblatt%'")
    project.exclude("source LIKE '%door%'")
    project.aim(where="source NOT LIKE '%zorblatt%'")
    project.cancel(
        project.select("random", sentences=1, where="source NOT LIKE '%zorblatt%'").batch
    )
    (project.folder / "logs").mkdir(exist_ok=True)
    queries = ["FROM sentences WHERE source LIKE '%zorblatt%'", "FROM orders"]
    (project.folder / "logs" / "tui.json").write_text(json.dumps({"queries": queries}))
    project.remove(notes)
    for path in (path for path in project.folder.rglob("*") if path.is_file()):
        stored = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        assert b"zorblatt" not in stored.lower(), path
    assert "1 where source LIKE '%door%'" in [action.summary for action in project.history()]
