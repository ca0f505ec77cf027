"""The second copy follows the database's history, and brings back the guards with the paid work."""

import gzip
import json
import os
import shutil

import duckdb
import pytest

from corpusal import Project
from corpusal.errors import DamageError, UsageError

pytestmark = pytest.mark.slow

FILE = "corpusal.duckdb"
POOL = ["Open the door", "Close the window", "Wait for me", "Read this book", "Sing a song"]


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """1 and 2 are out, 3 is excluded, 4 is test text, and one of two pairs is held out."""
    folder = tmp_path_factory.mktemp("copy")
    project = Project.create(folder / "project", source="en", target="es", rate="0.10")
    (folder / "pool.txt").write_text("\n".join(POOL))
    (folder / "test.tsv").write_text("en\tes\nRead this book\tLee este libro")
    (folder / "memory.tsv").write_text("en\tes\nGood night\tBuenas noches\nA cold day\tHace frío")
    project.add_pool(folder / "pool.txt")
    project.add_test(folder / "test.tsv")
    project.add_labeled(folder / "memory.tsv")
    project.holdout(dev=1)
    project.exclude("id = 3")
    project.select("random", sentences=2, where="id <= 2")
    project.export(folder / "out.tsv")
    return folder


@pytest.fixture
def project(made, tmp_path):
    return Project(shutil.copytree(made / "project", tmp_path / "project"))


def copied_targets(project):
    chunks = (project.folder / "backups" / "ledger").glob("returned_row-*")
    lines = b"".join(gzip.decompress(chunk.read_bytes()) for chunk in chunks).splitlines()
    return [json.loads(line)["target"] for line in lines]


def states(project):
    return dict(project.sql("SELECT source, state FROM sentences").rows())


@pytest.mark.parametrize("later_actions", [0, 3])
def test_a_database_that_went_its_own_way_is_refused(project, tmp_path, cli, write, later_actions):
    fork = Project(shutil.copytree(project.folder, tmp_path / "fork"))
    project.enter_translations({1: "Abre la puerta"})
    fork.enter_translations({2: "Cierra la ventana"})
    for day in range(later_actions):
        fork.add_test(write(f"{day}.tsv", ["en\tes", f"Day {day} is here\tYa es el día {day}"]))
    shutil.copy(fork.folder / FILE, project.folder / FILE)

    assert "database of another copy" in cli("status", code=1).stderr
    assert "damaged" in cli("check", code=1).stdout
    assert copied_targets(project) == ["Abre la puerta"]
    recovered = Project.recover(project.folder)
    assert recovered.after.problems == ()
    assert "1 returned row that only the other database has" in recovered.lost[0]
    assert [file.command for file in recovered.after.add_again] == ["add test"] * later_actions
    assert project.import_translations(recovered.kept_aside / "returned-rows.jsonl").accepted == 1
    assert copied_targets(project) == ["Abre la puerta", "Cierra la ventana"]


def test_a_database_that_is_only_ahead_is_followed(project, tmp_path):
    action = project.enter_translations({1: "Abre la puerta"}).action
    ahead = Project(shutil.copytree(project.folder, tmp_path / "ahead"))
    ahead.undo(action)
    ahead.enter_translations({2: "Cierra la ventana"})
    shutil.copy(ahead.folder / FILE, project.folder / FILE)
    assert Project(project.folder).check().problems == ()
    assert copied_targets(project) == ["Cierra la ventana"]


def test_a_paid_row_that_the_database_has_lost_stays_in_the_copy(project):
    project.enter_translations({1: "Abre la puerta"})
    with duckdb.connect(project.folder / FILE) as duck:
        duck.execute("DELETE FROM private.returned_row")
    with pytest.raises(DamageError, match="lacks 1 of the paid translations"):
        project.enter_translations({2: "Cierra la ventana"})
    assert copied_targets(project) == ["Abre la puerta"]


def test_masking_keeps_the_copy_in_step(project, write):
    project.add_pool(write("a.txt", ["Write to a@b.org today."]))
    project.add_pool(write("b.txt", ["Write to {EMAIL} today."]))
    project.select("random", sentences=1, where="origin = 'b.txt'")
    project.mask()
    assert project.check().problems == ()


def test_the_guards_survive_with_no_index_no_settings_and_no_database(project, made, cli, tmp_path):
    project.enter_translations({1: "Abre la puerta"})
    before = states(project)
    (project.folder / FILE).unlink()
    (project.folder / "corpusal.toml").unlink()
    os.truncate(project.folder / "backups" / "ledger" / "index.json.gz", 30)
    assert "corpusal recover" in cli("status", code=1).stderr
    assert "1 paid translation" in cli("recover").stdout

    project.add_pool(made / "pool.txt")
    for action in (lambda: project.select(words=9), lambda: project.export(tmp_path / "out.tsv")):
        with pytest.raises(UsageError, match=r"add labeled .*memory\.tsv"):
            action()
    project.add_labeled(made / "memory.tsv")
    assert states(project) == before
    assert project.select("random", sentences=5).sentences == 1


def test_work_can_go_on_without_a_file_that_is_gone(project, made, cli):
    (project.folder / FILE).unlink()
    cli("recover")
    project.add_pool(made / "pool.txt")
    assert "given up" in cli("recover", "--without-lost-files").stdout
    assert project.select("random", sentences=5).sentences == 1
